package dev.hapax.s3.bucket;

import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.bucket.Lifecycle;
import dev.hapax.s3.object.TagSets;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.Texts;
import dev.hapax.s3.wire.XmlIn;
import dev.hapax.s3.wire.XmlOut;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Lifecycle rules as XML. They delete data, so whatever is not understood is refused. */
final class LifecycleXml {
  private static final String[] TESTS = {
    "Prefix", "Tag", "ObjectSizeGreaterThan", "ObjectSizeLessThan"
  };

  private LifecycleXml() {}

  static Lifecycle parse(XmlIn xml) {
    List<XmlIn> given = xml.withOnly("Rule").children();
    if (given.isEmpty()) {
      throw S3Error.badXml("a lifecycle configuration needs a rule");
    }
    List<Lifecycle.Rule> rules = given.stream().map(LifecycleXml::rule).toList();
    LifecycleRules.requireValid(rules);
    return Lifecycle.newBuilder().addAllRules(rules).build();
  }

  static XmlOut toXml(Lifecycle lifecycle) {
    var xml = new XmlOut("LifecycleConfiguration");
    lifecycle.getRulesList().forEach(rule -> xml.group("Rule", () -> write(xml, rule)));
    return xml;
  }

  private static Lifecycle.Rule rule(XmlIn xml) {
    if (!xml.all("Transition").isEmpty() || !xml.all("NoncurrentVersionTransition").isEmpty()) {
      throw S3Error.notImplemented("transitions, since there is one storage class");
    }
    xml.withOnly(
        "ID",
        "Status",
        "Prefix",
        "Filter",
        "Expiration",
        "NoncurrentVersionExpiration",
        "AbortIncompleteMultipartUpload");
    Lifecycle.Rule.Builder rule =
        Lifecycle.Rule.newBuilder()
            .setId(
                xml.textOf("ID")
                    .filter(it -> !it.isEmpty())
                    .orElseGet(() -> Bytes.hex(Bytes.randomId())))
            .setEnabled(xml.required("Status").either("Enabled", "Disabled"));
    if (xml.child("Prefix").isPresent() == xml.child("Filter").isPresent()) {
      throw S3Error.badXml("a rule has either a Filter or a Prefix");
    }
    xml.textOf("Prefix").ifPresent(it -> rule.setPrefix(it).setBarePrefix(true));
    xml.child("Filter").ifPresent(it -> readFilter(it, rule));
    xml.child("Expiration").ifPresent(it -> readExpiration(it, rule));
    xml.child("NoncurrentVersionExpiration")
        .ifPresent(it -> {
          rule.setNoncurrentDays(
              positive(
                  it.withOnly("NoncurrentDays", "NewerNoncurrentVersions")
                      .required("NoncurrentDays")));
          it.child("NewerNoncurrentVersions")
              .ifPresent(kept -> rule.setNoncurrentKept(positive(kept)));
        });
    xml.child("AbortIncompleteMultipartUpload")
        .ifPresent(it ->
            rule.setUploadDays(
                positive(it.withOnly("DaysAfterInitiation").required("DaysAfterInitiation"))));
    return rule.build();
  }

  private static void readFilter(XmlIn filter, Lifecycle.Rule.Builder rule) {
    if (filter.children().size() > 1) {
      throw S3Error.badXml("a Filter holds one test; join several with And");
    }
    XmlIn tests =
        filter
            .child("And")
            .map(_ -> filter.withOnly("And").required("And"))
            .orElse(filter)
            .withOnly(TESTS);
    rule.setPrefix(tests.textOf("Prefix").orElse(""))
        .setEmptyPrefix(tests.textOf("Prefix").filter(String::isEmpty).isPresent())
        .setInsideAnd(filter.child("And").isPresent())
        .addAllTags(TagSets.of(tests.all("Tag"), LifecycleRules.MAX_FILTER_TAGS).getTagsList());
    tests.child("ObjectSizeGreaterThan").ifPresent(it -> rule.setLargerThan(size(it)));
    tests.child("ObjectSizeLessThan").ifPresent(it -> rule.setSmallerThan(size(it)));
  }

  private static void readExpiration(XmlIn xml, Lifecycle.Rule.Builder rule) {
    xml.withOnly("Days", "Date", "ExpiredObjectDeleteMarker");
    xml.child("Days").ifPresent(it -> rule.setDays(positive(it)));
    xml.textOf("Date")
        .ifPresent(it ->
            rule.setDateMillis(
                Texts.millis(it)
                    .filter(millis -> millis % Duration.ofDays(1).toMillis() == 0)
                    .orElseThrow(
                        () -> S3Error.badArgument("Date must be a midnight in UTC, in ISO 8601"))));
    xml.child("ExpiredObjectDeleteMarker")
        .ifPresent(it -> rule.setLoneMarkers(it.either("true", "false")));
    if (!LifecycleRules.expires(rule)) {
      throw S3Error.badXml("Expiration has one of Days, Date and ExpiredObjectDeleteMarker");
    }
  }

  private static void write(XmlOut xml, Lifecycle.Rule rule) {
    xml.add("ID", rule.getId()).add("Status", rule.getEnabled() ? "Enabled" : "Disabled");
    if (rule.getBarePrefix()) {
      xml.add("Prefix", rule.getPrefix());
    } else {
      long tests =
          rule.getTagsCount()
              + Stream.of(showsPrefix(rule), rule.hasLargerThan(), rule.hasSmallerThan())
                  .filter(it -> it)
                  .count();
      Runnable all = () -> writeTests(xml, rule);
      xml.group("Filter", tests > 1 || rule.getInsideAnd() ? () -> xml.group("And", all) : all);
    }
    if (LifecycleRules.expires(rule)) {
      xml.group(
          "Expiration",
          () ->
              xml.addIf(rule.getDays() > 0, "Days", rule.getDays())
                  .addIf(rule.hasDateMillis(), "Date", Texts.time(rule.getDateMillis()))
                  .addIf(
                      rule.hasLoneMarkers(), "ExpiredObjectDeleteMarker", rule.getLoneMarkers()));
    }
    if (rule.getNoncurrentDays() > 0) {
      xml.group(
          "NoncurrentVersionExpiration",
          () ->
              xml.add("NoncurrentDays", rule.getNoncurrentDays())
                  .addIf(
                      rule.getNoncurrentKept() > 0,
                      "NewerNoncurrentVersions",
                      rule.getNoncurrentKept()));
    }
    if (rule.getUploadDays() > 0) {
      xml.group(
          "AbortIncompleteMultipartUpload",
          () -> xml.add("DaysAfterInitiation", rule.getUploadDays()));
    }
  }

  private static void writeTests(XmlOut xml, Lifecycle.Rule rule) {
    xml.addIf(showsPrefix(rule), "Prefix", rule.getPrefix())
        .addIf(rule.hasLargerThan(), "ObjectSizeGreaterThan", rule.getLargerThan())
        .addIf(rule.hasSmallerThan(), "ObjectSizeLessThan", rule.getSmallerThan());
    TagSets.addTo(xml, rule.getTagsList());
  }

  private static boolean showsPrefix(Lifecycle.Rule rule) {
    return rule.getEmptyPrefix() || !rule.getPrefix().isEmpty();
  }

  private static int positive(XmlIn element) {
    if (element.number() < 1 || element.number() > Integer.MAX_VALUE) {
      throw S3Error.badArgument(element.name() + " must be a whole number from 1 up");
    }
    return (int) element.number();
  }

  private static long size(XmlIn element) {
    if (element.number() < 0) {
      throw S3Error.badArgument(element.name() + " cannot be negative");
    }
    return element.number();
  }
}

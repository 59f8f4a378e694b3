package dev.hapax.s3.object;

import dev.hapax.http.Exchange;
import dev.hapax.http.WireText;
import dev.hapax.protocol.object.Tag;
import dev.hapax.protocol.object.Tags;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.XmlIn;
import dev.hapax.s3.wire.XmlOut;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Tags as XML and as a header. */
public final class TagSets {
  private static final int MAX_OBJECT_TAGS = 10;
  private static final int MAX_KEY_LENGTH = 128;
  private static final int MAX_VALUE_LENGTH = 256;

  private TagSets() {}

  /** Keeps their order, as a setting does. */
  public static Tags parse(XmlIn tagging, int most) {
    return of(tagging.withOnly("TagSet").required("TagSet").withOnly("Tag").children(), most);
  }

  public static Tags of(List<XmlIn> elements, int most) {
    return checked(
        elements.stream()
            .map(it ->
                tag(
                    it.withOnly("Key", "Value").required("Key").text(),
                    it.required("Value").text()))
            .toList(),
        most);
  }

  static Tags ofObject(XmlIn tagging) {
    return byKey(parse(tagging, MAX_OBJECT_TAGS));
  }

  /** The header is written like a query. */
  static Tags inHeader(String header) {
    return byKey(
        checked(
            Stream.of(header.replace('+', ' ').split("&", -1))
                .filter(pair -> !pair.isEmpty())
                .map(pair -> WireText.encode(pair).split("=", 2))
                .map(it ->
                    tag(
                        Exchange.percentDecoded(it[0]),
                        it.length == 2 ? Exchange.percentDecoded(it[1]) : ""))
                .toList(),
            MAX_OBJECT_TAGS));
  }

  /** An object's tags are kept in this order. */
  private static Tags byKey(Tags tags) {
    return Tags.newBuilder()
        .addAllTags(tags.getTagsList().stream().sorted(Comparator.comparing(Tag::getKey)).toList())
        .build();
  }

  public static XmlOut toXml(Tags tags) {
    var xml = new XmlOut("Tagging");
    return xml.group("TagSet", () -> addTo(xml, tags.getTagsList()));
  }

  public static void addTo(XmlOut xml, List<Tag> tags) {
    tags.forEach(
        tag -> xml.group("Tag", () -> xml.add("Key", tag.getKey()).add("Value", tag.getValue())));
  }

  public static void requireValid(List<Tag> tags, int most) {
    for (Tag tag : tags) {
      String key = tag.getKey();
      String value = tag.getValue();
      if (key.isEmpty()
          || key.length() > MAX_KEY_LENGTH
          || value.length() > MAX_VALUE_LENGTH
          || (key + value).chars().anyMatch(it -> Character.isISOControl(it) || it >= 0xfffe)) {
        throw invalid(
            "a tag's key has 1 to 128 characters and its value up to 256, none of them a control");
      }
    }
    if (tags.size() > most || tags.stream().map(Tag::getKey).distinct().count() < tags.size()) {
      throw invalid("there are at most " + most + " tags, each with a key of its own");
    }
  }

  private static Tag tag(String key, String value) {
    return Tag.newBuilder().setKey(key).setValue(value).build();
  }

  private static Tags checked(List<Tag> tags, int most) {
    requireValid(tags, most);
    return Tags.newBuilder().addAllTags(tags).build();
  }

  private static S3Error invalid(String why) {
    return new S3Error(400, "InvalidTag", why);
  }
}

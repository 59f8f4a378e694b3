package dev.hapax.s3.bucket;

import dev.hapax.protocol.bucket.Cors;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.S3Request;
import dev.hapax.s3.wire.XmlIn;
import dev.hapax.s3.wire.XmlOut;
import java.util.List;
import java.util.Set;

/** CORS rules as XML. */
final class CorsXml {
  static final Set<String> METHODS = Set.of("GET", "HEAD", "PUT", "POST", "DELETE");

  private static final int MAX_RULES = 100;

  private CorsXml() {}

  static Cors parse(XmlIn xml) {
    List<XmlIn> rules = xml.withOnly("CORSRule").children();
    if (rules.isEmpty() || rules.size() > MAX_RULES) {
      throw S3Error.badXml("there are 1 to " + MAX_RULES + " CORS rules");
    }
    return Cors.newBuilder().addAllRules(rules.stream().map(CorsXml::rule).toList()).build();
  }

  static XmlOut toXml(Cors cors) {
    var xml = new XmlOut("CORSConfiguration");
    for (Cors.Rule rule : cors.getRulesList()) {
      xml.group(
          "CORSRule",
          () -> {
            xml.addIf(!rule.getId().isEmpty(), "ID", rule.getId());
            rule.getOriginsList().forEach(it -> xml.add("AllowedOrigin", it));
            rule.getMethodsList().forEach(it -> xml.add("AllowedMethod", it));
            rule.getHeadersList().forEach(it -> xml.add("AllowedHeader", it));
            rule.getExposedList().forEach(it -> xml.add("ExposeHeader", it));
            xml.addIf(rule.hasMaxAgeSeconds(), "MaxAgeSeconds", rule.getMaxAgeSeconds());
          });
    }
    return xml;
  }

  private static Cors.Rule rule(XmlIn xml) {
    xml.withOnly(
        "ID", "AllowedOrigin", "AllowedMethod", "AllowedHeader", "ExposeHeader", "MaxAgeSeconds");
    Cors.Rule.Builder rule =
        Cors.Rule.newBuilder()
            .setId(xml.textOf("ID").orElse(""))
            .addAllOrigins(patterns(xml, "AllowedOrigin"))
            .addAllMethods(patterns(xml, "AllowedMethod"))
            .addAllHeaders(patterns(xml, "AllowedHeader"))
            .addAllExposed(patterns(xml, "ExposeHeader"));
    xml.textOf("MaxAgeSeconds")
        .ifPresent(it -> rule.setMaxAgeSeconds(S3Request.count("MaxAgeSeconds", it.strip())));
    if (rule.getOriginsCount() == 0 || rule.getMethodsCount() == 0) {
      throw S3Error.badXml("a CORS rule needs an AllowedOrigin and an AllowedMethod");
    }
    if (!METHODS.containsAll(rule.getMethodsList())) {
      throw S3Error.badRequest("AllowedMethod is GET, HEAD, PUT, POST or DELETE");
    }
    return rule.build();
  }

  private static List<String> patterns(XmlIn rule, String name) {
    List<String> all = rule.all(name).stream().map(it -> it.text().strip()).toList();
    if (!all.stream()
        .allMatch(it -> it.matches("[!-~]+") && it.indexOf('*') == it.lastIndexOf('*'))) {
      throw S3Error.badRequest(name + " is printable ASCII, with at most one *");
    }
    return all;
  }
}

package dev.hapax.s3.wire;

import java.util.Collection;
import java.util.Optional;

/** What all listings share: a prefix, a delimiter, and names that may be percent-encoded. */
public final class ListingXml {
  private final S3Request request;
  private final XmlOut out;
  private final boolean encoded;

  public ListingXml(S3Request request, String root) {
    this.request = request;
    out = new XmlOut(root);
    Optional<String> encoding = request.parameter("encoding-type");
    if (encoding.filter(it -> !it.equals("url")).isPresent()) {
      throw S3Error.badArgument("encoding-type must be url");
    }
    encoded = encoding.isPresent();
  }

  public XmlOut out() {
    return out;
  }

  public String prefix() {
    return request.parameter("prefix").orElse("");
  }

  public String delimiter() {
    return request.parameter("delimiter").orElse("");
  }

  /** Adds a key, or something that is compared with keys. */
  public void name(String element, String text) {
    out.add(element, encoded ? Texts.escapePath(text) : text);
  }

  public XmlOut finish(Collection<String> prefixes, boolean truncated) {
    name("Prefix", prefix());
    if (!delimiter().isEmpty()) {
      name("Delimiter", delimiter());
    }
    prefixes.forEach(prefix -> out.group("CommonPrefixes", () -> name("Prefix", prefix)));
    return out.addIf(encoded, "EncodingType", "url").add("IsTruncated", truncated);
  }
}

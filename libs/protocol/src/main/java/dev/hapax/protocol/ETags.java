package dev.hapax.protocol;

import com.google.protobuf.ByteString;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An object's version as an ETag. It is random, and unlike an MD5 so that no client checks it. */
public final class ETags {
  private static final Pattern FORM = Pattern.compile("\"?v([0-9a-f]{32})\"?");

  private ETags() {}

  public static String of(ByteString version) {
    return "\"v" + Bytes.hex(version) + "\"";
  }

  /** Returns nothing for an ETag that this store did not make. The quotes may be left out. */
  public static Optional<ByteString> parse(String etag) {
    Matcher tag = FORM.matcher(etag);
    return tag.matches() ? Optional.of(ByteString.fromHex(tag.group(1))) : Optional.empty();
  }

  public static ByteString version(String etag) {
    return parse(etag).orElseThrow(() -> Refusal.invalid("that is not an ETag of this store"));
  }
}

package dev.hapax.ingest.operations.objects;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.recipe.ObjectName;
import java.util.regex.Pattern;

/** The rules for the names of buckets and keys. */
public final class Names {
  private static final Pattern BUCKET = Pattern.compile(Limits.BUCKET_NAME);

  private Names() {}

  public static ObjectName object(Caller caller, String bucket, String key) {
    Refusal.require(!key.isEmpty(), "the key is empty");
    return caller.object(bucket(bucket), keySized(key, "the key"));
  }

  public static String bucket(String name) {
    Refusal.require(BUCKET.matcher(name).matches(), Limits.BUCKET_NAME_RULE);
    return name;
  }

  public static String keySized(String text, String what) {
    int bytes = text.getBytes(UTF_8).length;
    Refusal.require(
        bytes <= Limits.MAX_KEY_BYTES,
        what + " has " + bytes + " bytes; the limit is " + Limits.MAX_KEY_BYTES);
    return text;
  }
}

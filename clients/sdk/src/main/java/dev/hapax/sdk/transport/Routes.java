package dev.hapax.sdk.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import java.net.URLEncoder;

/** The paths of the REST API. A name that no path can hold is refused. */
public final class Routes {
  private Routes() {}

  /** Dots too, so that no proxy takes a key for a relative path. */
  public static String escape(String text) {
    Refusal.require(UTF_8.newEncoder().canEncode(text), "a name is not valid Unicode");
    return URLEncoder.encode(text, UTF_8).replace("+", "%20").replace(".", "%2E");
  }

  public static String bucketPath(String bucket) {
    Refusal.require(bucket.matches(Limits.BUCKET_NAME), Limits.BUCKET_NAME_RULE);
    return "/v1/buckets/" + bucket;
  }

  public static String objectPath(String bucket, String key) {
    return bucketPath(bucket) + "/objects/" + escapeKey(key);
  }

  static String versionPath(String bucket, String key) {
    return bucketPath(bucket) + "/versions/" + escapeKey(key);
  }

  private static String escapeKey(String key) {
    int bytes = key.getBytes(UTF_8).length;
    Refusal.require(
        bytes >= 1 && bytes <= Limits.MAX_KEY_BYTES,
        "a key has 1 to " + Limits.MAX_KEY_BYTES + " bytes, not " + bytes);
    return escape(key);
  }

  public static String uploadPath(String bucket, String id) {
    Refusal.require(id.matches("[0-9a-f]{32}"), "an upload's id has 32 hex digits");
    return bucketPath(bucket) + "/uploads/" + id;
  }

  /** For a name that travels outside a path, so that every mode refuses the same ones. */
  static void requireValid(String bucket, String key) {
    var _ = objectPath(bucket, key);
  }
}

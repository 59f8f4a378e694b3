package dev.hapax.cli.objects;

import dev.hapax.cli.output.Failure;

/**
 * {@code BUCKET/KEY}, with or without {@code hapax://}. The key may be empty, and is never decoded.
 */
public record Location(String bucket, String key) {
  public static final String SCHEME = "hapax://";

  public static Location parse(String text) {
    String rest = text.startsWith(SCHEME) ? text.substring(SCHEME.length()) : text;
    int slash = rest.indexOf('/');
    if (slash == 0 || rest.isEmpty()) {
      throw Failure.usage("'" + text + "' does not start with a bucket");
    }
    return slash < 0
        ? new Location(rest, "")
        : new Location(rest.substring(0, slash), rest.substring(slash + 1));
  }

  /** Parses a location that must name an object. */
  public static Location parseObject(String text) {
    Location object = parse(text);
    if (object.key.isEmpty()) {
      throw Failure.usage("'" + text + "' names no object; give BUCKET/KEY");
    }
    return object;
  }

  /** Parses a location that must name only a bucket. */
  public static String parseBucket(String text) {
    Location bucket = parse(text);
    if (!bucket.key.isEmpty()) {
      throw Failure.usage("a bucket's name has no /");
    }
    return bucket.bucket;
  }

  boolean isFolder() {
    return key.isEmpty() || key.endsWith("/");
  }

  /** Appends a slash, so that {@code photos} does not match {@code photos-old}. */
  public Location asFolder() {
    return isFolder() ? this : child("/");
  }

  public Location child(String name) {
    return new Location(bucket, key + name);
  }

  String lastPart() {
    return key.substring(key.lastIndexOf('/') + 1);
  }

  /** Returns the rest of a listed key, and refuses a key that lies outside the prefix. */
  public String relativize(String listed) {
    if (!listed.startsWith(key)) {
      throw Failure.failed("the server listed " + listed + ", which is not under " + this);
    }
    return listed.substring(key.length());
  }

  @Override
  public String toString() {
    return bucket + "/" + key;
  }
}

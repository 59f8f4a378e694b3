package dev.hapax.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.hapax.api.json.Field;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import java.net.URLEncoder;
import java.util.Locale;

/** The variables of paths, the query parameters and the headers. Handlers enforce their limits. */
public enum Param {
  @Field(pattern = Limits.BUCKET_NAME)
  BUCKET("bucket", "A bucket's name."),
  @Field(min = 1)
  KEY("key", "1 to 1,024 bytes of UTF-8. Slashes and dots mean nothing special."),
  @Field(pattern = Param.UPLOAD_ID)
  UPLOAD("upload", "A multipart upload's id."),
  @Field(min = 1, max = Limits.MAX_PARTS)
  NUMBER("number", "A part's number.", int.class),
  @Field(pattern = "[A-Za-z0-9][A-Za-z0-9._@-]{0,127}")
  VOLUME("volume", "A volume's or snapshot's name."),
  @Field(pattern = Param.NAME)
  TENANT("tenant", "A tenant's name."),
  @Field(pattern = Param.NAME)
  ZONE("zone", "A zone's name."),
  ID("id", "An access key's id."),
  JOB("job", "A job's id.", long.class),

  PREFIX("prefix", "Only keys that start with this."),
  DELIMITER("delimiter", "Folds the keys that have it after the prefix into prefixes."),
  AFTER("after", "Only entries after this one, such as the next of the page before."),
  @Field(min = 0)
  AFTER_PART("after", "Only parts after this number.", int.class),
  AFTER_VERSION("afterVersion", "Goes on within the key named by after, behind this version."),
  @Field(min = 1, orElse = "1000")
  LIMIT("limit", "Entries on the page. More than 1000 counts as 1000.", int.class),
  VERSION("version", "That version, and not the current one."),
  @Field(orElse = "false")
  BYPASS_GOVERNANCE("bypassGovernance", "Passes governance-mode locks.", boolean.class),
  @Field(orElse = "false")
  WAIT("wait", "Answers when the work is done, and waits for a job in its way.", boolean.class),
  @Field(oneOf = "hour day month year", orElse = "day")
  SPAN("span", "How far back the samples go."),
  @Field(orElse = "false")
  ESCAPED_METADATA("escapedMetadata", "Metadata headers are percent-encoded.", boolean.class),

  IF_MATCH("If-Match", "ETags, or *."),
  IF_NONE_MATCH("If-None-Match", "ETags, or *."),
  IF_UNMODIFIED_SINCE("If-Unmodified-Since", "Ignored beside If-Match."),
  IF_MODIFIED_SINCE("If-Modified-Since", "Ignored beside If-None-Match."),
  @Field(oneOf = "off enabled suspended")
  IF_VERSIONING("X-Hapax-If-Versioning", "The bucket's versioning at the commit."),
  RANGE("Range", "One range of bytes. Anything else gives the whole object."),
  IF_RANGE("If-Range", "An ETag. With any other value the whole object is sent."),
  COPY_SOURCE("X-Hapax-Copy-Source", "BUCKET/KEY, percent-encoded. The request has no body."),
  COPY_SOURCE_IF_MATCH("X-Hapax-Copy-Source-If-Match", "ETags that the source must have."),
  COPY_SOURCE_VERSION("X-Hapax-Copy-Source-Version", "That version, not the current one."),
  COPY_METADATA("X-Hapax-Copy-Metadata", "keep (the default), or replace it with this request's."),
  ETAG("ETag", "Random, and not a hash."),
  LAST_MODIFIED("Last-Modified", "When the version was written."),
  VERSION_ID("X-Hapax-Version", "The version read or changed, if the bucket has had versioning."),
  DELETE_MARKER("X-Hapax-Delete-Marker", "true if a marker was added or removed, or missing.");

  static final String NAME = "[A-Za-z0-9][A-Za-z0-9._-]{0,62}";
  private static final String UPLOAD_ID = "[0-9a-f]{32}";

  private final String wireName;
  final String description;
  final Class<?> type;

  Param(String wireName, String description) {
    this(wireName, description, String.class);
  }

  Param(String wireName, String description, Class<?> type) {
    this.wireName = wireName;
    this.description = description;
    this.type = type;
  }

  public static ByteString uploadId(String text) {
    Refusal.require(text.matches(UPLOAD_ID), "an upload's id has 32 hex digits");
    return ByteString.fromHex(text);
  }

  /** Returns the variable that a path's segment, such as <code>{bucket}</code>, stands for. */
  static Param ofSegment(String segment) {
    return valueOf(segment.substring(1, segment.length() - 1).toUpperCase(Locale.ROOT));
  }

  public String wireName() {
    return wireName;
  }

  public boolean isHeader() {
    return Character.isUpperCase(wireName.charAt(0));
  }

  /** Escapes a value for a URL, and refuses a name that no route could take. */
  public String encode(String text) {
    if (this == BUCKET) {
      Refusal.require(text.matches(Limits.BUCKET_NAME), Limits.BUCKET_NAME_RULE);
      return text;
    } else if (this == UPLOAD) {
      return Bytes.hex(uploadId(text));
    }
    int bytes = text.getBytes(UTF_8).length;
    Refusal.require(
        this != KEY || (bytes >= 1 && bytes <= Limits.MAX_KEY_BYTES),
        "a key has 1 to " + Limits.MAX_KEY_BYTES + " bytes, not " + bytes);
    return escape(text);
  }

  /** Percent-encodes dots too, so that no proxy takes a key for a relative path. */
  public static String escape(String text) {
    Refusal.require(UTF_8.newEncoder().canEncode(text), "a name is not valid Unicode");
    return URLEncoder.encode(text, UTF_8).replace("+", "%20").replace(".", "%2E");
  }
}

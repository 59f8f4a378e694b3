package dev.hapax.s3.object;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.hapax.http.Exchange;
import dev.hapax.http.WireText;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.object.Retention;
import dev.hapax.protocol.object.Tags;
import dev.hapax.protocol.object.VersionState;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.s3.body.Checksums;
import dev.hapax.s3.store.Entry;
import dev.hapax.s3.store.Write;
import dev.hapax.s3.wire.Fields;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.Texts;
import java.time.Clock;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What headers, or a form's fields, say of an object, and the headers that give it back. */
final class ObjectHeaders {

  private static final String META = "x-amz-meta-";
  private static final String LOCK = "x-amz-object-lock-";
  private static final Pattern NAME = Pattern.compile("[!#$%&'*+.^_`|~0-9a-z-]+");

  private ObjectHeaders() {}

  /** Without conditions. */
  static Write write(String bucket, String key, Fields fields, Clock clock) {
    return new Write(
        bucket,
        key,
        Conditions.getDefaultInstance(),
        metadata(fields),
        fields.get("x-amz-tagging").map(TagSets::inHeader).orElse(Tags.getDefaultInstance()),
        lock(fields, clock),
        Encryption.forWrite(fields));
  }

  static Retention retention(Retention.Mode mode, String until, Clock clock) {
    long millis =
        Texts.millis(until)
            .filter(it -> it > clock.millis())
            .orElseThrow(() ->
                S3Error.badArgument("a retention must end in the future, at a time in ISO 8601"));
    return Retention.newBuilder().setMode(mode).setUntilMillis(millis).build();
  }

  static void sendMetadata(Exchange exchange, Metadata metadata) {
    String type = metadata.getContentType();
    exchange.setHeader(
        "Content-Type", type.isEmpty() ? "application/octet-stream" : WireText.encode(type));
    metadata
        .getHeadersMap()
        .forEach((name, value) -> exchange.setHeader(name, WireText.encode(value)));
    metadata
        .getUserMap()
        .forEach((name, value) -> exchange.setHeader(META + name, WireText.encode(value)));
  }

  static void sendLock(Exchange exchange, VersionState versionState) {
    if (versionState.getRetention().getMode() != Retention.Mode.NONE) {
      exchange.setHeader(LOCK + "mode", versionState.getRetention().getMode());
      exchange.setHeader(
          LOCK + "retain-until-date", Texts.time(versionState.getRetention().getUntilMillis()));
    }
    if (versionState.getLegalHold()) {
      exchange.setHeader(LOCK + "legal-hold", "ON");
    }
  }

  static void sendVersion(Exchange exchange, Entry entry) {
    if (entry.versionState().getVersioned()) {
      exchange.setHeader("x-amz-version-id", entry.versionId());
    }
  }

  static void sendStored(Exchange exchange, Entry entry, ByteString customerKey) {
    exchange.setHeader("ETag", entry.etag());
    sendVersion(exchange, entry);
    Checksums.addTo(exchange, entry.digests());
    Encryption.describe(exchange, customerKey);
  }

  private static Metadata metadata(Fields fields) {
    Metadata.Builder metadata = Metadata.newBuilder();
    int bytes = 0;
    for (String name : fields.names()) {
      if (!name.startsWith(META)
          && !Limits.STORED_HEADERS.contains(name)
          && !name.equals("content-type")) {
        continue;
      }
      String value = Texts.headerValue(name, fields.get(name).orElseThrow());
      bytes += value.getBytes(UTF_8).length;
      if (name.startsWith(META)) {
        String own = name.substring(META.length());
        if (!NAME.matcher(own).matches()) {
          throw S3Error.badArgument("a metadata name must be what a header's name may be");
        }
        bytes += own.length();
        metadata.putUser(own, value);
      } else if (name.equals("content-type")) {
        metadata.setContentType(value);
      } else {
        Optional.of(name.equals("content-encoding") ? withoutFraming(value) : value)
            .filter(it -> !it.isEmpty())
            .ifPresent(it -> metadata.putHeaders(name, it));
      }
    }
    if (bytes > Limits.MAX_METADATA_BYTES) {
      throw new S3Error(
          400,
          "MetadataTooLarge",
          "the metadata has " + bytes + " bytes; the limit is " + Limits.MAX_METADATA_BYTES);
    }
    return metadata.build();
  }

  private static String withoutFraming(String encodings) {
    return Stream.of(encodings.split(",", -1))
        .filter(it -> !it.strip().equalsIgnoreCase("aws-chunked"))
        .collect(Collectors.joining(","))
        .strip();
  }

  private static VersionState lock(Fields fields, Clock clock) {
    VersionState.Builder lock = VersionState.newBuilder();
    Optional<String> mode = fields.get(LOCK + "mode");
    Optional<String> until = fields.get(LOCK + "retain-until-date");
    if (mode.isPresent() || until.isPresent()) {
      if (until.isEmpty() || !Set.of("GOVERNANCE", "COMPLIANCE").contains(mode.orElse(""))) {
        throw S3Error.badArgument(
            "a retention needs a date, and the mode GOVERNANCE or COMPLIANCE");
      }
      lock.setRetention(retention(Retention.Mode.valueOf(mode.orElseThrow()), until.get(), clock));
    }
    String hold = fields.get(LOCK + "legal-hold").orElse("OFF");
    if (!hold.equals("ON") && !hold.equals("OFF")) {
      throw S3Error.badArgument("a legal hold is ON or OFF");
    }
    return lock.setLegalHold(hold.equals("ON")).build();
  }
}

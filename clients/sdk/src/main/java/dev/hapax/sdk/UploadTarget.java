package dev.hapax.sdk;

import com.google.protobuf.ByteString;
import dev.hapax.api.json.Json;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.ETags;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.resume.PartedFile;
import dev.hapax.sdk.transport.Failures;
import dev.hapax.sdk.transport.Retries;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The object that a file is to become. */
record UploadTarget(
    HapaxClient client, String bucket, String key, BucketMode mode, PutOptions options) {
  private static final String DEFAULT_TYPE = "application/octet-stream";
  private static final Set<String> NOT_THERE = Set.of("no-such-object", "damaged");

  MultipartUpload upload(String id) {
    return new MultipartUpload(bucket, key, id, options);
  }

  /** The terms include the mode, so that no ETag from a gateway host passes for the enclave's. */
  String termsFor(PartedFile file) {
    List<Object> terms =
        List.of(
            mode,
            file.size(),
            file.partBytes(),
            options.contentType(),
            new TreeMap<>(options.metadata()));
    return Bytes.hex(Bytes.sha256(ByteString.copyFromUtf8(Json.write(terms))));
  }

  /** Checks early only to spare a futile upload. The server decides when it joins the parts. */
  void requireConditions() {
    if (!options.onlyIfNew() && options.ifMatch().isEmpty()) {
      return;
    }
    Optional<ByteString> wanted = Retries.once(() -> options.ifMatch().map(ETags::version));
    Optional<ObjectInfo> present =
        client.list(bucket, key, "/", "").objects().stream()
            .filter(object -> object.key().equals(key))
            .findFirst();
    if (options.onlyIfNew() && present.isPresent()) {
      throw unmet("the object exists already");
    }
    if (wanted.isPresent() && !wanted.equals(present.flatMap(it -> ETags.parse(it.etag())))) {
      throw unmet("the object is missing, or has another ETag");
    }
  }

  /**
   * Returns the object if it is exactly what the put would store. Only its bytes can show that a
   * completion whose answer was lost has taken effect, so they are read back.
   */
  Optional<ObjectInfo> storedObjectEqualTo(PartedFile file) throws IOException {
    try (ObjectStream object = client.get(bucket, key)) {
      ObjectInfo info = object.info();
      boolean same =
          info.size() == file.size()
              && info.metadata().equals(options.metadata())
              && orDefault(info.contentType()).equals(orDefault(options.contentType()));
      for (int number = 1; same && number <= file.parts(); number++) {
        same = file.digestOf(number, object).equals(file.digestOf(number));
      }
      return same ? Optional.of(info) : Optional.empty();
    } catch (HapaxException e) {
      if (NOT_THERE.contains(e.code())) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private static String orDefault(String contentType) {
    return contentType.isEmpty() ? DEFAULT_TYPE : contentType;
  }

  private static HapaxException unmet(String why) {
    return Failures.of(new Refusal(Reason.PRECONDITION_FAILED, why));
  }
}

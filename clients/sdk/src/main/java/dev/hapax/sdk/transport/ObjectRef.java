package dev.hapax.sdk.transport;

import com.google.protobuf.ByteString;
import dev.hapax.api.Call;
import dev.hapax.api.Endpoint;
import dev.hapax.api.ObjectApi;
import dev.hapax.api.Param;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.object.VersionId;
import java.util.Optional;

/** Names one version of an object, or without an id its current one. */
public record ObjectRef(String bucket, String key, Optional<String> versionId) {
  public ObjectRef(String bucket, String key) {
    this(bucket, key, Optional.empty());
  }

  public ObjectRef(String bucket, String key, String versionId) {
    this(bucket, key, Optional.of(versionId));
  }

  /** Checks a name that travels outside a path, so that every mode refuses the same names. */
  static void requireValid(String bucket, String key) {
    var _ = ObjectApi.GET_OBJECT.at(bucket, key);
  }

  /** Starts a call of the endpoint on this version. */
  public <B, A> Call<B, A> call(Endpoint<B, A> endpoint) {
    return endpoint
        .at(bucket, key)
        .query(Param.VERSION, version().map(VersionIds::text).orElse(""));
  }

  /** Refuses an id that no server could have given. */
  Optional<VersionId> version() {
    return versionId.map(text ->
        VersionIds.parse(text)
            .orElseThrow(() ->
                Refusal.invalid(
                    "'" + text + "' is not a version id, which is 48 hex digits or null")));
  }

  /**
   * Returns the half of the id that the version's encrypted header holds, so that the host cannot
   * put another version in its place. The id {@code null} has no such half.
   */
  Optional<ByteString> sealedVersion() {
    return version().map(VersionId::getVersion).filter(it -> !it.isEmpty());
  }
}

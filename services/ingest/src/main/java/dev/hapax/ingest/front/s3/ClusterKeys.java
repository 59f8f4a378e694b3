package dev.hapax.ingest.front.s3;

import dev.hapax.ingest.front.common.Admission;
import dev.hapax.ingest.operations.access.Authenticator;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.s3.store.AccessKeys;
import dev.hapax.s3.store.Store;
import java.util.Optional;

/** Gives the S3 front each access key's secret, and the cluster as that key may use it. */
public record ClusterKeys(Authenticator authenticator, Admission admission, Backend backend)
    implements AccessKeys {
  @Override
  public Optional<AccessKey> find(String keyId) {
    return authenticator
        .accessKey(keyId)
        .map(claim ->
            new AccessKey(
                claim.secret(),
                storeOf(claim.tenantName(), claim.caller()),
                storeOf(claim.tenantName(), claim.caller().withOnlyLink())));
  }

  private Store storeOf(String tenantName, Caller caller) {
    return new Store(
        tenantName,
        exchange -> admission.admit(exchange, caller),
        new ClusterBuckets(backend.buckets(), caller),
        new ClusterObjects(backend, caller),
        new ClusterUploads(backend, caller));
  }
}

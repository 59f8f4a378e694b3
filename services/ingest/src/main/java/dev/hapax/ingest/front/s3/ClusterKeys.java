package dev.hapax.ingest.front.s3;

import dev.hapax.cluster.CatalogClient;
import dev.hapax.cluster.Cluster;
import dev.hapax.ingest.front.common.Admission;
import dev.hapax.ingest.operations.access.Authenticator;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.compose.Copier;
import dev.hapax.ingest.operations.compose.Multiparts;
import dev.hapax.ingest.operations.download.Downloader;
import dev.hapax.ingest.operations.objects.Buckets;
import dev.hapax.ingest.operations.objects.Deleter;
import dev.hapax.ingest.operations.upload.Uploader;
import dev.hapax.s3.store.AccessKeys;
import dev.hapax.s3.store.Store;
import java.util.Optional;

/** Gives the S3 front each access key's secret, and the cluster as that key may use it. */
public final class ClusterKeys implements AccessKeys {
  private final Authenticator authenticator;
  private final Admission admission;
  private final Backend backend;

  public ClusterKeys(
      Authenticator authenticator,
      Admission admission,
      Cluster cluster,
      CatalogClient catalog,
      Buckets buckets,
      Uploader uploader,
      Downloader downloader,
      Copier copier,
      Multiparts multiparts,
      Deleter deleter) {
    this.authenticator = authenticator;
    this.admission = admission;
    backend =
        new Backend(
            cluster.keys(), catalog, buckets, uploader, downloader, copier, multiparts, deleter);
  }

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

package dev.hapax.ingest.s3;

import dev.hapax.ingest.auth.Authenticator;
import dev.hapax.ingest.auth.Caller;
import dev.hapax.ingest.cluster.CatalogClient;
import dev.hapax.ingest.cluster.Cluster;
import dev.hapax.ingest.compose.Copier;
import dev.hapax.ingest.compose.Multiparts;
import dev.hapax.ingest.download.Downloader;
import dev.hapax.ingest.objects.Buckets;
import dev.hapax.ingest.objects.Deleter;
import dev.hapax.ingest.tenancy.Admission;
import dev.hapax.ingest.upload.Uploader;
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

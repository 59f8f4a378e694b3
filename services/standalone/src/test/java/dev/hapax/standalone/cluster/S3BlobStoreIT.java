package dev.hapax.standalone.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.S3BlobStore;
import dev.hapax.blobstore.S3Bucket;
import dev.hapax.blobstore.contract.BlobStoreContract;
import dev.hapax.host.Components;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.failure.Reason;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against a real SeaweedFS. Each test has a prefix of its own. */
class S3BlobStoreIT extends BlobStoreContract {
  private static SeaweedFs seaweedFs;

  private final S3Bucket bucket = seaweedFs.bucket(Bytes.hex(Bytes.randomId()));
  private final Components opened = new Components();

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    seaweedFs = new SeaweedFs(new ClusterFolder(folder), TestCluster.seaweedFs());
    Runtime.getRuntime().addShutdownHook(new Thread(seaweedFs.member()::close));
    seaweedFs.member().start().awaitReady();
  }

  @AfterAll
  static void stop() {
    seaweedFs.member().close();
    seaweedFs.deleteSockets();
  }

  @AfterEach
  void close() {
    opened.close();
  }

  @Override
  protected S3BlobStore open() {
    return opened.add(new S3BlobStore(bucket));
  }

  @Test
  void itsTrialOfConditionalWritesLeavesNothing() {
    open().requireConditionalWrites();

    assertThat(open().isEmpty()).isTrue();
  }

  /** Or keymgr would take the cluster for new, and a scrub every container for lost. */
  @Test
  void aMissingBucketIsNoMissingBlob() {
    BlobStore store = at("absent", seaweedFs.url());

    assertRefused(Reason.UNAVAILABLE, () -> store.exists("a"));
    assertRefused(Reason.UNAVAILABLE, () -> store.read("a"));
  }

  @Test
  void aRequestThatStallsIsMadeAgain() throws IOException {
    open().put("a", List.of(CONTENT));
    Cable cable = opened.add(new Cable(seaweedFs.url().getPort()));
    cable.cut();
    var _ =
        CompletableFuture.runAsync(
            cable::mend, CompletableFuture.delayedExecutor(7, TimeUnit.SECONDS));

    assertThat(at(bucket.name(), URI.create(cable.url())).read("a", 1, 2))
        .isEqualTo(CONTENT.substring(1, 3));
  }

  private BlobStore at(String name, URI url) {
    return opened.add(
        new S3BlobStore(
            new S3Bucket(
                name,
                bucket.prefix(),
                Optional.of(url),
                bucket.region(),
                bucket.credentials(),
                List.of())));
  }
}

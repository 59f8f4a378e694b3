package dev.hapax.simulation;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.cluster.Route;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.Credential;
import dev.hapax.protocol.catalog.Records;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.catalog.Tenant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/**
 * Revocations against checkpoints and restores, on the real services and a disk that loses power.
 */
class RevokedKeysTest {
  private Testbed testbed;
  private Tenant tenant;
  private String owner;

  @Test
  void noCheckpointBringsARevokedKeyBack() {
    play(() -> {
      String stolen = newKey(tenant);
      List<Long> checkpoints = List.of(checkpoint(), checkpoint());
      revoke(stolen, owner);

      for (long checkpoint : checkpoints) {
        restore(checkpoint);
        assertThat(works(stolen)).isFalse();
        assertThat(listed()).contains(owner).doesNotContain(stolen);
        // The restored cluster must keep the tombstone for the next restore.
        checkpoint();
      }
    });
  }

  @Test
  void aRestoreThatIsCutShortNeverHandsARevokedKeyToTheCatalog() {
    play(() -> {
      String stolen = newKey(tenant);
      long checkpoint = checkpoint();
      revoke(stolen, owner);
      var sent = new StringBuilder();
      var openings = new AtomicInteger();
      testbed.run.beforeSending =
          command -> {
            if (command instanceof CatalogCommand it) {
              sent.append(it.toByteString().toString(ISO_8859_1));
              if (it.hasRestoring() && !it.getRestoring() && openings.getAndIncrement() == 0) {
                throw Refusal.unavailable("cut short");
              }
            }
          };

      assertThatThrownBy(() -> restore(checkpoint)).hasMessageContaining("cut short");
      testbed.deployment.cutPower();
      node().jobs.start(node().restorer.restore(Optional.empty())).await();

      assertThat(sent).contains(owner).doesNotContain(stolen);
      assertThat(works(owner)).isTrue();
      assertThat(works(stolen)).isFalse();
    });
  }

  @Test
  void aRefusedRevocationLeavesNoTombstone() {
    play(() -> {
      node().accounts.createTenant("other", "exact", Tenant.getDefaultInstance());
      String foreign = newKey(node().accounts.tenant("other"));
      String gone = newKey(tenant);
      revoke(gone, owner);
      long checkpoint = checkpoint();
      List<String> before = tombstones();

      assertThatThrownBy(() -> revoke(owner, owner)).hasMessageContaining("itself");
      assertThatThrownBy(() -> revoke(owner, gone)).hasMessageContaining("has been revoked");
      assertThatThrownBy(() -> revoke(foreign, owner)).hasMessageContaining("no such key");
      assertThatThrownBy(() -> revoke("../x", owner)).hasMessageContaining("no such key");

      assertThat(tombstones()).isEqualTo(before);
      restore(checkpoint);
      assertThat(works(owner)).isTrue();
    });
  }

  @Test
  void aRevocationThatCouldNotWriteItsTombstoneCanBeRepeated() {
    play(() -> {
      String stolen = newKey(tenant);
      long checkpoint = checkpoint();
      // A file in the place of the folder makes the write fail.
      node().blobs.put(BlobNames.REVOKED_KEYS, List.of());

      assertThatThrownBy(() -> revoke(stolen, owner)).hasMessageContaining("revoke it again");
      assertThat(works(stolen)).isFalse();
      assertThat(listed()).contains(stolen);

      node().blobs.delete(BlobNames.REVOKED_KEYS);
      revoke(stolen, owner);
      assertThat(listed()).doesNotContain(stolen);
      restore(checkpoint);
      assertThat(works(stolen)).isFalse();
    });
  }

  @Test
  void aTombstoneGoesWithTheLastCheckpointThatHoldsItsKeyOrWithItsTenant() {
    play(() -> {
      String held = newKey(tenant);
      checkpoint();
      revoke(held, owner);
      revoke(newKey(tenant), owner);
      assertThat(tombstones()).hasSize(2);

      checkpoint();
      assertThat(tombstones()).singleElement().asString().containsIgnoringCase(held);
      node().jobs.start(node().collector.cycle(Operator.THOROUGH)).await();
      assertThat(tombstones()).isEmpty();

      revoke(newKey(tenant), owner);
      node().accounts.remove(tenant, CatalogCommand.Bypass.NO_LOCK);
      assertThat(tombstones()).isEmpty();
    });
  }

  @Test
  void aTombstoneOfAnUnknownVersionStopsARestore() {
    play(() -> {
      long checkpoint = checkpoint();
      String name = BlobNames.revokedKeysOf(tenant.getId()) + "/v2-anything";
      node().blobs.put(name, List.of());

      assertThatThrownBy(() -> restore(checkpoint)).hasMessageContaining(name + " has version 2");
    });
  }

  @Test
  void aLaterCheckpointShowsWhatTheFirstReleaseRevoked() {
    play(() -> {
      long first = checkpoint();
      String stolen = restoreWithKeyOfTheFirstRelease(first);
      long holdsIt = checkpoint();
      // That release wrote no tombstone.
      var key =
          CatalogCommand.RevokeCredential.newBuilder().setTenantId(tenant.getId()).setKeyId(stolen);
      node()
          .catalog
          .run(route(), CatalogCommand.newBuilder().setRevokeCredential(key).setAskedBy(owner));
      node().catalog.run(route(), CatalogCommand.newBuilder().setForgetCredential(key));
      checkpoint();

      restore(holdsIt);

      assertThat(works(stolen)).isFalse();
      assertThat(works(owner)).isTrue();
    });
  }

  @Test
  void aKeyThatAnEarlierRestoreLeftBehindDoesNotCountAsRevoked() {
    play(() -> {
      long first = checkpoint();
      String key = restoreWithKeyOfTheFirstRelease(first);
      long holdsIt = checkpoint();
      restore(first);
      checkpoint();

      restore(holdsIt);

      assertThat(works(key)).isTrue();
    });
  }

  private void play(Runnable plot) {
    Simulation.run(
        1,
        _ -> {},
        given -> {
          testbed = given;
          Bootstrap.run(testbed);
          // The model follows neither keys nor these restores.
          testbed.run.lost = true;
          tenant = testbed.model.accounts.getFirst().tenant;
          owner = newKey(tenant);
          plot.run();
          return true;
        });
  }

  private IngestNode node() {
    return testbed.deployment.ingest.getFirst();
  }

  private Route route() {
    return Route.of(tenant.getName());
  }

  private String newKey(Tenant of) {
    Credential key =
        node().accounts.issue(of.getName(), of.getId(), Scope.getDefaultInstance()).credential();
    node().catalog.run(Route.of(of.getName()), CatalogCommand.newBuilder().setAddCredential(key));
    return key.getKeyId();
  }

  private void revoke(String keyId, String askedBy) {
    node().accounts.revoke(route(), tenant.getId(), keyId, askedBy);
  }

  private boolean works(String keyId) {
    return node()
        .catalog
        .query(route(), CatalogQuery.newBuilder().setCredential(keyId))
        .hasCredential();
  }

  private List<String> listed() {
    ByteString id = tenant.getId();
    return node()
        .catalog
        .query(route(), CatalogQuery.newBuilder().setCredentials(id))
        .getCredentialsList()
        .stream()
        .map(Credential::getKeyId)
        .toList();
  }

  private long checkpoint() {
    node().jobs.start(node().checkpointer.checkpoint()).await();
    return node().checkpoints.numbers().getFirst();
  }

  private void restore(long checkpoint) {
    restore(checkpoint, Records.getDefaultInstance());
  }

  private void restore(long checkpoint, Records more) {
    testbed.deployment.loseAllButBlobsAndKeys();
    assertThat(node().restorer.establishOrWait()).isFalse();
    node().catalog.run(route(), CatalogCommand.newBuilder().setRestore(more));
    node().jobs.start(node().restorer.restore(Optional.of(checkpoint))).await();
  }

  /** Only a restore can give the catalog a record as version 0.1.0 wrote it. */
  private String restoreWithKeyOfTheFirstRelease(long checkpoint) {
    Credential key =
        node()
            .accounts
            .issue(tenant.getName(), tenant.getId(), Scope.getDefaultInstance())
            .credential();
    Records.Builder records = Records.newBuilder();
    for (ByteString table :
        List.of(
            ByteString.copyFromUtf8("i").concat(tenant.getId()), ByteString.copyFromUtf8("k"))) {
      records
          .addEntriesBuilder()
          .setKey(table.concat(key.getKeyIdBytes()))
          .setValue(ByteString.copyFrom(Format.CREDENTIAL.encode(key)));
    }
    restore(checkpoint, records.build());
    return key.getKeyId();
  }

  private List<String> tombstones() {
    return node().blobs.list(BlobNames.REVOKED_KEYS, "", 100).stream()
        .map(BlobStore.Listed::name)
        .toList();
  }
}

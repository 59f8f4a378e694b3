package dev.hapax.keymgr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.session.ClusterCharter;
import dev.hapax.attestation.session.OwnerKeys;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.FileBlobStore;
import dev.hapax.crypto.Signatures;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.keymgr.KeyState;
import dev.hapax.protocol.keymgr.OwnerRequest;
import dev.hapax.protocol.keys.Approval;
import dev.hapax.protocol.keys.RecoveryShare;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ways in which the root key of an existing cluster gets into a keymgr. */
class RootKeyTest {
  private static final ByteString BUILD = Bytes.sha256(ByteString.copyFromUtf8("build"));
  private static final ByteString NEXT_BUILD = Bytes.sha256(BUILD);

  private final OwnerKeys owners = OwnerKeys.generate(3, 5);
  @TempDir private Path folder;
  private BlobStore blobs;
  private Machine first;
  private ClusterCharter charter;
  private ByteString tenant;
  private String tenantKey;

  @BeforeEach
  void makeCluster() throws IOException {
    blobs = new FileBlobStore(folder.resolve("blobs"));
    first = new Machine(blobs, folder.resolve("first"), BUILD);
    charter = first.init(owners);
    tenant = first.newTenant();
    tenantKey = first.derivedKeyOf(tenant);
  }

  @Test
  void aRestartUnsealsWithoutAttesting() throws IOException {
    first.restart();
    assertThat(first.calls).containsExactly(Calls.LOAD_ROOT.number());
    assertServesTheCluster(first);
  }

  @Test
  void aRestartedEnclaveIsGivenItsRootAgain() {
    first.restartEnclave();
    assertServesTheCluster(first);
  }

  @Test
  void anotherSealingKeyLocksUntilEnoughSharesArrive() throws IOException {
    var moved = new Machine(blobs, first.folder, BUILD);
    assertThat(moved.service().whyLocked()).contains("sealed by another");
    assertThatThrownBy(moved::newTenant).hasMessageContaining("hapax admin recover");

    RecoveryShare fifth = moved.shareOf(owners, 5);
    assertThat(moved.submit(fifth)).isEqualTo(2);
    assertThat(moved.submit(fifth)).isEqualTo(2);
    for (RecoveryShare.Builder wrong :
        List.of(
            fifth.toBuilder().setNumber(1),
            fifth.toBuilder().setNumber(6),
            fifth.toBuilder().setValue(BUILD))) {
      assertThatThrownBy(() -> moved.submit(wrong.build()))
          .hasMessageContaining("not one of this cluster's");
    }
    assertThat(moved.submit(moved.shareOf(owners, 2))).isEqualTo(1);
    assertThat(moved.service().state()).isEqualTo(KeyState.LOCKED);
    assertThat(moved.submit(moved.shareOf(owners, 3))).isZero();
    assertServesTheCluster(moved);
    assertThatThrownBy(() -> moved.submit(fifth)).hasMessageContaining("already");

    moved.restart();
    assertServesTheCluster(moved);
  }

  @Test
  void aReplicaJoinsAndThenStandsAlone() throws IOException {
    var replica = new Machine(blobs, folder.resolve("replica"), BUILD);
    assertThat(replica.service().state()).isEqualTo(KeyState.LOCKED);
    replica.service().join(first.client());
    replica.restart();
    assertServesTheCluster(replica);
  }

  @Test
  void aReplicaTakesNoRootFromAnotherCluster() throws IOException {
    var other =
        new Machine(
            new FileBlobStore(folder.resolve("other-blobs")), folder.resolve("other"), BUILD);
    other.init(owners);
    var replica = new Machine(blobs, folder.resolve("replica"), BUILD);
    assertThatThrownBy(() -> replica.service().join(other.client()))
        .hasMessageContaining("another cluster");
    assertThat(replica.service().state()).isEqualTo(KeyState.LOCKED);
  }

  @Test
  void aNewBuildGetsTheRootOnceTheOwnerApprovesIt() throws IOException {
    var next = new Machine(blobs, folder.resolve("next"), NEXT_BUILD);
    Approval forged = charter.approve(Signatures.generate().getPrivateKey(), NEXT_BUILD);
    assertThatThrownBy(() -> next.ask(OwnerRequest.newBuilder().setApprove(forged)))
        .hasMessageContaining("not the key of this cluster's owner");
    assertThatThrownBy(() -> next.service().join(first.client()))
        .hasMessageContaining("has not approved the build");

    next.ask(
        OwnerRequest.newBuilder()
            .setApprove(charter.approve(owners.owner().getPrivateKey(), NEXT_BUILD)));
    next.service().join(first.client());
    next.restart();
    assertServesTheCluster(next);
  }

  private void assertServesTheCluster(Machine machine) {
    assertThat(machine.service().state()).isEqualTo(KeyState.READY);
    assertThat(machine.client().clusterId()).contains(charter.id());
    assertThat(machine.derivedKeyOf(tenant)).isEqualTo(tenantKey);
  }
}

package dev.hapax.keymgr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.session.OwnerKeys;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.FileBlobStore;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.keymgr.KeymgrReply;
import dev.hapax.protocol.keys.RecoveryShare;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RootRotationTest {
  private final OwnerKeys owners = OwnerKeys.generate(2, 3);
  private final ByteString build = Bytes.random(32);
  @TempDir private Path folder;
  private BlobStore blobs;
  private Machine machine;
  private ByteString tenant;
  private String derived;

  /** The write at which the blob store fails, before or after it has taken effect. */
  private int writesLeft = Integer.MAX_VALUE;

  private boolean failsAfterWriting;

  @BeforeEach
  void makeATenant() throws IOException {
    var real = new FileBlobStore(folder.resolve("blobs"));
    blobs =
        (BlobStore)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {BlobStore.class},
                (_, method, arguments) -> {
                  boolean fails = method.getName().matches("put|replace") && writesLeft-- == 0;
                  Object result =
                      fails && !failsAfterWriting ? null : method.invoke(real, arguments);
                  if (fails) {
                    throw Refusal.unavailable("crash");
                  }
                  return result;
                });
    machine = new Machine(blobs, folder.resolve("keys"), build);
    machine.init(owners);
    tenant = machine.newTenant();
    derived = machine.derivedKeyOf(tenant);
  }

  @Test
  void theOldSharesWrappingsAndSealedKeyStopWorkingButTheClusterIsTheSame() throws IOException {
    ByteString clusterId = machine.client().requireClusterId();
    RecoveryShare oldShare = machine.shareOf(owners, 1);
    ByteString oldWrapping = blobs.read(BlobNames.tenantKey(tenant));
    Path sealed = machine.folder.resolve("root.sealed");
    byte[] oldSealed = Files.readAllBytes(sealed);
    machine.client().rotateRoot(true);
    ByteString madeMeanwhile = machine.newTenant();
    finishRotation();
    assertThat(machine.client().requireClusterId()).isEqualTo(clusterId);

    Files.write(sealed, oldSealed);
    machine.restart();
    assertThat(machine.service().whyLocked()).contains("rotated");
    assertThatThrownBy(() -> machine.submit(oldShare))
        .hasMessageContaining("not one of this cluster's");
    machine.submit(machine.shareOf(owners, 1));
    machine.submit(machine.shareOf(owners, 3));
    assertThat(machine.derivedKeyOf(tenant)).isEqualTo(derived);
    assertThat(machine.derivedKeyOf(madeMeanwhile)).isNotEqualTo(derived);

    blobs.put(BlobNames.tenantKey(tenant), List.of(oldWrapping));
    assertThatThrownBy(() -> machine.derivedKeyOf(tenant))
        .hasMessageContaining("root key 0 has been retired");
  }

  /**
   * The writes: the new root, the tenant's key, the zone's key, and the root without the old one.
   */
  @ParameterizedTest
  @CsvSource({"0,false", "0,true", "1,false", "1,true", "2,false", "2,true", "3,false", "3,true"})
  void aCrashAtAnyWriteLosesNoKey(int write, boolean afterIt) throws IOException {
    writesLeft = write;
    failsAfterWriting = afterIt;
    assertThatThrownBy(this::rotate).hasMessageContaining("crash");
    ByteString madeAfterwards = machine.newTenant();
    machine.restart();
    assertThat(machine.derivedKeyOf(tenant)).isEqualTo(derived);

    rotate();
    var elsewhere = new Machine(blobs, folder.resolve("other"), build);
    elsewhere.submit(elsewhere.shareOf(owners, 2));
    elsewhere.submit(elsewhere.shareOf(owners, 3));
    assertThat(elsewhere.derivedKeyOf(tenant)).isEqualTo(derived);
    assertThat(elsewhere.derivedKeyOf(madeAfterwards))
        .isEqualTo(machine.derivedKeyOf(madeAfterwards));
  }

  @Test
  void aKeyThatCannotBeRewrappedKeepsTheOldRootAlive() {
    String name = BlobNames.tenantKey(tenant);
    ByteString whole = blobs.read(name);
    blobs.put(name, List.of(whole.substring(0, 30)));
    assertThatThrownBy(this::rotate).hasMessageContaining(name);
    blobs.put(name, List.of(whole));
    assertThat(machine.derivedKeyOf(tenant)).isEqualTo(derived);
  }

  @Test
  void aSealedKeyIsNotUsedWithABlobStoreFromBeforeItsRotation() {
    ByteString backup = blobs.read(BlobNames.CLUSTER);
    rotate();
    blobs.put(BlobNames.CLUSTER, List.of(backup));
    assertThatThrownBy(machine::restart).hasMessageContaining("move its folder away");
  }

  @Test
  void aRemovedTenantsKeysAreGone() {
    machine.client().removeTenant(tenant);
    rotate();
    assertThat(machine.client().zoneOf(tenant)).isEmpty();
    assertThatThrownBy(() -> machine.derivedKeyOf(tenant)).hasMessageContaining("removed");
  }

  private void rotate() {
    machine.client().rotateRoot(true);
    finishRotation();
  }

  private void finishRotation() {
    assertThat(
            Stream.generate(() -> machine.client().rotateRoot(false))
                .limit(10)
                .anyMatch(KeymgrReply::getDone))
        .isTrue();
  }
}

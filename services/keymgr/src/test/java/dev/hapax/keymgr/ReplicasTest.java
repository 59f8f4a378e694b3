package dev.hapax.keymgr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.session.OwnerKeys;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.FileBlobStore;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.keymgr.KeymgrReply;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two keymgrs on one blob store. The second can be overtaken just before a write. */
class ReplicasTest {
  private final OwnerKeys owners = OwnerKeys.generate(1, 1);
  private final ByteString build = Bytes.random(32);
  private final Deque<Runnable> beforeSecondWrites = new ArrayDeque<>();
  private BlobStore blobs;
  private Machine first;
  private Machine second;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    blobs = new FileBlobStore(folder.resolve("blobs"));
    var overtaken =
        (BlobStore)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {BlobStore.class},
                (_, method, arguments) -> {
                  if (method.getName().equals("replace") && !beforeSecondWrites.isEmpty()) {
                    beforeSecondWrites.remove().run();
                  }
                  try {
                    return method.invoke(blobs, arguments);
                  } catch (InvocationTargetException e) {
                    throw e.getCause();
                  }
                });
    first = new Machine(blobs, folder.resolve("first"), build);
    second = new Machine(overtaken, folder.resolve("second"), build);
  }

  @Test
  void ofTwoInitsAtOnceOneMakesTheCluster() throws IOException {
    beforeSecondWrites.add(() -> first.init(owners));

    assertThatThrownBy(() -> second.init(OwnerKeys.generate(1, 1)))
        .hasMessageContaining("changed meanwhile");

    second.service().join(first.client());
    ByteString tenant = second.newTenant();
    assertThat(first.derivedKeyOf(tenant)).isEqualTo(second.derivedKeyOf(tenant));
  }

  @Test
  void aRotationLocksTheOtherUntilItHasTheNewKeyAndLeavesItNoOldOne() throws IOException {
    joinBoth();
    ByteString tenant = second.newTenant();

    rotateRoot(first);

    assertThatThrownBy(second::newTenant).hasMessageContaining("waits for its root key");
    second.service().join(first.client());
    assertThat(second.derivedKeyOf(tenant)).isEqualTo(first.derivedKeyOf(tenant));
    assertThat(second.folder.toFile().list()).containsExactly("root.sealed");
  }

  @Test
  void noKeyIsMadeUnderARootThatWasRetiredMeanwhile() throws IOException {
    joinBoth();
    beforeSecondWrites.add(() -> rotateRoot(first));

    assertThatThrownBy(second::newTenant).hasMessageContaining("another keymgr came first");

    assertThat(blobs.list(BlobNames.ZONE_KEYS, "", 10)).isEmpty();
  }

  @Test
  void twoRotationsOfAZoneNeverGiveOneGenerationTwoKeys() throws IOException {
    joinBoth();
    ByteString zone = first.client().zoneOf(first.newTenant()).orElseThrow();
    beforeSecondWrites.add(() -> assertThat(first.client().rotateZone(zone)).isEqualTo(1));

    assertThatThrownBy(() -> second.client().rotateZone(zone))
        .hasMessageContaining("another keymgr came first");

    assertThat(second.client().rotateZone(zone)).isEqualTo(2);
  }

  @Test
  void aRotationThatAnotherHasOvertakenRetiresNothing() throws IOException {
    joinBoth();
    ByteString tenant = first.newTenant();
    first.client().rotateRoot(true);
    first.client().rotateRoot(false);
    first.client().rotateRoot(false);
    second.service().join(first.client());
    second.client().rotateRoot(true);
    first.service().join(second.client());

    assertThatThrownBy(() -> first.client().rotateRoot(false)).hasMessageContaining("rotate again");

    assertThat(first.derivedKeyOf(tenant)).isEqualTo(second.derivedKeyOf(tenant));
  }

  private void joinBoth() throws IOException {
    first.init(owners);
    second.service().join(first.client());
  }

  private static void rotateRoot(Machine machine) {
    machine.client().rotateRoot(true);
    assertThat(
            Stream.generate(() -> machine.client().rotateRoot(false))
                .limit(10)
                .anyMatch(KeymgrReply::getDone))
        .isTrue();
  }
}

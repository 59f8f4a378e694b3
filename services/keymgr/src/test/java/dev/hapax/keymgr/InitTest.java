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
import dev.hapax.protocol.keymgr.KeyState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Making the root key: once only, and whole or not at all. */
class InitTest {
  private static final ByteString BUILD = Bytes.sha256(ByteString.copyFromUtf8("build"));

  private enum Crash {
    NEVER,
    BEFORE_PUT,
    AFTER_PUT
  }

  private final OwnerKeys owners = OwnerKeys.generate(2, 3);
  @TempDir private Path folder;
  private Crash crash = Crash.NEVER;
  private BlobStore blobs;
  private Machine machine;

  @BeforeEach
  void start() throws IOException {
    blobs = new CrashingStore(new FileBlobStore(folder.resolve("blobs")));
    machine = new Machine(blobs, folder.resolve("keys"), BUILD);
  }

  @Test
  void initWorksOnce() throws IOException {
    assertThat(machine.service().state()).isEqualTo(KeyState.UNINITIALISED);
    assertThatThrownBy(machine::newTenant).hasMessageContaining("hapax admin init");
    ByteString id = machine.init(owners).id();
    assertThatThrownBy(() -> machine.init(owners)).hasMessageContaining("already");
    machine.restart();
    assertThatThrownBy(() -> machine.init(owners)).hasMessageContaining("already");
    assertThat(machine.client().clusterId()).contains(id);
  }

  @Test
  void aCrashBeforeTheRecordLeavesNoCluster() throws IOException {
    initAndCrash(Crash.BEFORE_PUT);
    machine.restart();
    assertThat(machine.service().state()).isEqualTo(KeyState.UNINITIALISED);
    machine.init(owners);
    machine.restart();
    assertReady();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCrashAfterTheRecordLeavesAWholeCluster(boolean restart) throws IOException {
    initAndCrash(Crash.AFTER_PUT);
    if (restart) {
      machine.restart();
    }
    assertReady();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMachineWhoseInitCrashedJoinsTheClusterThatAnotherMakes(boolean restart) throws IOException {
    initAndCrash(Crash.BEFORE_PUT);
    var other = new Machine(blobs, folder.resolve("other"), BUILD);
    other.init(owners);
    if (restart) {
      machine.restart();
    }
    assertThat(machine.service().state()).isEqualTo(KeyState.LOCKED);
    machine.service().join(other.client());
    assertReady();
  }

  @Test
  void dataOrAKeyWithoutAClusterRecordRefusesToStart() throws IOException {
    machine.init(owners);
    machine.newTenant();
    Files.delete(folder.resolve("blobs").resolve(BlobNames.CLUSTER));
    assertThatThrownBy(machine::restart).hasMessageContaining("is the right blob store in place");
    assertThatThrownBy(() -> new Machine(blobs, folder.resolve("empty"), BUILD))
        .hasMessageContaining("holds data but no keys/cluster");
  }

  private void initAndCrash(Crash when) {
    crash = when;
    assertThatThrownBy(() -> machine.init(owners)).hasMessage("crash");
    crash = Crash.NEVER;
  }

  private void assertReady() {
    assertThat(machine.service().state()).isEqualTo(KeyState.READY);
    assertThat(machine.derivedKeyOf(machine.newTenant())).isNotEmpty();
  }

  private final class CrashingStore implements BlobStore {
    private final BlobStore real;

    CrashingStore(BlobStore real) {
      this.real = real;
    }

    @Override
    public void put(String name, List<ByteString> parts) {
      if (crash != Crash.BEFORE_PUT) {
        real.put(name, parts);
      }
      if (crash != Crash.NEVER) {
        throw Refusal.unavailable("crash");
      }
    }

    @Override
    public ByteString read(String name, long offset, int length) {
      return real.read(name, offset, length);
    }

    @Override
    public ByteString read(String name) {
      return real.read(name);
    }

    @Override
    public boolean exists(String name) {
      return real.exists(name);
    }

    @Override
    public boolean isEmpty() {
      return real.isEmpty();
    }

    @Override
    public List<Listed> list(String folder, String after, int limit) {
      return real.list(folder, after, limit);
    }

    @Override
    public void delete(String name) {
      real.delete(name);
    }
  }
}

package dev.hapax.dedup.container;

import static dev.hapax.enclave.rig.Samples.exact;
import static dev.hapax.enclave.rig.Samples.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.Container;
import dev.hapax.blobstore.FileBlobStore;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.enclave.rig.Tars;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.SegmentBatch;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** If this fails, a stored format has changed, and docs/design/formats.md must change with it. */
class DocumentedFormatsTest {
  @TempDir Path folder;

  private final MemoryHost host = new MemoryHost(4, 0);
  private final ByteString zone = host.enclaves.newZone(exact());
  private final ObjectName name = host.newName(zone);

  @ParameterizedTest(name = "size and seed {0}")
  @ValueSource(ints = {0, 4096, 100_000, 3_000_000})
  void anIndependentReaderGetsTheObjectBack(int size) throws IOException, GeneralSecurityException {
    // Half of it compresses and half does not, for both codecs.
    ByteString text = ByteString.copyFromUtf8(Bytes.hex(randomBytes(size, size / 4)));
    ByteString data = text.concat(randomBytes(size, size / 2));
    HostUpload upload = host.begin(name);
    int at = 0;
    for (; at + 500_000 < size; at += 500_000) {
      upload.complete(upload.flush(data.substring(at, at + 500_000)));
    }
    Recipe recipe = upload.send(data.substring(at));
    writeBlobs();

    var reader = new DocumentedReader(folder, host.enclaves.rootKey(), name.getTenantId());
    assertThat(reader.read(Bytes.wrap(Format.RECIPE.encode(recipe)))).isEqualTo(data);
    assertThat(reader.storedFingerprints())
        .isEqualTo(size <= 4096 ? List.of() : reader.fingerprintsOf(data));
  }

  @Test
  void anIndependentReaderGetsATarWithZerosBack() throws IOException, GeneralSecurityException {
    ByteString sparse = randomBytes(1, 700).concat(Bytes.wrap(new byte[9000]));
    ByteString tar = Tars.of(1, List.of(sparse, randomBytes(2, 90), randomBytes(3, 90_000)));
    Recipe recipe = host.put(name, tar);
    writeBlobs();

    var reader = new DocumentedReader(folder, host.enclaves.rootKey(), name.getTenantId());
    assertThat(reader.read(Bytes.wrap(Format.RECIPE.encode(recipe)))).isEqualTo(tar);
  }

  @Test
  void anIndependentReaderGetsEditedVersionsBack() throws IOException, GeneralSecurityException {
    ByteString version = randomBytes(1, 500_000);
    Recipe recipe = host.put(name, version);
    for (int seed = 2; seed <= 4; seed++) {
      version = Samples.edited(version, seed, 20);
      recipe = host.beginOver(name, recipe).send(version);
    }
    writeBlobs();

    var reader = new DocumentedReader(folder, host.enclaves.rootKey(), name.getTenantId());
    assertThat(recipe.getRoot().getBody().byteAt(0)).isEqualTo((byte) 0x2e);
    assertThat(reader.read(Bytes.wrap(Format.RECIPE.encode(recipe)))).isEqualTo(version);
  }

  private void writeBlobs() throws IOException {
    var blobs = new FileBlobStore(folder);
    blobs.put(BlobNames.zoneKey(zone), wrapped(zone));
    blobs.put(BlobNames.tenantKey(name.getTenantId()), wrapped(name.getTenantId()));
    for (Map<ByteString, Segment> store : List.of(host.segments, host.pages)) {
      var container = new Container();
      container.add(
          Bytes.randomId(),
          SegmentBatch.newBuilder().setZoneId(zone).addAllSegments(store.values()).build());
      container.writeTo(blobs, 0);
    }
  }

  private List<ByteString> wrapped(ByteString id) {
    return List.of(Bytes.wrap(Format.WRAPPED_KEY.encode(host.enclaves.wrappedKey(id))));
  }
}

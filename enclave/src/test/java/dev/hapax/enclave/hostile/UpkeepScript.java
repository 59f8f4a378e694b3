package dev.hapax.enclave.hostile;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.rig.HostCollection;
import dev.hapax.enclave.rig.HostCompose;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.KeyedEnclaves;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.MemoryShard;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.PrivacySettings;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.calls.Notes;
import dev.hapax.protocol.calls.Rewrap;
import dev.hapax.protocol.calls.RotateRoot;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.util.List;

/**
 * An honest host that makes every call of multipart uploads, notes, collection, epochs, rotation
 * and checkpoints.
 */
final class UpkeepScript {
  private static final ByteString DATA = Samples.randomBytes(3, 280_000);

  private UpkeepScript() {}

  static void run(MemoryHost old) {
    var host = new MemoryHost(old.enclaves, 1, 16);
    try {
      objects(host);
      notes(host);
      epochs(host);
      keys(host.enclaves);
    } finally {
      // A mutant may have opened a mark set that takes all the memory.
      host.shards.forEach(MemoryShard::close);
    }
  }

  private static void objects(MemoryHost host) {
    ByteString zone = host.enclaves.newZone(Samples.exact());
    ObjectName name = host.newName(zone);
    ObjectName part = HostCompose.part(name, Bytes.randomId(), 1);
    HostUpload upload = host.begin(part);
    upload.complete(upload.reopen(upload.flush(DATA)));
    Recipe joined;
    try (var compose = new HostCompose(host, name)) {
      joined = compose.add(part, upload.send(ByteString.EMPTY)).join();
    }
    host.enclaves.rewrap(zone, Rewrap.newBuilder().setRotate(true));
    var collection = new HostCollection(host, zone);
    collection.open();
    collection.markSound();
    assertThat(collection.lacksAnyOf(name, joined)).isFalse();
    collection.mark(name, joined);
    collection.sweepAndCompact();
    ByteString segment = host.segments.keySet().iterator().next();
    collection.rewrite(segment, List.of(host.segments.get(segment)));
    assertThat(host.get(name, joined)).isEqualTo(DATA);
  }

  private static void notes(MemoryHost host) {
    Notes plain =
        Notes.newBuilder()
            .setTenant(
                Notes.TenantKey.newBuilder()
                    .setTenantId(host.newName(host.enclaves.newZone(Samples.exact())).getTenantId())
                    .setCustomerKey(DATA.substring(0, 32)))
            .addNotes(Notes.Note.newBuilder().setContent(DATA.substring(32, 100)))
            .build();
    Notes sealed = Calls.ENCRYPT_NOTES.invoke(host.enclaves.ingest(), plain);
    Notes opened =
        Calls.DECRYPT_NOTES.invoke(
            host.enclaves.ingest(), plain.toBuilder().setNotes(0, sealed.getNotes(0)).build());
    assertThat(opened.getNotesList()).isEqualTo(plain.getNotesList());
  }

  private static void epochs(MemoryHost host) {
    MemoryShard shard = host.shards.getFirst();
    ByteString exact = host.enclaves.newZone(Samples.exact());
    host.put(host.newName(exact), DATA);
    shard.rotate(exact);
    ByteString tuned =
        host.enclaves.newZone(
            PrivacySettings.tuned(1.5, 1000).toBuilder().setDummyPercent(50).build());
    ObjectName name = host.newName(tuned);
    host.put(name, DATA);
    shard.saveCounters(tuned);
    host.put(name, DATA);
    shard.restart();
    assertThat(host.get(name, host.put(name, DATA))).isEqualTo(DATA);
  }

  private static void keys(KeyedEnclaves cluster) {
    Calls.ROTATE_ROOT.invoke(cluster.keymgr(), RotateRoot.getDefaultInstance());
    cluster.releaseCheckpointKeys();
    Notes plain =
        Notes.newBuilder()
            .setCheckpoint(None.getDefaultInstance())
            .addNotes(Notes.Note.newBuilder().setContent(DATA.substring(0, 100)))
            .build();
    Notes box = Calls.ENCRYPT_NOTES.invoke(cluster.ingest(), plain);
    Notes opened =
        Calls.DECRYPT_NOTES.invoke(
            cluster.ingest(), plain.toBuilder().setNotes(0, box.getNotes(0)).build());
    assertThat(opened.getNotesList()).isEqualTo(plain.getNotesList());
  }
}

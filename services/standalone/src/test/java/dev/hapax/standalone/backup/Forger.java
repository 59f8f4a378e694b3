package dev.hapax.standalone.backup;

import static dev.hapax.standalone.backup.Machine.BUCKET;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.backup.Entry;
import dev.hapax.protocol.backup.LogRecord;
import dev.hapax.protocol.backup.Node;
import dev.hapax.protocol.backup.Snapshot;
import dev.hapax.sdk.BackupBuckets;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.PutOptions;
import dev.hapax.sdk.backup.store.BackupBucket;
import dev.hapax.sdk.backup.store.Log;
import dev.hapax.sdk.backup.store.PackFormat;
import dev.hapax.sdk.backup.store.StoredSnapshot;
import java.util.stream.Stream;

/** Writes what no honest client would, with a machine's key. */
record Forger(Machine machine) {
  private BackupBucket bucket() {
    return BackupBuckets.of(machine.client, BUCKET);
  }

  void put(String name, byte[] bytes) {
    machine.client.put(
        BUCKET, Limits.BACKUP_PREFIX + name, Content.ofBytes(bytes), PutOptions.NONE);
  }

  void append(LogRecord.Builder record) {
    var log = new Log(bucket());
    assertThat(log.append(log.readFromCheckpoint(), record.build())).isPresent();
  }

  /** Adds a snapshot whose root has these entries, and returns its id. */
  String addSnapshot(Entry.Builder... entries) {
    Node.Builder root = Node.newBuilder();
    Stream.of(entries).forEach(root::addEntries);
    Snapshot body =
        Snapshot.newBuilder()
            .setHost("forged")
            .setRun(Bytes.random(PackFormat.RUN_BYTES))
            .setRoot(Entry.newBuilder().setMode(040755).setPassed(true).setContent(root))
            .build();
    StoredSnapshot stored =
        StoredSnapshot.write(bucket(), new Log(bucket()).end().getNumber() + 1, body);
    append(stored.record().toBuilder());
    return stored.id();
  }

  static Entry.Builder entry(String name, int mode, String data) {
    return Entry.newBuilder()
        .setName(ByteString.copyFromUtf8(name))
        .setMode(mode)
        .setData(ByteString.copyFromUtf8(data))
        .setSize(data.length());
  }
}

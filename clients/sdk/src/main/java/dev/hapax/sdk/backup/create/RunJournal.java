package dev.hapax.sdk.backup.create;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.backup.Block;
import dev.hapax.protocol.backup.JournalRecord;
import dev.hapax.sdk.resume.LockedFile;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A local file that lists the packs that a run has stored, so that the next run need not upload
 * them again. The file is not synced, because losing it only costs time.
 */
final class RunJournal implements AutoCloseable {
  private static final int CHECK_BYTES = 32;
  private static final int MAX_RECORD_BYTES = 16 << 20;

  private final Consumer<String> notices;

  /** The file is null if this run keeps no journal. */
  private final @Nullable LockedFile file;

  private boolean hasPacks;
  private boolean isBroken;

  private RunJournal(@Nullable LockedFile file, Consumer<String> notices) {
    this.file = file;
    this.notices = notices;
  }

  static Path folderIn(Path profile) {
    return profile.resolve("backups");
  }

  static RunJournal none() {
    return new RunJournal(null, _ -> {});
  }

  /** Opens the journal. If a backup with the same name is running, this run keeps no journal. */
  static RunJournal open(Path profile, List<String> name, Consumer<String> notices) {
    ByteString hash = Bytes.sha256(ByteString.copyFromUtf8(String.join("\0", name)));
    try {
      return new RunJournal(
          LockedFile.tryOpen(folderIn(profile), Bytes.hex(hash.substring(0, 16))).orElse(null),
          notices);
    } catch (IOException e) {
      notices.accept(
          "This backup could not resume, since it cannot keep a journal: " + e.getMessage());
      return none();
    }
  }

  /** Returns the record that names the run, if there is one. */
  Optional<JournalRecord> first() {
    return recordAt(0);
  }

  /** Passes on the blocks of each stored pack, and truncates a partly written last record. */
  void resume(Consumer<Block> stored) {
    long position = 0;
    for (var record = recordAt(0); record.isPresent(); record = recordAt(position)) {
      record.get().getBlocksList().forEach(stored);
      position +=
          Integer.BYTES + CHECK_BYTES + Format.HEADER_BYTES + record.get().getSerializedSize();
    }
    long end = position;
    hasPacks = true;
    change(channel -> channel.truncate(end));
  }

  void restart(JournalRecord first) {
    change(channel -> channel.truncate(0));
    append(first);
    hasPacks = false;
  }

  synchronized void addPack(List<Block> blocks) {
    append(JournalRecord.newBuilder().addAllBlocks(blocks).build());
    hasPacks = true;
  }

  /** Has {@link #close} delete the journal, because the run has made its snapshot. */
  synchronized void discard() {
    hasPacks = false;
  }

  @Override
  public synchronized void close() throws IOException {
    try (LockedFile held = file) {
      if (held != null && !hasPacks) {
        held.delete();
      }
    }
  }

  private void append(JournalRecord record) {
    ByteString body = Bytes.wrap(Format.BACKUP_JOURNAL.encode(record));
    ByteBuffer bytes =
        Bytes.join(List.of(Bytes.ofInt(body.size()), Bytes.sha256(body), body))
            .asReadOnlyByteBuffer();
    change(channel -> {
      while (bytes.hasRemaining()) {
        channel.write(bytes, channel.size());
      }
    });
  }

  private Optional<JournalRecord> recordAt(long position) {
    if (file == null) {
      return Optional.empty();
    }
    try {
      var stream = new DataInputStream(Channels.newInputStream(file.channel().position(position)));
      int length = Math.clamp(stream.readInt(), 0, MAX_RECORD_BYTES);
      ByteString check = Bytes.wrap(stream.readNBytes(CHECK_BYTES));
      ByteString body = Bytes.wrap(stream.readNBytes(length));
      return Optional.of(body)
          .filter(it -> Bytes.sha256(it).equals(check))
          .map(it -> Format.BACKUP_JOURNAL.decode(it, JournalRecord.parser()));
    } catch (IOException | Refusal e) {
      return Optional.empty();
    }
  }

  private interface Change {
    void apply(FileChannel channel) throws IOException;
  }

  /** Only warns of a failure, because a full disk must not stop a backup. */
  private void change(Change change) {
    if (file != null && !isBroken) {
      try {
        change.apply(file.channel());
      } catch (IOException e) {
        isBroken = true;
        notices.accept(
            "This backup could not resume from here on, since its journal failed: "
                + e.getMessage());
      }
    }
  }
}

package dev.hapax.sdk.backup.store;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.backup.LogRecord;
import dev.hapax.protocol.backup.LogState;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.VersionInfo;
import java.util.Iterator;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A bucket's log: numbered records, each of which holds the hash of the one before. A record is
 * written only if its number is free, and is never deleted, so all clients agree on their order.
 */
public final class Log {
  private static final String FOLDER = "log/";
  private static final Pattern NUMBER = Pattern.compile("\\d{15}");
  private static final long MAX_NUMBER = 999_999_999_999_999L;

  /** A client without a pin reads at most this many records. */
  private static final int CHECKPOINT_EVERY = 256;

  private final BackupBucket bucket;

  public Log(BackupBucket bucket) {
    this.bucket = bucket;
  }

  /** A record as it is stored. A damaged record has no bytes. */
  private record StoredRecord(long number, ByteString bytes) {
    ByteString hash() {
      return Bytes.sha256(bytes);
    }

    Optional<LogRecord> parse() {
      try {
        return Optional.of(Format.BACKUP_RECORD.decode(bytes, LogRecord.parser()));
      } catch (Refusal unreadable) {
        return Optional.empty();
      }
    }
  }

  /** Reads the log for a client without a pin, which has to trust the last checkpoint. */
  public LogState readFromCheckpoint() {
    LogState state = LogState.getDefaultInstance();
    Refusal failure = null;
    for (Iterator<StoredRecord> records = read(listFrom(0, CHECKPOINT_EVERY)).iterator();
        records.hasNext(); ) {
      StoredRecord next = records.next();
      Optional<LogRecord> checkpoint = next.parse().filter(LogRecord::hasCheckpoint);
      if (checkpoint.isPresent()) {
        state = apply(state, checkpoint.get(), next);
        failure = null;
      } else if (failure == null) {
        try {
          state = apply(state, decodeAfter(state, next), next);
        } catch (Refusal refusal) {
          // The failure does not matter if a checkpoint follows.
          failure = refusal;
        }
      }
    }
    if (failure != null) {
      throw failure;
    }
    return state;
  }

  /** Reads on from the given state, and refuses unless the log still has its last record. */
  LogState readAfter(LogState seen) {
    return readAfter(seen, (_, _) -> {});
  }

  private LogState readAfter(LogState seen, BiConsumer<LogRecord, LogState> observer) {
    Iterator<StoredRecord> records = read(listFrom(seen.getNumber(), Integer.MAX_VALUE)).iterator();
    if (seen.getNumber() > 0) {
      if (!records.hasNext()) {
        throw untrusted(
            "are older than this profile has seen them: the log ends before record "
                + seen.getNumber());
      }
      StoredRecord first = records.next();
      if (first.number() != seen.getNumber() || !first.hash().equals(seen.getHash())) {
        throw untrusted(
            "are not those that this profile has seen: record "
                + seen.getNumber()
                + " of the log is missing or another one");
      }
    }
    LogState state = seen;
    while (records.hasNext()) {
      StoredRecord next = records.next();
      LogRecord record = decodeAfter(state, next);
      state = apply(state, record, next);
      observer.accept(record, state);
    }
    return state;
  }

  /** Returns whether {@code now} follows from {@code began}, and no record has closed the run. */
  public boolean isRunOpen(ByteString run, LogState began, LogState now) {
    return connects(began, now, record -> record.getClosedRunsList().contains(run));
  }

  boolean connects(LogState from, LogState to) {
    return connects(from, to, _ -> false);
  }

  private boolean connects(LogState began, LogState now, Predicate<LogRecord> bars) {
    var isBarred = new AtomicBoolean();
    var leadsThere = new AtomicBoolean(began.getHash().equals(now.getHash()));
    if (leadsThere.get()) {
      return true;
    }
    try {
      var _ =
          readAfter(
              began,
              (record, state) -> {
                isBarred.compareAndSet(false, bars.test(record));
                leadsThere.compareAndSet(false, state.getHash().equals(now.getHash()));
              });
    } catch (Refusal refusal) {
      refusal.rethrowUnless(Reason.UNTRUSTED);
      return false;
    }
    return leadsThere.get() && !isBarred.get();
  }

  /** Returns the new state, or nothing if another client has taken the next number. */
  public Optional<LogState> append(LogState state, LogRecord change) {
    long number = state.getNumber() + 1;
    Refusal.forbidUnless(
        number <= MAX_NUMBER, "the log has a record with the highest possible number; delete that");
    LogRecord.Builder record = change.toBuilder().setPrevious(state.getHash());
    if (number % CHECKPOINT_EVERY == 0 && !record.hasCheckpoint()) {
      record.setCheckpoint(
          apply(state, change, new StoredRecord(number, ByteString.EMPTY)).toBuilder()
              .clearNumber()
              .clearHash());
    }
    byte[] bytes = Format.BACKUP_RECORD.encode(record.build());
    bucket.add(nameOf(number), bytes);
    // The record is read back, as a reply can be lost and a delete marker can hide a rival
    // record.
    StoredRecord stored =
        find(number).orElseThrow(() -> untrusted("lack the record that was just written"));
    return stored.bytes().equals(Bytes.wrap(bytes))
        ? Optional.of(apply(state, record.build(), stored))
        : Optional.empty();
  }

  /** Returns whether a record adds the snapshot, or {@code ifUnreadable} for a damaged record. */
  public boolean adds(StoredSnapshot snapshot, LogState upTo, boolean ifUnreadable) {
    return snapshot.numbers().headSet(upTo.getNumber(), true).stream()
        .anyMatch(number ->
            find(number)
                .flatMap(StoredRecord::parse)
                .map(it -> it.getAdded().equals(snapshot.rawId()))
                .orElse(ifUnreadable));
  }

  /** Returns the number and hash of the last record, whatever that record holds. */
  public LogState end() {
    return read(listFrom(0, 1))
        .findAny()
        .map(last -> LogState.newBuilder().setNumber(last.number()).setHash(last.hash()).build())
        .orElse(LogState.getDefaultInstance());
  }

  Refusal untrusted(String what) {
    return new Refusal(
        Reason.UNTRUSTED,
        "the backups in %s %s. If you know why, as after a disaster recovery, run hapax backup accept %1$s"
            .formatted(bucket.name(), what));
  }

  private LogRecord decodeAfter(LogState state, StoredRecord next) {
    if (next.number() != state.getNumber() + 1) {
      throw untrusted("lack record " + (next.number() - 1) + " of their log");
    }
    LogRecord record = decode(next);
    if (!record.getPrevious().equals(state.getHash())) {
      throw untrusted(
          "have a log whose record " + next.number() + " does not follow the one before");
    }
    return record;
  }

  private LogRecord decode(StoredRecord stored) {
    try {
      return Format.BACKUP_RECORD.decode(stored.bytes(), LogRecord.parser());
    } catch (Refusal refusal) {
      refusal.rethrowUnless(Reason.DAMAGED);
      throw untrusted("have a log whose record " + stored.number() + " cannot be read");
    }
  }

  private static LogState apply(LogState before, LogRecord record, StoredRecord stored) {
    LogState.Builder state = LogState.newBuilder();
    if (record.hasCheckpoint()) {
      state.mergeFrom(record.getCheckpoint());
    } else {
      Set<ByteString> forgotten = Set.copyOf(record.getForgottenList());
      before.getSnapshotsList().stream()
          .filter(it -> !forgotten.contains(it) && !it.equals(record.getAdded()))
          .forEach(state::addSnapshots);
      if (record.getAdded().isEmpty()) {
        state.addAllClosedRuns(record.getClosedRunsList());
      } else {
        state.addAllClosedRuns(before.getClosedRunsList());
        state.addSnapshots(Bytes.detach(record.getAdded()));
      }
    }
    return state.setNumber(stored.number()).setHash(stored.hash()).build();
  }

  private Optional<StoredRecord> find(long number) {
    return read(list(nameOf(number), "", 1)).findAny();
  }

  private NavigableMap<Long, VersionInfo> listFrom(long first, int mostFromTheEnd) {
    return list(FOLDER, nameOf(Math.max(0, first - 1)), mostFromTheEnd).tailMap(first, true);
  }

  /** Lists the oldest version of each record, which the bucket lists last. */
  private NavigableMap<Long, VersionInfo> list(String prefix, String after, int mostFromTheEnd) {
    NavigableMap<Long, VersionInfo> records = new TreeMap<>();
    bucket.list(
        prefix,
        after,
        object -> {
          String name = BackupBucket.nameIn(FOLDER, object);
          if (NUMBER.matcher(name).matches()) {
            records.put(Long.valueOf(name), object);
            if (records.size() > mostFromTheEnd) {
              records.pollFirstEntry();
            }
          }
        });
    return records;
  }

  private Stream<StoredRecord> read(NavigableMap<Long, VersionInfo> records) {
    return SmallReads.map(
        records.entrySet(), it -> new StoredRecord(it.getKey(), bytesOf(it.getValue())));
  }

  private ByteString bytesOf(VersionInfo object) {
    try {
      return bucket.read(object);
    } catch (Refusal refusal) {
      refusal.rethrowUnlessDamage();
      return ByteString.EMPTY;
    }
  }

  static String digitsOf(long number) {
    return String.format(Locale.ROOT, "%015d", number);
  }

  private static String nameOf(long number) {
    return FOLDER + digitsOf(number);
  }
}

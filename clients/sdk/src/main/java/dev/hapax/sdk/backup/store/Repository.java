package dev.hapax.sdk.backup.store;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.backup.LogRecord;
import dev.hapax.protocol.backup.LogState;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.trust.BackupPin;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** A bucket's backups, as far as they agree with what the profile has pinned. */
public record Repository(BackupBucket bucket, BackupPin pin, Consumer<String> notices) {
  /** The limit on retries after a lost race. It is ample, because some client wins each race. */
  public static final int MAX_RACES = 200;

  public Log log() {
    return new Log(bucket);
  }

  /** Reads the log, checks that none of its snapshots is missing, and moves the pin forward. */
  public History history() {
    for (int race = 0; race < MAX_RACES; race++) {
      LogState pinned = pin.read();
      LogState state =
          pinned.getNumber() == 0 ? log().readFromCheckpoint() : log().readAfter(pinned);
      List<StoredSnapshot> listed = StoredSnapshot.listAll(bucket);
      Set<ByteString> missing = new LinkedHashSet<>(state.getSnapshotsList());
      listed.forEach(it -> missing.remove(it.rawId()));
      if (missing.isEmpty()) {
        if (pin.advance(pinned, state)) {
          return historyOf(state, listed);
        }
      } else if (log().readAfter(state).getNumber() == state.getNumber()) {
        throw log()
            .untrusted(
                "lack the snapshot %s, which nobody has forgotten"
                    .formatted(Bytes.hex(missing.iterator().next())));
      }
    }
    throw tooBusy();
  }

  /** Adds the record and pins it. Returns false if another client has taken the next number. */
  public boolean append(LogState state, LogRecord record) {
    Optional<LogState> next = log().append(state, record);
    if (next.isPresent()
        && !pin.advance(state, next.get())
        && !log().connects(next.get(), history().state())) {
      throw log().untrusted("lack the record that was just written");
    }
    return next.isPresent();
  }

  public static Refusal tooBusy() {
    return new Refusal(Reason.BUSY, "other clients keep changing the bucket's backups; try again");
  }

  public History historyOf(LogState state, List<StoredSnapshot> listed) {
    Set<ByteString> active = Set.copyOf(state.getSnapshotsList());
    List<StoredSnapshot> snapshots = new ArrayList<>();
    List<StoredSnapshot> strays = new ArrayList<>();
    for (StoredSnapshot each : listed) {
      if (active.contains(each.rawId()) || log().adds(each, state, /* ifUnreadable= */ true)) {
        snapshots.add(each);
      } else if (each.numbers().last() <= state.getNumber()) {
        strays.add(each);
      }
    }
    return new History(state, snapshots, strays);
  }
}

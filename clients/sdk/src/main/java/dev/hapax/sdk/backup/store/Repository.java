package dev.hapax.sdk.backup.store;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.backup.LogRecord;
import dev.hapax.protocol.backup.LogState;
import dev.hapax.protocol.backup.SnapshotRef;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.trust.BackupPin;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A bucket's backups, as far as they agree with what the profile has pinned. */
public record Repository(BackupBucket bucket, BackupPin pin, Consumer<String> notices) {
  /**
   * For each step that other clients can make void. With one of them ahead each time, it is ample.
   */
  public static final int MAX_RACES = 200;

  public Log log() {
    return new Log(bucket);
  }

  /** Reads the log, checks that none of its snapshots is missing, and moves the pin forward. */
  public History history() {
    for (int race = 0; race < MAX_RACES; race++) {
      Optional<LogState> pinned = pin.read();
      LogState state = pinned.map(log()::readAfter).orElseGet(log()::readFromCheckpoint);
      List<StoredSnapshot> listed = StoredSnapshot.list(bucket, StoredSnapshot.FOLDER);
      List<String> missing = missingOf(state, listed);
      if (missing.isEmpty()) {
        if (pin.advance(pinned, state)) {
          return historyOf(state, listed);
        }
      } else if (log().readAfter(state).getNumber() == state.getNumber()) {
        throw log()
            .untrusted(
                "lack the snapshot %s, which nobody has forgotten"
                    .formatted(String.join(", ", missing)));
      }
    }
    throw tooBusy();
  }

  /**
   * Takes the backups as they are now, and returns the ids of the pinned snapshots that they lack.
   * If the log does not hold together by itself, a checkpoint mends it for new machines too.
   */
  public List<String> accept() {
    Optional<LogState> pinned = pinnedIfReadable();
    for (int race = 0; race < MAX_RACES; race++) {
      Optional<LogState> followed = followIfWhole();
      LogState end = followed.orElseGet(log()::end);
      List<StoredSnapshot> listed = StoredSnapshot.list(bucket, StoredSnapshot.FOLDER);
      boolean isWhole =
          followed.isPresent()
              && missingOf(end, listed).isEmpty()
              && listed.stream().allMatch(it -> it.ref().getNumber() <= end.getNumber());
      Optional<LogState> accepted = isWhole ? followed : mend(end, followed.isPresent(), listed);
      if (accepted.isPresent()) {
        pin.replace(accepted.get());
        return pinned.map(it -> missingOf(it, listed)).orElse(List.of());
      }
    }
    throw tooBusy();
  }

  public static Refusal tooBusy() {
    return new Refusal(Reason.BUSY, "other clients keep changing the bucket's backups; try again");
  }

  /** Empty if another client has written the next record. */
  private Optional<LogState> mend(LogState end, boolean isFollowed, List<StoredSnapshot> listed) {
    LogState.Builder checkpoint = LogState.newBuilder();
    for (StoredSnapshot snapshot : listed) {
      boolean isKnown = isFollowed && snapshot.ref().getNumber() <= end.getNumber();
      if (isKnown
          ? end.getSnapshotsList().contains(snapshot.ref())
          : !log().addsOtherThan(snapshot.ref())) {
        checkpoint.addSnapshots(snapshot.ref());
      }
    }
    try {
      return log().append(end, LogRecord.newBuilder().setCheckpoint(checkpoint).build())
          ? Optional.of(log().readAfter(end))
          : Optional.empty();
    } catch (Refusal refusal) {
      if (refusal.reason() != Reason.FORBIDDEN) {
        refusal.rethrowUnless(Reason.QUOTA_EXCEEDED);
      }
      notices.accept(
          "Only this profile accepts it, since the log cannot be written: " + refusal.getMessage());
      return Optional.of(checkpoint.setNumber(end.getNumber()).setHash(end.getHash()).build());
    }
  }

  private Optional<LogState> followIfWhole() {
    try {
      return Optional.of(log().readFromCheckpoint());
    } catch (Refusal refusal) {
      if (refusal.reason() != Reason.UNKNOWN_VERSION) {
        refusal.rethrowUnless(Reason.UNTRUSTED);
      }
      return Optional.empty();
    }
  }

  private Optional<LogState> pinnedIfReadable() {
    try {
      return pin.read();
    } catch (Refusal refusal) {
      refusal.rethrowUnless(Reason.DAMAGED);
      return Optional.empty();
    }
  }

  private History historyOf(LogState state, List<StoredSnapshot> listed) {
    Set<ByteString> active =
        state.getSnapshotsList().stream()
            .map(SnapshotRef::toByteString)
            .collect(Collectors.toSet());
    List<StoredSnapshot> snapshots = new ArrayList<>();
    List<StoredSnapshot> strays = new ArrayList<>();
    for (StoredSnapshot each : listed) {
      if (active.contains(each.ref().toByteString())) {
        snapshots.add(each);
      } else if (each.ref().getNumber() <= state.getNumber()) {
        (log().addsOtherThan(each.ref()) ? strays : snapshots).add(each);
      }
    }
    return new History(state, snapshots, strays);
  }

  private static List<String> missingOf(LogState state, List<StoredSnapshot> listed) {
    Set<ByteString> present =
        listed.stream().map(it -> it.ref().toByteString()).collect(Collectors.toSet());
    return state.getSnapshotsList().stream()
        .filter(it -> !present.contains(it.toByteString()))
        .map(it -> Bytes.hex(it.getId()))
        .toList();
  }
}

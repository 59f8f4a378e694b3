package dev.hapax.sdk.backup.upkeep;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.backup.LogRecord;
import dev.hapax.protocol.backup.LogState;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.backup.store.History;
import dev.hapax.sdk.backup.store.Log;
import dev.hapax.sdk.backup.store.Repository;
import dev.hapax.sdk.backup.store.StoredSnapshot;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Accepts a bucket's backups as they are now. If the log is broken, a checkpoint repairs it for new
 * machines too. A snapshot whose record has been lost is added again.
 */
public final class Accept {
  private final Repository repository;
  private final Log log;

  public Accept(Repository repository) {
    this.repository = repository;
    log = repository.log();
  }

  /** Returns the ids of the lost snapshots that the pin or the log names. */
  public List<String> run() {
    List<ByteString> pinned = pinnedIds();
    for (int race = 0; race < Repository.MAX_RACES; race++) {
      Optional<LogState> followed = readIfIntact();
      LogState end = followed.orElseGet(log::end);
      List<StoredSnapshot> listed = StoredSnapshot.listAll(repository.bucket());
      List<StoredSnapshot> shown = repository.historyOf(end, listed).snapshots();
      List<ByteString> active =
          shown.stream()
              .filter(it ->
                  followed.isEmpty()
                      ? History.damageOf(it).isEmpty()
                      : end.getSnapshotsList().contains(it.rawId()))
              .map(StoredSnapshot::rawId)
              .toList();
      List<StoredSnapshot> orphans =
          listed.stream()
              .filter(it ->
                  active.contains(it.rawId())
                      ? !log.adds(it, end, /* ifUnreadable= */ false)
                      : !shown.contains(it)
                          && (pinned.contains(it.rawId()) || it.numbers().last() > end.getNumber()))
              // A forget that did not know of the snapshot may have freed its blocks.
              .filter(it -> SnapshotCheck.isIntact(it, repository.bucket()))
              .toList();
      boolean needsCheckpoint = followed.isEmpty() || !active.containsAll(end.getSnapshotsList());
      Optional<LogState> accepted = repair(end, needsCheckpoint, active, orphans);
      if (accepted.isPresent()) {
        repository.pin().replace(accepted.get());
        Set<ByteString> lost = new LinkedHashSet<>(pinned);
        lost.addAll(end.getSnapshotsList());
        Stream.concat(shown.stream(), orphans.stream())
            .filter(it -> active.contains(it.rawId()) || History.damageOf(it).isEmpty())
            .forEach(it -> lost.remove(it.rawId()));
        return lost.stream().map(Bytes::hex).toList();
      }
    }
    throw Repository.tooBusy();
  }

  /** Returns empty if another client has written a record meanwhile. */
  private Optional<LogState> repair(
      LogState end,
      boolean needsCheckpoint,
      List<ByteString> active,
      List<StoredSnapshot> orphans) {
    LogState.Builder checkpoint = LogState.newBuilder().addAllSnapshots(active);
    try {
      Optional<LogState> state =
          needsCheckpoint
              ? log.append(end, LogRecord.newBuilder().setCheckpoint(checkpoint).build())
              : Optional.of(end);
      for (StoredSnapshot orphan : orphans) {
        state =
            state.flatMap(before ->
                log.append(
                    before,
                    StoredSnapshot.write(repository.bucket(), before.getNumber() + 1, orphan.body())
                        .record()));
      }
      return state;
    } catch (Refusal refusal) {
      if (refusal.reason() != Reason.FORBIDDEN) {
        refusal.rethrowUnless(Reason.QUOTA_EXCEEDED);
      }
      repository
          .notices()
          .accept(
              "Only this profile accepts them, since the log cannot be written: "
                  + refusal.getMessage());
      orphans.stream()
          .map(StoredSnapshot::rawId)
          .filter(it -> !active.contains(it))
          .forEach(checkpoint::addSnapshots);
      return Optional.of(checkpoint.setNumber(end.getNumber()).setHash(end.getHash()).build());
    }
  }

  private Optional<LogState> readIfIntact() {
    try {
      return Optional.of(log.readFromCheckpoint());
    } catch (Refusal refusal) {
      if (refusal.reason() != Reason.UNKNOWN_VERSION) {
        refusal.rethrowUnless(Reason.UNTRUSTED);
      }
      return Optional.empty();
    }
  }

  private List<ByteString> pinnedIds() {
    try {
      return repository.pin().read().getSnapshotsList();
    } catch (Refusal refusal) {
      refusal.rethrowUnless(Reason.DAMAGED);
      return List.of();
    }
  }
}

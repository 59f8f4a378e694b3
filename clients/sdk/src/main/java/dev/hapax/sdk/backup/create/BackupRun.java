package dev.hapax.sdk.backup.create;

import com.google.protobuf.ByteString;
import dev.hapax.posix.Libc;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.backup.JournalRecord;
import dev.hapax.protocol.backup.LogState;
import dev.hapax.protocol.backup.Snapshot;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.BackupListener;
import dev.hapax.sdk.BackupOptions;
import dev.hapax.sdk.BackupResult;
import dev.hapax.sdk.backup.store.History;
import dev.hapax.sdk.backup.store.PackFormat;
import dev.hapax.sdk.backup.store.Packs;
import dev.hapax.sdk.backup.store.Repository;
import dev.hapax.sdk.backup.store.StoredSnapshot;
import dev.hapax.sdk.backup.store.Times;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One backup, from the choice of its parent to its record in the log.
 *
 * <p>A run takes no lock. Its snapshot needs the packs that it wrote, and blocks of its parent. A
 * forget announces in the log that it will delete either. So the run reads the log before it adds
 * its own record, and starts again if it has to.
 */
public final class BackupRun {
  private static final int MAX_ATTEMPTS = 3;

  private interface Input {
    void scan(SnapshotScanner scanner, Instant time) throws IOException;
  }

  private final Repository repository;
  private final Path profile;
  private final BackupOptions options;
  private final BackupListener listener;
  private final String host;

  public BackupRun(
      Repository repository, Path profile, BackupOptions options, BackupListener listener) {
    this.repository = repository;
    this.profile = profile;
    this.options = options;
    this.listener = listener;
    host = options.host().orElseGet(Libc::hostName);
  }

  public BackupResult ofPaths(List<Path> paths) throws IOException {
    Sources sources = Sources.of(paths, options.logicalPath());
    Optional<Thread> estimate =
        listener.wantsTotal()
            ? Optional.of(
                SizeEstimate.start(sources, options, RunJournal.folderIn(profile), listener))
            : Optional.empty();
    try {
      return run(
          sources.logicalPaths(),
          /* isRepeatable= */ true,
          (scanner, _) ->
              new SourceWalk(options, RunJournal.folderIn(profile), scanner).walk(sources));
    } finally {
      estimate.ifPresent(Thread::interrupt);
    }
  }

  public BackupResult ofCommand(String path, ProcessBuilder command) throws IOException {
    Refusal.require(
        options.excludes().isEmpty()
            && options.logicalPath().isEmpty()
            && !options.oneFileSystem()
            && !options.excludesCaches(),
        "a command's output takes no excludes and no logical path");
    var output = new CommandOutput(path, command);
    return run(List.of(output.logicalPath()), /* isRepeatable= */ false, output::scan);
  }

  private BackupResult run(List<String> paths, boolean isRepeatable, Input input)
      throws IOException {
    Snapshot label =
        Snapshot.newBuilder().setHost(host).addAllPaths(paths).addAllTags(options.tags()).build();
    Refusal.require(
        options
            .time()
            .filter(it -> it.isBefore(Times.EARLIEST) || it.isAfter(Times.LATEST))
            .isEmpty(),
        "a snapshot's time lies in the years 1970 to 9999");
    Refusal.require(
        label.getSerializedSize() <= 200 * 1024,
        "the paths and tags of a snapshot have at most 200 KiB together");
    List<String> name =
        Stream.concat(Stream.of(repository.bucket().name(), host), paths.stream()).toList();
    try (RunJournal journal =
        options.isDryRun()
            ? RunJournal.none()
            : RunJournal.open(profile, name, repository.notices())) {
      for (int attempt = 1; ; attempt++) {
        Optional<BackupResult> result = attempt(label, journal, isRepeatable, input);
        if (result.isPresent()) {
          journal.discard();
          return result.get();
        }
        if (!isRepeatable || attempt == MAX_ATTEMPTS) {
          throw new Refusal(
              Reason.CONFLICT,
              "data that this backup builds on was forgotten or lost meanwhile, so it made no snapshot; run it again");
        }
        repository
            .notices()
            .accept("Starting again, since data that this backup builds on has been forgotten.");
      }
    }
  }

  /** Returns empty if data that the snapshot needs has been forgotten or lost meanwhile. */
  private Optional<BackupResult> attempt(
      Snapshot label, RunJournal journal, boolean isRepeatable, Input input) throws IOException {
    Instant started = Instant.now();
    History history = repository.history();
    Optional<StoredSnapshot> parent =
        options.isFull()
            ? Optional.empty()
            : ParentSelector.choose(history, label, /* allowsOtherSources= */ isRepeatable);
    Snapshot parentBody = parent.map(StoredSnapshot::body).orElse(Snapshot.getDefaultInstance());
    Optional<JournalRecord> resumed =
        journal
            .first()
            .filter(it -> repository.log().isRunOpen(it.getRun(), stateOf(it), history.state()));
    ByteString run =
        resumed.map(JournalRecord::getRun).orElseGet(() -> Bytes.random(PackFormat.RUN_BYTES));
    var packs = new Packs(repository.bucket());
    PackWriter.Store store =
        (id, bytes, length, held, edits) -> {
          if (!options.isDryRun()) {
            packs.add(id, bytes, length, edits);
            journal.addPack(held);
          }
        };
    try (var blocks = new BlockWriter(packs, parentBody.getRoot().getContent(), run, store);
        var scanner =
            new SnapshotScanner(
                blocks,
                parentBody,
                parentBody.getHost().equals(host),
                options.isDryRun(),
                listener)) {
      if (resumed.isPresent()) {
        repository.notices().accept("Going on with an interrupted backup.");
        journal.resume(block -> {
          if (block.getPack().startsWith(run)) {
            blocks.addToIndex(block);
          }
        });
      } else {
        journal.restart(
            JournalRecord.newBuilder()
                .setRun(run)
                .setNumber(history.state().getNumber())
                .setHash(history.state().getHash())
                .build());
      }
      Instant time = options.time().orElse(started);
      input.scan(scanner, time);
      Snapshot scanned = scanner.finish();
      long addedBytes = blocks.finish();
      Snapshot body =
          label.toBuilder()
              .mergeFrom(scanned)
              .setRun(run)
              .setTime(Times.of(time))
              .setStarted(Times.of(started))
              .build();
      Optional<String> id =
          options.isDryRun()
              ? Optional.of("")
              : commit(body, history.state(), parent, blocks.usedPacks());
      return id.map(it ->
          new BackupResult(StoredSnapshot.describe(it, body), scanner.filesRead(), addedBytes));
    }
  }

  private Optional<String> commit(
      Snapshot body, LogState began, Optional<StoredSnapshot> parent, Set<ByteString> usedPacks) {
    boolean needsParent =
        usedPacks.stream().anyMatch(pack -> !PackFormat.runOf(pack).equals(body.getRun()));
    for (int race = 0; race < Repository.MAX_RACES; race++) {
      History history = repository.history();
      var packs = new Packs(repository.bucket());
      if (!repository.log().isRunOpen(body.getRun(), began, history.state())
          || (needsParent && !history.isActive(parent.orElseThrow()))
          || !packs.ids().containsAll(usedPacks)) {
        return Optional.empty();
      }
      StoredSnapshot stored =
          StoredSnapshot.write(repository.bucket(), history.state().getNumber() + 1, body);
      stored.retention().ifPresent(lock -> usedPacks.forEach(pack -> packs.retain(pack, lock)));
      if (repository.append(history.state(), stored.record())) {
        return Optional.of(stored.id());
      }
    }
    throw Repository.tooBusy();
  }

  private static LogState stateOf(JournalRecord first) {
    return LogState.newBuilder().setNumber(first.getNumber()).setHash(first.getHash()).build();
  }
}

package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.StagedVersion;
import dev.hapax.protocol.catalog.StagingQueue;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The queue of versions whose content still lies in their records. Upkeep stores their chunks in
 * batches, and then replaces their roots.
 */
final class Staging {
  /** Past this, small uploads store their chunks themselves. */
  private static final long FULL_BYTES = 32 << 20;

  /** Only copies, and uploads that began while there was room, can take the queue this far. */
  private static final long MAX_BYTES = 8 * FULL_BYTES;

  /** A batch of this size or count makes containers that are worth having. */
  private static final long BATCH_BYTES = 6 << 20;

  private static final int BATCH_VERSIONS = 384;
  private static final Duration MAX_WAIT = Duration.ofSeconds(3);
  private static final Duration MAX_WAIT_FOR_ITS_NODE = Duration.ofMinutes(1);

  private final State state;
  private final UploadCommands uploads;

  Staging(State state, UploadCommands uploads) {
    this.state = state;
    this.uploads = uploads;
  }

  static StagingQueue queue(StateView state) {
    return CatalogTables.STAGING_QUEUE
        .find(state, ByteString.EMPTY)
        .orElse(StagingQueue.getDefaultInstance());
  }

  static boolean hasRoom(StateView state) {
    return queue(state).getBytes() < FULL_BYTES;
  }

  /** Returns the oldest versions that the node is to destage, or none if they can wait for more. */
  static List<StagedVersion> nextBatch(StateView state, CatalogQuery.NextStaged query) {
    var batch = new Batch(query);
    CatalogTables.STAGED.scan(
        state, ByteString.EMPTY, Bytes.of(queue(state).getFirst()), (_, it) -> batch.consider(it));
    return batch.isDue
        ? batch.versions.stream()
            .map(it ->
                recipeOf(state, it)
                    .map(found -> it.toBuilder().setRecipe(found).build())
                    .orElse(it))
            .toList()
        : List.of();
  }

  void requireRoomFor(Recipe recipe) {
    if (!recipe.getTicket().isEmpty() && queue(state).getBytes() >= MAX_BYTES) {
      throw Refusal.unavailable("too many small objects wait to be written to the blob store");
    }
  }

  /** Queues the version if it is staged. It must be as the catalog has stored it. */
  void add(ObjectName name, Recipe version, String node, long steadyMillis) {
    if (!version.getTicket().isEmpty()) {
      append(
          StagedVersion.newBuilder()
              .setName(name)
              .setVersion(VersionIds.of(version))
              .setSize(version.getSize())
              .setNode(node)
              .setSteadyMillis(steadyMillis));
    }
  }

  void destage(CatalogCommand.Destage command, long steadyMillis) {
    uploads.requireOpenGeneration(command.getGeneration());
    for (CatalogCommand.Destage.Entry entry : command.getEntriesList()) {
      CatalogTables.STAGED
          .find(state, Bytes.of(entry.getNumber()))
          .filter(it -> it.getVersion().getVersion().equals(entry.getVersion()))
          .ifPresent(it -> finish(it, entry, steadyMillis));
    }
    // The next scan starts past the deleted records, which RocksDB would have to step over.
    StagingQueue queue = queue(state);
    long first =
        CatalogTables.STAGED
            .page(state, ByteString.EMPTY, Bytes.of(queue.getFirst()), 1)
            .values()
            .stream()
            .mapToLong(StagedVersion::getNumber)
            .findFirst()
            .orElse(queue.getNext());
    save(queue.toBuilder().setFirst(first));
  }

  private void finish(StagedVersion staged, CatalogCommand.Destage.Entry entry, long steadyMillis) {
    CatalogTables.STAGED.delete(state, Bytes.of(staged.getNumber()));
    StagingQueue queue = queue(state);
    save(queue.toBuilder().setBytes(queue.getBytes() - staged.getSize()));
    Recipe old = recipeOf(state, staged).orElse(null);
    if (old == null || entry.getDamaged()) {
      return;
    }
    if (entry.hasRoot()) {
      new VersionHistoryWriter(state, staged.getName())
          .replace(old, old.toBuilder().setRoot(entry.getRoot()).clearTicket().build());
    } else {
      // Without a node, it waits a minute for the next attempt.
      append(staged.toBuilder().clearNode().setSteadyMillis(steadyMillis));
    }
  }

  private void append(StagedVersion.Builder staged) {
    StagingQueue queue = queue(state);
    CatalogTables.STAGED.put(
        state, Bytes.of(queue.getNext()), staged.setNumber(queue.getNext()).build());
    save(
        queue.toBuilder()
            .setNext(queue.getNext() + 1)
            .setBytes(queue.getBytes() + staged.getSize()));
  }

  private void save(StagingQueue.Builder queue) {
    CatalogTables.STAGING_QUEUE.put(state, ByteString.EMPTY, queue.build());
  }

  /** A version counts as gone if its tenant is removed, or if its record cannot be read. */
  private static Optional<Recipe> recipeOf(StateView state, StagedVersion staged) {
    try {
      var _ = CatalogTables.tenant(state, staged.getName().getTenantId());
      return new VersionHistory(state, staged.getName())
          .find(staged.getVersion())
          .filter(it -> !it.getTicket().isEmpty());
    } catch (Refusal gone) {
      return Optional.empty();
    }
  }

  private static final class Batch {
    private final CatalogQuery.NextStaged query;
    private final List<StagedVersion> versions = new ArrayList<>();
    private long bytes;
    private boolean isDue;

    Batch(CatalogQuery.NextStaged query) {
      this.query = query;
    }

    /** Returns whether the batch has room for more. */
    boolean consider(StagedVersion staged) {
      // A restore may have set the steady time back.
      long waited = Math.abs(query.getSteadyMillis() - staged.getSteadyMillis());
      boolean isAskedFor = staged.getNumber() < query.getDueBelow();
      if (isAskedFor
          || staged.getNode().equals(query.getNode())
          || waited >= MAX_WAIT_FOR_ITS_NODE.toMillis()) {
        versions.add(staged);
        bytes += staged.getSize();
        isDue |= isAskedFor || waited >= MAX_WAIT.toMillis();
      }
      boolean isFull = bytes >= BATCH_BYTES || versions.size() == BATCH_VERSIONS;
      isDue |= isFull;
      return !isFull;
    }
  }
}

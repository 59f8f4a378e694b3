package dev.hapax.ingest.collection;

import dev.hapax.ingest.checkpoint.CheckpointStore;
import dev.hapax.ingest.cluster.Cluster;
import dev.hapax.ingest.cluster.ShardClient;
import dev.hapax.ingest.jobs.Progress;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.Checkpoint;
import dev.hapax.protocol.catalog.Records;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.shard.Marks;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Marks all that the kept checkpoints need. The newest is the catalog as of this cycle. */
final class Marker implements RootWalker.Listener {
  private final CheckpointStore store;
  private final ShardSurvey survey;
  private final TenantNames tenants;
  private final Progress progress;
  private final RootWalker walker;
  private String where = "";

  Marker(
      Cluster cluster,
      ShardClient shards,
      CheckpointStore store,
      TenantNames tenants,
      ShardSurvey survey,
      Progress progress) {
    this.store = store;
    this.survey = survey;
    this.tenants = tenants;
    this.progress = progress;
    walker = new RootWalker(cluster, shards, survey.shardCount(), progress, this);
  }

  /** Newest first. Of an older one, only what differs from the one before it is walked. */
  void mark(List<Checkpoint> checkpoints) {
    for (int i = 0; i < checkpoints.size(); i++) {
      Checkpoint checkpoint = checkpoints.get(i);
      where =
          i == 0
              ? "delete or replace it"
              : "checkpoint %d holds it; collect with a shorter grace period"
                  .formatted(checkpoint.getNumber());
      for (int partition = 0; partition < checkpoint.getPartsCount(); partition++) {
        markChanged(
            entries(checkpoint, partition),
            i == 0 ? Collections.emptyIterator() : entries(checkpoints.get(i - 1), partition));
      }
      walker.flush();
    }
  }

  @Override
  public void found(Map<Integer, Marks> marks) {
    survey.mark(marks);
  }

  /** What it points at is unknown, so nothing is known to be garbage. */
  @Override
  public void unreadable(ObjectName owner, Refusal why) {
    throw Refusal.damaged(
        "nothing was removed, because %s cannot be read (%s): %s"
            .formatted(describe(owner), why.getMessage(), where));
  }

  private void markChanged(Iterator<Records.Entry> entries, Iterator<Records.Entry> marked) {
    Records.Entry other = Records.Entry.getDefaultInstance();
    while (entries.hasNext()) {
      Records.Entry entry = entries.next();
      while (marked.hasNext() && Bytes.compare(other.getKey(), entry.getKey()) < 0) {
        other = marked.next();
      }
      if (!entry.equals(other)) {
        walker.add(entry);
      }
    }
  }

  private Iterator<Records.Entry> entries(Checkpoint checkpoint, int partition) {
    return IntStream.range(0, checkpoint.getParts(partition))
        .boxed()
        .flatMap(part ->
            progress
                .step(() -> store.readPart(checkpoint, partition, part))
                .getEntriesList()
                .stream())
        .iterator();
  }

  private String describe(ObjectName owner) {
    String tenant = " of tenant " + tenants.nameOf(owner.getTenantId());
    if (owner.getBucket().isEmpty()) {
      return "a running upload" + tenant;
    }
    return owner.getUploadId().isEmpty()
        ? "the object " + owner.getBucket() + "/" + owner.getKey() + tenant
        : "part %d of upload %s in %s%s"
            .formatted(owner.getPart(), Bytes.hex(owner.getUploadId()), owner.getBucket(), tenant);
  }
}

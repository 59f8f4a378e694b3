package dev.hapax.ingest.checkpoint;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.ingest.cluster.Cluster;
import dev.hapax.ingest.jobs.Progress;
import dev.hapax.ingest.split.ShardCounts;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Call;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.CheckpointBox;
import dev.hapax.protocol.catalog.Checkpoint;
import dev.hapax.protocol.catalog.CheckpointFile;
import dev.hapax.protocol.catalog.CheckpointOrBuilder;
import dev.hapax.protocol.catalog.Records;
import dev.hapax.protocol.failure.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The catalog's checkpoints in the blob store, sealed by the enclave. */
public final class CheckpointStore {
  private static final Logger LOG = LoggerFactory.getLogger(CheckpointStore.class);
  private static final int NAMES_AT_ONCE = 1000;

  private final Cluster cluster;
  private final BlobStore blobs;

  public CheckpointStore(Cluster cluster) {
    this.cluster = cluster;
    blobs = cluster.blobs();
  }

  /** The shard count of the cluster that wrote the blob store's checkpoints. Needs no key. */
  public static OptionalInt shardsIn(BlobStore blobs) {
    List<Integer> counts = ShardCounts.in(blobs);
    if (!counts.isEmpty()) {
      return OptionalInt.of(counts.getLast());
    }
    for (long number : numbersIn(blobs)) {
      try {
        int shards = fileOf(blobs, number).getShards();
        if (shards >= 1 && shards <= Limits.SLOTS) {
          return OptionalInt.of(shards);
        }
      } catch (Refusal refusal) {
        requireDamage(number, refusal);
      }
    }
    return OptionalInt.empty();
  }

  /** Of every checkpoint that has its file, newest first. */
  public List<Long> numbers() {
    return numbersIn(blobs);
  }

  /**
   * The checkpoints that a restore can use, newest first: the newest, and those that it names. One
   * that it does not name was finished too late, and collection may have missed it.
   */
  public List<Checkpoint> usable() {
    List<Checkpoint> usable = new ArrayList<>();
    for (long number : numbers()) {
      if (usable.isEmpty() || usable.getFirst().getKeptList().contains(number)) {
        read(number).ifPresent(usable::add);
      }
    }
    return usable;
  }

  public boolean exists(long number) {
    return blobs.exists(BlobNames.checkpoint(number));
  }

  public boolean isWhole(long number, Progress progress) {
    Optional<Checkpoint> checkpoint = read(number);
    try {
      for (int partition = 0;
          partition < checkpoint.map(Checkpoint::getPartsCount).orElse(0);
          partition++) {
        for (int part = 0; part < checkpoint.orElseThrow().getParts(partition); part++) {
          progress.report();
          readPart(checkpoint.orElseThrow(), partition, part);
        }
      }
    } catch (Refusal refusal) {
      if (refusal.reason() != Reason.CONFLICT || exists(number)) {
        requireDamage(number, refusal);
      }
      return false;
    }
    return checkpoint.isPresent();
  }

  public Records readPart(Checkpoint checkpoint, int partition, int part) {
    try {
      ByteString box =
          blobs.read(BlobNames.checkpointPart(checkpoint.getNumber(), partition, part));
      return Format.CHECKPOINT_PART.decode(
          call(Calls.OPEN_CHECKPOINT, contextOf(checkpoint.getId(), partition, part), box),
          Records.parser());
    } catch (Refusal refusal) {
      if (refusal.isDamage() && !exists(checkpoint.getNumber())) {
        throw new Refusal(
            Reason.CONFLICT, "another job has dropped checkpoint " + checkpoint.getNumber());
      }
      throw refusal.isDamage()
          ? Refusal.damaged(
              "checkpoint " + checkpoint.getNumber() + " cannot be read: " + refusal.getMessage())
          : refusal;
    }
  }

  void writePart(CheckpointOrBuilder checkpoint, int partition, int part, Records records) {
    ByteString content = Bytes.wrap(Format.CHECKPOINT_PART.encode(records));
    put(
        BlobNames.checkpointPart(checkpoint.getNumber(), partition, part),
        call(Calls.SEAL_CHECKPOINT, contextOf(checkpoint.getId(), partition, part), content));
  }

  void write(Checkpoint checkpoint) {
    int shards = cluster.topics().shards();
    ByteString box =
        call(
            Calls.SEAL_CHECKPOINT,
            contextOf(checkpoint.getNumber(), shards),
            Bytes.wrap(Format.CHECKPOINT.encode(checkpoint)));
    put(
        BlobNames.checkpoint(checkpoint.getNumber()),
        Bytes.wrap(
            Format.CHECKPOINT_FILE.encode(
                CheckpointFile.newBuilder().setShards(shards).setBox(box).build())));
  }

  /** The files go first, so that no checkpoint is left without its parts. */
  void deleteOlderUnlessKept(Checkpoint newest, long sparedUpTo) {
    for (String folder : List.of(BlobNames.CHECKPOINTS, BlobNames.CHECKPOINT_PARTS)) {
      forEachIn(
          blobs,
          folder,
          (name, number) -> {
            if (number > sparedUpTo
                && number < newest.getNumber()
                && !newest.getKeptList().contains(number)) {
              blobs.delete(name);
            }
          });
    }
  }

  int shardsOf(Checkpoint checkpoint) {
    return fileOf(blobs, checkpoint.getNumber()).getShards();
  }

  /** Unfinished checkpoints count too. */
  long highestNumber() {
    var highest = new AtomicLong(numbers().stream().findFirst().orElse(0L));
    forEachIn(
        blobs,
        BlobNames.CHECKPOINT_PARTS,
        (_, number) -> highest.accumulateAndGet(number, Math::max));
    return highest.get();
  }

  private Optional<Checkpoint> read(long number) {
    try {
      CheckpointFile file = fileOf(blobs, number);
      return Optional.of(
          Format.CHECKPOINT.decode(
              call(Calls.OPEN_CHECKPOINT, contextOf(number, file.getShards()), file.getBox()),
              Checkpoint.parser()));
    } catch (Refusal refusal) {
      requireDamage(number, refusal);
      return Optional.empty();
    }
  }

  private void put(String name, ByteString content) {
    cluster.room().requireForUpkeep(content.size());
    blobs.put(name, List.of(content));
  }

  private ByteString call(
      Call<CheckpointBox, CheckpointBox> call, ByteString context, ByteString content) {
    return cluster
        .keys()
        .callForCheckpoint(
            call, CheckpointBox.newBuilder().setContext(context).setContent(content).build())
        .getContent();
  }

  private static ByteString contextOf(long number, int shards) {
    return Bytes.of(number).concat(Bytes.ofInt(shards));
  }

  private static ByteString contextOf(ByteString checkpointId, int partition, int part) {
    return checkpointId.concat(Bytes.ofInt(partition)).concat(Bytes.ofInt(part));
  }

  private static CheckpointFile fileOf(BlobStore blobs, long number) {
    return Format.CHECKPOINT_FILE.decode(
        blobs.read(BlobNames.checkpoint(number)), CheckpointFile.parser());
  }

  private static List<Long> numbersIn(BlobStore blobs) {
    List<Long> numbers = new ArrayList<>();
    forEachIn(blobs, BlobNames.CHECKPOINTS, (_, number) -> numbers.add(number));
    return numbers.reversed();
  }

  private static void forEachIn(BlobStore blobs, String folder, BiConsumer<String, Long> visitor) {
    for (List<BlobStore.Listed> page = blobs.list(folder, "", NAMES_AT_ONCE);
        !page.isEmpty();
        page = blobs.list(folder, page.getLast().name(), NAMES_AT_ONCE)) {
      page.forEach(blob ->
          BlobNames.checkpointNumber(blob.name())
              .ifPresent(number -> visitor.accept(blob.name(), number)));
    }
  }

  /** A later build's checkpoint is not damaged, and must not be passed over. */
  private static void requireDamage(long number, Refusal refusal) {
    if (!refusal.isDamage() || refusal.reason() == Reason.UNKNOWN_VERSION) {
      throw refusal;
    }
    LOG.warn("Checkpoint {} cannot be read: {}", number, refusal.getMessage());
  }
}

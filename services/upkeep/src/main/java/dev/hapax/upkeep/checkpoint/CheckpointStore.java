package dev.hapax.upkeep.checkpoint;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.cluster.Cluster;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Call;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.calls.Notes;
import dev.hapax.protocol.catalog.Checkpoint;
import dev.hapax.protocol.catalog.CheckpointFile;
import dev.hapax.protocol.catalog.CheckpointOrBuilder;
import dev.hapax.protocol.catalog.Records;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.upkeep.jobs.Progress;
import dev.hapax.upkeep.split.ShardCounts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The catalog's checkpoints in the blob store, encrypted by the enclave. */
public final class CheckpointStore {
  private static final Logger LOG = LoggerFactory.getLogger(CheckpointStore.class);
  private static final int NAMES_AT_ONCE = 1000;

  private final Cluster cluster;
  private final BlobStore blobs;

  public CheckpointStore(Cluster cluster) {
    this.cluster = cluster;
    blobs = cluster.blobs();
  }

  /** Returns the shard count of the cluster that wrote the checkpoints. This needs no key. */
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

  /** Returns the number of every checkpoint that has its file, newest first. */
  public List<Long> numbers() {
    return numbersIn(blobs);
  }

  /**
   * Returns the checkpoints that a restore can use: the newest, then those that it names. Any other
   * was finished too late, so a collection may have missed it.
   */
  public List<Checkpoint> usable() {
    return usableOrUnreadable().stream().filter(it -> !isUnreadable(it)).toList();
  }

  /** Also returns the bare numbers of checkpoints whose damaged files may yet be put back. */
  List<Checkpoint> usableOrUnreadable() {
    List<Checkpoint> found = new ArrayList<>();
    Checkpoint newest = null;
    for (long number : numbers()) {
      if (newest == null || newest.getKeptList().contains(number)) {
        found.add(read(number).orElse(Checkpoint.newBuilder().setNumber(number).build()));
        if (newest == null && !isUnreadable(found.getLast())) {
          newest = found.getLast();
        }
      }
    }
    return found;
  }

  static boolean isUnreadable(Checkpoint checkpoint) {
    return checkpoint.getId().isEmpty();
  }

  Optional<Checkpoint> newest() {
    return numbers().stream().flatMap(number -> read(number).stream()).findFirst();
  }

  public boolean exists(long number) {
    return blobs.exists(BlobNames.checkpoint(number));
  }

  /** Returns a test of whether a checkpoint can be read. It reads a shared base only once. */
  public LongPredicate wholenessCheck(Runnable betweenParts) {
    Map<Long, Boolean> known = new HashMap<>();
    return number ->
        read(number)
            .filter(it ->
                (!it.hasBase()
                        || known.computeIfAbsent(
                            it.getBase().getNumber(), _ -> canRead(it, it.getBase(), betweenParts)))
                    && known.computeIfAbsent(number, _ -> canRead(it, it, betweenParts)))
            .isPresent();
  }

  /** Returns a partition's records in key order, as they were at the checkpoint. */
  public Iterator<Records.Entry> records(Checkpoint checkpoint, int partition, Progress progress) {
    Iterator<Records.Entry> own = stored(checkpoint, partition, progress);
    return checkpoint.hasBase()
        ? RecordDiffs.apply(entries(checkpoint, checkpoint.getBase(), partition, progress), own)
        : own;
  }

  /** Returns what the checkpoint's own parts hold, which for a differential one is the changes. */
  public Iterator<Records.Entry> stored(Checkpoint checkpoint, int partition, Progress progress) {
    return entries(checkpoint, checkpoint, partition, progress);
  }

  /** Returns the entries of {@code source}, which is the checkpoint or its base. */
  Iterator<Records.Entry> entries(
      Checkpoint checkpoint, Checkpoint source, int partition, Progress progress) {
    return IntStream.range(0, source.getParts(partition))
        .boxed()
        .flatMap(part ->
            progress
                .step(() -> readPart(checkpoint, source, partition, part))
                .getEntriesList()
                .stream())
        .iterator();
  }

  private boolean canRead(Checkpoint checkpoint, Checkpoint source, Runnable betweenParts) {
    try {
      for (int partition = 0; partition < source.getPartsCount(); partition++) {
        for (int part = 0; part < source.getParts(partition); part++) {
          betweenParts.run();
          readPart(checkpoint, source, partition, part);
        }
      }
      return true;
    } catch (Refusal refusal) {
      if (refusal.reason() != Reason.CONFLICT || exists(checkpoint.getNumber())) {
        requireDamage(checkpoint.getNumber(), refusal);
      }
      return false;
    }
  }

  private Records readPart(Checkpoint checkpoint, Checkpoint source, int partition, int part) {
    try {
      ByteString box = blobs.read(BlobNames.checkpointPart(source.getNumber(), partition, part));
      return Format.CHECKPOINT_PART.decode(
          call(Calls.DECRYPT_NOTES, contextOf(source.getId(), partition, part), box),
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
        call(Calls.ENCRYPT_NOTES, contextOf(checkpoint.getId(), partition, part), content));
  }

  void write(Checkpoint checkpoint) {
    int shards = cluster.topics().shards();
    ByteString box =
        call(
            Calls.ENCRYPT_NOTES,
            contextOf(checkpoint.getNumber(), shards),
            Bytes.wrap(
                (checkpoint.hasBase() ? Format.DIFFERENTIAL_CHECKPOINT : Format.CHECKPOINT)
                    .encode(checkpoint)));
    put(
        BlobNames.checkpoint(checkpoint.getNumber()),
        Bytes.wrap(
            Format.CHECKPOINT_FILE.encode(
                CheckpointFile.newBuilder().setShards(shards).setBox(box).build())));
  }

  /**
   * The files go first, so that no checkpoint is left without its parts. A base keeps its parts for
   * as long as a checkpoint rests on it, and an unreadable checkpoint may rest on any older one.
   */
  void deleteOlder(Checkpoint newest, List<Checkpoint> kept, long protectedUpTo) {
    Set<Long> bases =
        Stream.concat(Stream.of(newest), kept.stream())
            .map(it -> it.getBase().getNumber())
            .collect(Collectors.toSet());
    long newestUnread =
        kept.stream()
            .filter(it -> isUnreadable(it))
            .mapToLong(Checkpoint::getNumber)
            .max()
            .orElse(0);
    LongPredicate mayBeBase = number -> bases.contains(number) || number < newestUnread;
    for (String folder :
        List.of(BlobNames.CHECKPOINTS, BlobNames.CHECKPOINT_PARTS, BlobNames.SWEEPS)) {
      forEachIn(
          blobs,
          folder,
          (name, number) -> {
            if (number > protectedUpTo
                && number < newest.getNumber()
                && !newest.getKeptList().contains(number)
                && !(folder.equals(BlobNames.CHECKPOINT_PARTS) && mayBeBase.test(number))) {
              blobs.delete(name);
            }
          });
    }
  }

  void noteDeletion(long number) {
    blobs.put(BlobNames.sweep(number), List.of());
  }

  long lastSweep() {
    return highestIn(BlobNames.SWEEPS);
  }

  int shardsOf(Checkpoint checkpoint) {
    return fileOf(blobs, checkpoint.getNumber()).getShards();
  }

  /** Unfinished checkpoints and sweeps count too. */
  long highestNumber() {
    return Stream.of(BlobNames.CHECKPOINTS, BlobNames.CHECKPOINT_PARTS, BlobNames.SWEEPS)
        .mapToLong(this::highestIn)
        .max()
        .orElseThrow();
  }

  private long highestIn(String folder) {
    var highest = new AtomicLong();
    forEachIn(blobs, folder, (_, number) -> highest.accumulateAndGet(number, Math::max));
    return highest.get();
  }

  private Optional<Checkpoint> read(long number) {
    try {
      CheckpointFile file = fileOf(blobs, number);
      ByteString content =
          call(Calls.DECRYPT_NOTES, contextOf(number, file.getShards()), file.getBox());
      Format format =
          Format.CHECKPOINT.isKindOf(content) ? Format.CHECKPOINT : Format.DIFFERENTIAL_CHECKPOINT;
      return Optional.of(format.decode(content, Checkpoint.parser()));
    } catch (Refusal refusal) {
      requireDamage(number, refusal);
      return Optional.empty();
    }
  }

  private void put(String name, ByteString content) {
    cluster.room().requireForUpkeep(content.size());
    blobs.put(name, List.of(content));
  }

  private ByteString call(Call<Notes, Notes> call, ByteString context, ByteString content) {
    Notes.Builder request = Notes.newBuilder().setCheckpoint(None.getDefaultInstance());
    request.addNotesBuilder().setContext(context).setContent(content);
    return cluster.keys().callForCheckpoint(call, request.build()).getNotes(0).getContent();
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

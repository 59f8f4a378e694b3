package dev.hapax.enclave.upload;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Prf;
import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.enclave.delta.Comparison;
import dev.hapax.enclave.delta.Lineage;
import dev.hapax.enclave.delta.Piece;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.read.Range;
import dev.hapax.enclave.recipe.Leaf;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.PrepareWindow;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.Page;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.Answer;
import dev.hapax.protocol.shard.Receipt;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A window that the enclave has cut. Only hashing, comparing and packing run without the upload's
 * lock.
 */
final class ChunkWindow extends UploadWindow {
  private final long start;
  private final long heldBytes;
  private final List<Slabs> slabs;

  /** The chunks that no earlier open window has. */
  private final List<Chunk> own = new ArrayList<>();

  private @Nullable List<CutPieces> unhashed;
  private final List<PendingExtent> extents = new ArrayList<>();
  private boolean isMerged;

  /** The shard count of the first offer, or 0 before that. */
  private int firstShards;

  private int lastShards = 1;

  private boolean isDiscarded;

  /** The number of calls that read the chunks without the upload's lock. */
  private int readers;

  /** A window is compared at most once, between its first offer and its first packing. */
  private WindowPart.@Nullable Settings comparableWith;

  private @Nullable WindowDeltas deltas;

  ChunkWindow(long start, List<CutPieces> strides, boolean last) {
    super(strides.stream().mapToLong(CutPieces::size).sum(), last);
    this.start = start;
    unhashed = strides;
    heldBytes = strides.stream().mapToLong(CutPieces::heldBytes).sum();
    slabs = strides.stream().map(CutPieces::slabs).toList();
  }

  @Override
  long heldBytes() {
    return heldBytes;
  }

  Range range() {
    return new Range(start, start + size());
  }

  /** Call this only after {@link #hash}. */
  boolean isOnePiece() {
    return extents.size() == 1;
  }

  List<Chunk> ownChunks() {
    return own;
  }

  /** Hashes the window unless that is done. A later window's offer also calls this, and waits. */
  synchronized void hash(ZoneKeys zone) {
    if (unhashed != null) {
      Prf fingerprinter = zone.fingerprinter();
      unhashed.forEach(stride -> extents.addAll(stride.hash(fingerprinter)));
      unhashed = null;
    }
  }

  /** Merges the hashed chunks with those in flight. All earlier windows must have been merged. */
  void merge(Map<Chunk.Key, Chunk> inFlight) {
    if (isMerged) {
      return;
    }
    isMerged = true;
    extents.replaceAll(extent -> {
      Chunk chunk = extent.chunk();
      if (chunk == null) {
        return extent;
      }
      Chunk first = inFlight.putIfAbsent(chunk.key(), chunk);
      if (first == null) {
        own.add(chunk);
      }
      return first == null ? extent : extent.withChunk(first);
    });
  }

  List<Window.Part> offer(WindowPart.Settings settings, int shards) {
    // A split only multiplies it. Sizes of many unrelated groupings would reveal single chunks.
    // A part for each slot reveals none, since its padding holds the longest chunk.
    Refusal.require(
        settings.mode() == Mode.GATEWAY || shards % lastShards == 0 || shards == Limits.SLOTS,
        "a window's shard count can only be multiplied");
    lastShards = shards;
    WindowPart.Attempt attempt =
        firstShards == 0
            ? WindowPart.Attempt.FIRST
            : firstShards == shards ? WindowPart.Attempt.REOPENED : WindowPart.Attempt.REGROUPED;
    // A small upload's segments have less padding, which would show its literals' size.
    boolean isComparable = firstShards == 0 && settings.skipping() != WindowPart.Skipping.NOTHING;
    comparableWith = isComparable ? settings : null;
    dropDeltas();
    if (firstShards == 0) {
      firstShards = shards;
    }
    return split(own, shards, chunks -> new WindowPart(settings, chunks, attempt));
  }

  /**
   * Returns the window's comparison, which the first call begins. {@link #endReading} must follow.
   */
  WindowDeltas beginComparing(PrepareWindow request, Lineage lineage, MemoryBudget memory) {
    WindowPart.Settings settings = comparableWith;
    if (settings != null) {
      comparableWith = null;
      Set<Chunk> unseen = missingChunks(request.getAnswersMap());
      Map<Long, Chunk> byPosition = new HashMap<>();
      List<Piece> pieces = new ArrayList<>();
      long position = start;
      for (PendingExtent extent : extents) {
        Chunk chunk = extent.chunk();
        if (chunk != null) {
          boolean isMissing = unseen.remove(chunk) && !chunk.isTarFraming();
          byPosition.put(position, chunk);
          pieces.add(
              new Piece(
                  position,
                  extent.length(),
                  extent.checksum(),
                  isMissing ? chunk.bytes() : Chunk.NO_BYTES));
        }
        position += extent.length();
      }
      deltas = new WindowDeltas(settings, lastShards, byPosition, memory);
      deltas.begin(hold ->
          new Comparison(
              lineage,
              request.getParentsList(),
              request.getParentStart(),
              range(),
              pieces,
              lastShards,
              hold));
    }
    if (deltas == null) {
      throw Refusal.invalid("a window is compared only after its first offer");
    }
    readers++;
    return deltas;
  }

  /** Returns what packs the shard's part. {@link #endReading} must follow. */
  Function<Answer, List<Segment>> beginPacking(int shard) {
    WindowPart part = part(shard);
    WindowDeltas compared = deltas;
    comparableWith = null;
    readers++;
    return answer -> {
      List<Chunk> missing = part.applyAnswer(answer);
      return part.pack(compared == null ? missing : compared.withoutDeltas(missing));
    };
  }

  void endReading() {
    readers--;
    recycleIfUnused();
  }

  private void dropDeltas() {
    if (deltas != null) {
      deltas.close();
      deltas = null;
    }
  }

  /** Ends the window. It waits for running hashing, and the slabs go after the last packing. */
  @Override
  synchronized void discard() {
    unhashed = null;
    isDiscarded = true;
    dropDeltas();
    recycleIfUnused();
  }

  private void recycleIfUnused() {
    if (isDiscarded && readers == 0) {
      own.forEach(Chunk::forgetBytes);
      slabs.forEach(Slabs::recycle);
    }
  }

  @Override
  List<Page> pages(Map<ByteString, Receipt> receipts) {
    if (deltas != null) {
      deltas.literalParts().forEach(part -> part.applyReceipts(receipts));
    }
    return Leaf.pagesOf(extents.stream().map(PendingExtent::row).toList());
  }
}

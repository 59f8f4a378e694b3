package dev.hapax.enclave.upload;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Prf;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.recipe.Extent;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.Page;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A window that the enclave has cut. Only hashing and packing run without the upload's lock. */
final class ChunkWindow extends UploadWindow {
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
  private int partsBeingPacked;

  ChunkWindow(List<CutPieces> strides, boolean last) {
    super(strides.stream().mapToLong(CutPieces::size).sum(), last);
    unhashed = strides;
    heldBytes = strides.stream().mapToLong(CutPieces::heldBytes).sum();
    slabs = strides.stream().map(CutPieces::slabs).toList();
  }

  @Override
  long heldBytes() {
    return heldBytes;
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
  void merge(Map<ByteString, Chunk> inFlight) {
    if (isMerged) {
      return;
    }
    isMerged = true;
    extents.replaceAll(extent -> {
      Chunk chunk = extent.chunk();
      if (chunk == null) {
        return extent;
      }
      Chunk first = inFlight.putIfAbsent(chunk.fingerprint(), chunk);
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
    if (firstShards == 0) {
      firstShards = shards;
    }
    return split(own, shards, chunks -> new WindowPart(settings, chunks, attempt));
  }

  /** {@link #endPacking} must follow. */
  WindowPart beginPacking(int shard) {
    WindowPart part = part(shard);
    partsBeingPacked++;
    return part;
  }

  void endPacking() {
    partsBeingPacked--;
    recycleIfUnused();
  }

  /** Ends the window. It waits for running hashing, and the slabs go after the last packing. */
  @Override
  synchronized void discard() {
    unhashed = null;
    isDiscarded = true;
    recycleIfUnused();
  }

  private void recycleIfUnused() {
    if (isDiscarded && partsBeingPacked == 0) {
      own.forEach(Chunk::forgetBytes);
      slabs.forEach(Slabs::recycle);
    }
  }

  @Override
  Page page() {
    return Page.newBuilder()
        .setExtents(Extent.toColumns(extents.stream().map(PendingExtent::extent).toList()))
        .build();
  }
}

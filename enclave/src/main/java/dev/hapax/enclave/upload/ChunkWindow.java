package dev.hapax.enclave.upload;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Prf;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.recipe.Extent;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.Page;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A window that the enclave has cut. Only {@link #hash} and a part's packing run without the
 * upload's lock.
 */
final class ChunkWindow extends UploadWindow {
  private final long heldBytes;
  private final List<Slabs> slabs;

  /** Those that no open window had before. */
  private final List<Chunk> own = new ArrayList<>();

  private @Nullable List<Cuts> unhashed;
  private final List<Stretch> stretches = new ArrayList<>();
  private boolean isMerged;

  /** Of its first offer; 0 before that. */
  private int firstShards;

  private int lastShards = 1;

  private boolean isDiscarded;
  private int partsBeingPacked;

  ChunkWindow(List<Cuts> steps, boolean last) {
    super(steps.stream().mapToLong(Cuts::size).sum(), last);
    unhashed = steps;
    heldBytes = steps.stream().mapToLong(Cuts::heldBytes).sum();
    slabs = steps.stream().map(Cuts::slabs).toList();
  }

  @Override
  long heldBytes() {
    return heldBytes;
  }

  /** Once hashed. */
  boolean isOnePiece() {
    return stretches.size() == 1;
  }

  List<Chunk> ownChunks() {
    return own;
  }

  /** Once; a second caller waits for the first. */
  synchronized void hash(ZoneKeys zone) {
    if (unhashed != null) {
      Prf fingerprinter = zone.fingerprinter();
      unhashed.forEach(step -> stretches.addAll(step.hash(fingerprinter)));
      unhashed = null;
    }
  }

  /** Once hashed, and after all earlier windows: shares what is in flight, and adds the rest. */
  void merge(Map<ByteString, Chunk> inFlight) {
    if (isMerged) {
      return;
    }
    isMerged = true;
    stretches.replaceAll(stretch -> {
      Chunk chunk = stretch.chunk();
      if (chunk == null) {
        return stretch;
      }
      Chunk first = inFlight.putIfAbsent(chunk.fingerprint(), chunk);
      if (first == null) {
        own.add(chunk);
      }
      return first == null ? stretch : stretch.in(first);
    });
  }

  List<Window.Part> offer(WindowPart.Terms terms, int shards) {
    // As splits do. The sizes of many unrelated groupings could be solved for single chunks.
    Refusal.require(
        terms.mode() == Mode.GATEWAY || shards % lastShards == 0,
        "a window's shard count can only be multiplied");
    lastShards = shards;
    WindowPart.Attempt attempt =
        firstShards == 0
            ? WindowPart.Attempt.FIRST
            : firstShards == shards ? WindowPart.Attempt.REOPENED : WindowPart.Attempt.REGROUPED;
    if (firstShards == 0) {
      firstShards = shards;
    }
    return split(own, shards, chunks -> new WindowPart(terms, chunks, attempt));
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

  /** No packing can begin now. It waits for a hashing; the slabs go after the last packing. */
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
        .setExtents(Extent.toColumns(stretches.stream().map(Stretch::extent).toList()))
        .build();
  }
}

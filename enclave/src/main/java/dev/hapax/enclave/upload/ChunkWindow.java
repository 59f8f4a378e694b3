package dev.hapax.enclave.upload;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.recipe.Extent;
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
  private final Slabs slabs;
  private final boolean offered;

  /** Those that no open window had before. */
  private final List<Chunk> own = new ArrayList<>();

  private @Nullable Cuts unhashed;
  private List<Stretch> stretches = List.of();
  private boolean isMerged;

  /** Of its first offer; 0 before that. */
  private int firstShards;

  private boolean isDiscarded;
  private int partsBeingPacked;

  ChunkWindow(Cuts cuts, boolean offered, boolean last) {
    super(cuts.size(), last);
    unhashed = cuts;
    heldBytes = cuts.heldBytes();
    slabs = cuts.slabs();
    this.offered = offered;
  }

  @Override
  long heldBytes() {
    return heldBytes;
  }

  List<Chunk> ownChunks() {
    return own;
  }

  /** Once; a second caller waits for the first. */
  synchronized void hash(ZoneKeys zone) {
    if (unhashed != null) {
      stretches = unhashed.hash(zone.fingerprinter());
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

  List<Window.Part> offer(ZoneKeys zone, int shards, Mode mode) {
    WindowPart.Attempt attempt =
        firstShards == 0
            ? WindowPart.Attempt.FIRST
            : firstShards == shards ? WindowPart.Attempt.REOPENED : WindowPart.Attempt.REGROUPED;
    if (firstShards == 0) {
      firstShards = shards;
    }
    return split(own, shards, chunks -> new WindowPart(zone, chunks, offered, mode, attempt));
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
      slabs.recycle();
    }
  }

  @Override
  Page page() {
    return Page.newBuilder()
        .setExtents(Extent.toColumns(stretches.stream().map(Stretch::extent).toList()))
        .build();
  }
}

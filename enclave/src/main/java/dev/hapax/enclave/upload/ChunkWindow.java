package dev.hapax.enclave.upload;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.recipe.Extent;
import dev.hapax.enclave.segment.Address;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.recipe.Page;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.Receipt;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of an upload that is offered together and becomes one leaf page. Only {@link #hash} and
 * a part's packing run without the upload's lock.
 */
final class ChunkWindow {
  private final long size;
  private final long heldBytes;
  private final Slabs slabs;
  private final boolean offered;
  private final boolean last;

  /** Those that no open window had before. */
  private final List<Chunk> own = new ArrayList<>();

  private final Map<Integer, WindowPart> parts = new TreeMap<>();
  private @Nullable Cuts unhashed;
  private List<Stretch> stretches = List.of();
  private boolean isMerged;

  /** Of its first offer; 0 before that. */
  private int firstShards;

  private boolean isDiscarded;
  private int partsBeingPacked;
  private @Nullable Segment leaf;

  ChunkWindow(Cuts cuts, boolean offered, boolean last) {
    unhashed = cuts;
    size = cuts.size();
    heldBytes = cuts.heldBytes();
    slabs = cuts.slabs();
    this.offered = offered;
    this.last = last;
  }

  long heldBytes() {
    return heldBytes;
  }

  long size() {
    return size;
  }

  List<Chunk> ownChunks() {
    return own;
  }

  boolean isLast() {
    return last;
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

  void keepLeaf(Segment sealed) {
    leaf = sealed;
  }

  Segment leaf() {
    if (leaf == null) {
      throw Refusal.invalid("the window has no page of its own");
    }
    return leaf;
  }

  /** Makes the parts, or makes them anew. */
  List<Window.Part> split(ZoneKeys zone, int shards, boolean sealed) {
    leaf = null;
    WindowPart.Attempt attempt =
        firstShards == 0
            ? WindowPart.Attempt.FIRST
            : firstShards == shards ? WindowPart.Attempt.REOPENED : WindowPart.Attempt.REGROUPED;
    if (firstShards == 0) {
      firstShards = shards;
    }
    parts.clear();
    own.stream()
        .collect(
            Collectors.groupingBy(
                chunk -> Limits.shardOf(Address.slotOf(chunk.fingerprint()), shards)))
        .forEach((shard, chunks) ->
            parts.put(shard, new WindowPart(zone, chunks, offered, sealed, attempt)));
    return parts.entrySet().stream().map(part -> part.getValue().describe(part.getKey())).toList();
  }

  /** {@link #endPacking} must follow. */
  WindowPart beginPacking(int shard) {
    WindowPart part = parts.get(shard);
    if (part == null) {
      throw Refusal.invalid("the window has no chunks for that shard");
    }
    partsBeingPacked++;
    return part;
  }

  void endPacking() {
    partsBeingPacked--;
    recycleIfUnused();
  }

  /**
   * Once the upload has forgotten the window, so that no packing can begin. It waits for a hashing;
   * the slabs go after the last packing.
   */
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

  /** It may share chunks with an earlier window, which must have had its receipts. */
  Page toPage(List<Receipt> receipts) {
    Refusal.require(firstShards != 0, "the window has not been offered");
    Map<ByteString, Receipt> bySegment = new HashMap<>();
    receipts.forEach(receipt -> bySegment.put(receipt.getSegmentId(), receipt));
    parts.values().forEach(part -> part.settle(bySegment));
    return Page.newBuilder()
        .setExtents(Extent.toColumns(stretches.stream().map(Stretch::extent).toList()))
        .build();
  }
}

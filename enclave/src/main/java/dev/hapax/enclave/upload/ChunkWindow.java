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

/** A stretch of an upload that is offered together and becomes one leaf page. */
final class ChunkWindow {
  private final List<Chunk> inStreamOrder = new ArrayList<>();

  /** Those that no open window had before. */
  private final List<Chunk> own = new ArrayList<>();

  private final Map<Integer, WindowPart> parts = new TreeMap<>();
  private long size;
  private long heldBytes;
  private boolean offered;
  private boolean last;
  private @Nullable Segment leaf;

  void add(Chunk chunk, boolean first) {
    inStreamOrder.add(chunk);
    size += chunk.length();
    if (first) {
      own.add(chunk);
    }
  }

  void hold(long bytes) {
    heldBytes += bytes;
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

  void close(boolean isOffered, boolean isLast) {
    offered = isOffered;
    last = isLast;
  }

  boolean isLast() {
    return last;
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
    boolean reopened = !parts.isEmpty();
    own.stream()
        .collect(
            Collectors.groupingBy(
                chunk -> Limits.shardOf(Address.slotOf(chunk.fingerprint()), shards)))
        .forEach((shard, chunks) ->
            parts.put(shard, new WindowPart(zone, chunks, offered, sealed, reopened)));
    return parts.entrySet().stream().map(part -> part.getValue().describe(part.getKey())).toList();
  }

  WindowPart part(int shard) {
    WindowPart part = parts.get(shard);
    if (part == null) {
      throw Refusal.invalid("the window has no chunks for that shard");
    }
    return part;
  }

  /** It may share chunks with an earlier window, which must have had its receipts. */
  Page toPage(List<Receipt> receipts) {
    Map<ByteString, Receipt> bySegment = new HashMap<>();
    receipts.forEach(receipt -> bySegment.put(receipt.getSegmentId(), receipt));
    parts.values().forEach(part -> part.settle(bySegment));
    return Page.newBuilder()
        .setExtents(Extent.toColumns(inStreamOrder.stream().map(Chunk::extent).toList()))
        .build();
  }
}

package dev.hapax.enclave.upload;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.segment.Address;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.recipe.Page;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.Receipt;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A range of an upload that is offered together and becomes one leaf page. */
abstract class UploadWindow {
  private final long size;
  private final boolean last;
  private final Map<Integer, WindowPart> parts = new TreeMap<>();
  private boolean isOffered;
  private @Nullable Segment leaf;

  UploadWindow(long size, boolean last) {
    this.size = size;
    this.last = last;
  }

  abstract long heldBytes();

  /** Returns the leaf page. Every chunk must have its address. */
  abstract Page page();

  /** Frees the window, once the upload has dropped it. */
  abstract void discard();

  final long size() {
    return size;
  }

  final boolean isLast() {
    return last;
  }

  /** Makes a part for each shard, or makes them anew. */
  final List<Window.Part> split(
      List<Chunk> chunks, int shards, Function<List<Chunk>, WindowPart> partOf) {
    leaf = null;
    isOffered = true;
    parts.clear();
    chunks.stream()
        .collect(
            Collectors.groupingBy(
                chunk -> Limits.shardOf(Address.slotOf(chunk.fingerprint()), shards)))
        .forEach((shard, own) -> parts.put(shard, partOf.apply(own)));
    return parts.entrySet().stream().map(part -> part.getValue().describe(part.getKey())).toList();
  }

  /** Returns the parts by shard. */
  final Map<Integer, WindowPart> parts() {
    Refusal.require(isOffered, "the window has not been offered");
    return parts;
  }

  final WindowPart part(int shard) {
    WindowPart part = parts.get(shard);
    if (part == null) {
      throw Refusal.invalid("the window has no chunks for that shard");
    }
    return part;
  }

  /** Makes the page. Earlier windows that share its chunks must have had their receipts. */
  final Page toPage(List<Receipt> receipts) {
    Map<ByteString, Receipt> bySegment = new HashMap<>();
    receipts.forEach(receipt -> bySegment.put(receipt.getSegmentId(), receipt));
    parts().values().forEach(part -> part.applyReceipts(bySegment));
    return page();
  }

  final void keepLeaf(Segment encrypted) {
    leaf = encrypted;
  }

  final Segment leaf() {
    if (leaf == null) {
      throw Refusal.invalid("the window has no page of its own");
    }
    return leaf;
  }
}

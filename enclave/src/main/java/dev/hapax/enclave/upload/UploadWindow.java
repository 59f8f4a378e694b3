package dev.hapax.enclave.upload;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.segment.Address;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.recipe.Child;
import dev.hapax.protocol.recipe.Page;
import dev.hapax.protocol.shard.Answer;
import dev.hapax.protocol.shard.Receipt;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A range of an upload that is offered together and becomes a leaf page, or a few. */
abstract class UploadWindow {
  private final long size;
  private final boolean last;
  private final Map<Integer, WindowPart> parts = new TreeMap<>();
  private boolean isOffered;
  private List<Child> leaves = List.of();

  UploadWindow(long size, boolean last) {
    this.size = size;
    this.last = last;
  }

  abstract long heldBytes();

  /** Returns the leaf pages. The chunks of the parts have their addresses by now. */
  abstract List<Page> pages(Map<ByteString, Receipt> receipts);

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
    leaves = List.of();
    isOffered = true;
    parts.clear();
    byShard(chunks, shards).forEach((shard, own) -> parts.put(shard, partOf.apply(own)));
    return parts.entrySet().stream().map(part -> part.getValue().describe(part.getKey())).toList();
  }

  static Map<Integer, List<Chunk>> byShard(List<Chunk> chunks, int shards) {
    return chunks.stream()
        .collect(
            Collectors.groupingBy(
                chunk -> Limits.shardOf(Address.slotOf(chunk.fingerprint()), shards)));
  }

  /** Returns the parts by shard. */
  final Map<Integer, WindowPart> parts() {
    Refusal.require(isOffered, "the window has not been offered");
    return parts;
  }

  /** Gives the chunks that may be skipped their addresses, and returns the others. */
  final Set<Chunk> missingChunks(Map<Integer, Answer> answers) {
    Set<Chunk> missing = new HashSet<>();
    parts()
        .forEach((shard, part) ->
            missing.addAll(
                part.applyAnswer(answers.getOrDefault(shard, Answer.getDefaultInstance()))));
    return missing;
  }

  final WindowPart part(int shard) {
    WindowPart part = parts.get(shard);
    if (part == null) {
      throw Refusal.invalid("the window has no chunks for that shard");
    }
    return part;
  }

  /** Makes the pages. Earlier windows that share its chunks must have had their receipts. */
  final List<Page> toPages(List<Receipt> receipts) {
    Map<ByteString, Receipt> bySegment = new HashMap<>();
    receipts.forEach(receipt -> bySegment.put(receipt.getSegmentId(), receipt));
    parts().values().forEach(part -> part.applyReceipts(bySegment));
    return pages(bySegment);
  }

  final void keepLeaves(List<Child> encrypted) {
    leaves = encrypted;
  }

  final List<Child> leaves() {
    Refusal.require(!leaves.isEmpty(), "the window has no page of its own");
    return leaves;
  }
}

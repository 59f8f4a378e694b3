package dev.hapax.enclave.upload;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.recipe.Extent;
import dev.hapax.enclave.segment.Padding;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.Page;
import dev.hapax.protocol.recipe.Strip;
import dev.hapax.protocol.recipe.Strips;
import dev.hapax.protocol.shard.Answer;
import dev.hapax.protocol.shard.Receipt;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A window of a client-encrypted upload. It has ids at first, and later the missing bytes. */
final class ClaimedWindow extends UploadWindow {
  /** These estimate the memory of a claimed chunk and of a strip, besides their bytes. */
  private static final int CHUNK_OVERHEAD_BYTES = 800;

  private static final int STRIP_OVERHEAD_BYTES = 200;

  private final List<ClaimedChunk> chunks;
  private final List<Strip> strips;
  private final boolean proven;
  private final Deque<ClaimedChunk> wanted = new ArrayDeque<>();

  /** This is null until the client has been asked about the latest offer. */
  private @Nullable Set<Chunk> toWrite;

  private long heldBytes;

  ClaimedWindow(List<ClaimedChunk> chunks, List<Strip> strips, boolean proven, boolean last) {
    super(strips.stream().mapToLong(Strip::getLength).sum(), last);
    this.chunks = chunks;
    this.strips = strips;
    this.proven = proven;
    heldBytes =
        (long) CHUNK_OVERHEAD_BYTES * chunks.size()
            + strips.stream()
                .mapToLong(it -> STRIP_OVERHEAD_BYTES + 2L * it.getSerializedSize())
                .sum();
  }

  @Override
  long heldBytes() {
    return heldBytes;
  }

  List<Window.Part> offer(ZoneKeys zone, long sender, int shards) {
    Refusal.require(wanted.isEmpty(), "the client has not sent the window's chunks yet");
    toWrite = null;
    WindowPart.Skipping skipping =
        zone.privacy().getAlwaysWrite()
            ? WindowPart.Skipping.NOTHING
            : proven ? WindowPart.Skipping.KNOWN : WindowPart.Skipping.OWN;
    var settings =
        new WindowPart.Settings(zone, Mode.CLIENT_ENCRYPTED, sender, skipping, Padding.USUAL);
    return split(
        contents(), shards, own -> new WindowPart(settings, own, WindowPart.Attempt.FIRST));
  }

  /**
   * Returns the places of the chunks that the client must send. Without a proof, a chunk that only
   * another sender has stored is asked for and written like a new one.
   */
  BitSet ask(Map<Integer, Answer> answers, MemoryBudget memory) {
    Refusal.require(toWrite == null, "the client has been asked already");
    Set<Chunk> unknown = missingChunks(answers);
    var places = new BitSet();
    for (int i = 0; i < chunks.size(); i++) {
      Chunk content = chunks.get(i).content();
      places.set(i, unknown.contains(content) && !content.hasBytes());
    }
    int bytes = bytesAt(places);
    memory.take(bytes);
    heldBytes += bytes;
    places.stream().mapToObj(chunks::get).forEach(wanted::add);
    toWrite = unknown;
    return places;
  }

  int bytesAt(BitSet places) {
    return places.stream().map(i -> chunks.get(i).content().length()).sum();
  }

  /** Returns whether the window now has all the chunks that were asked for. */
  boolean supply(List<ByteString> supplied) {
    Refusal.require(
        !supplied.isEmpty() && supplied.size() <= wanted.size(),
        "the client has sent chunks that were not asked for");
    for (ByteString bytes : supplied) {
      wanted.element().supply(bytes);
      wanted.remove();
    }
    return wanted.isEmpty();
  }

  /** Nothing is written, and no page made, before the client has sent all that it was asked for. */
  Set<Chunk> toWrite() {
    if (toWrite == null || !wanted.isEmpty()) {
      throw Refusal.invalid("the client has not sent the window's chunks yet");
    }
    return toWrite;
  }

  /** Extents have no checksum here: the client authenticates each chunk that it reads. */
  @Override
  List<Page> pages(Map<ByteString, Receipt> receipts) {
    var _ = toWrite();
    List<Extent> extents =
        contents().stream().map(it -> new Extent(it.address(), 0, it.length(), 0)).toList();
    return List.of(
        Page.newBuilder()
            .setStrips(
                Strips.newBuilder().setChunks(Extent.toColumns(extents)).addAllStrips(strips))
            .build());
  }

  @Override
  void discard() {
    wanted.clear();
  }

  private List<Chunk> contents() {
    return chunks.stream().map(ClaimedChunk::content).toList();
  }
}

package dev.hapax.enclave.upload;

import com.google.protobuf.ByteString;
import dev.hapax.chunking.Cutter;
import dev.hapax.chunking.FastCdc;
import dev.hapax.crypto.Prf;
import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.enclave.keys.TenantKeys;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.recipe.RecipeCodec;
import dev.hapax.enclave.recipe.TreeBuilder;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Fed;
import dev.hapax.protocol.calls.Feed;
import dev.hapax.protocol.calls.Finished;
import dev.hapax.protocol.calls.Pack;
import dev.hapax.protocol.calls.Packed;
import dev.hapax.protocol.calls.PageToStore;
import dev.hapax.protocol.calls.Released;
import dev.hapax.protocol.calls.SealWindow;
import dev.hapax.protocol.calls.SealedWindow;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.Header;
import dev.hapax.protocol.recipe.Page;
import dev.hapax.protocol.recipe.Segment;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One object on its way in: cuts it into windows of chunks, and builds its recipe. */
final class Upload {
  private final Header.Builder header;
  private final ZoneKeys zone;
  private final int shards;
  private final MemoryBudget memory;
  private final Cutter cutter;
  private final Prf fingerprinter;
  private final RecipeCodec recipes;
  private final TreeBuilder tree;

  /** The chunks of the windows not yet released. A shard may not know these yet. */
  private final Map<ByteString, Chunk> inFlight = new HashMap<>();

  private final TreeMap<Long, ChunkWindow> closed = new TreeMap<>();
  private ChunkWindow filling = new ChunkWindow();
  private long nextWindow;
  private long size;
  private boolean fedAll;
  private boolean over;

  // Kept from the tree until the end, because it may turn out to be the root.
  private @Nullable Page lastLeaf;

  Upload(Header named, int shards, TenantKeys tenant, MemoryBudget memory) {
    header = named.toBuilder();
    zone = tenant.zone();
    this.shards = shards;
    this.memory = memory;
    cutter = new Cutter(zone.chunker());
    fingerprinter = zone.fingerprinter();
    recipes = new RecipeCodec(tenant, named.getName().getMode());
    tree = new TreeBuilder(recipes);
  }

  synchronized Fed feed(Feed request) {
    ByteString data = request.getData();
    Refusal.require(!fedAll && !over, "the upload has had its last block");
    Refusal.require(data.size() <= Limits.MAX_FEED_BYTES, "a block is at most 1 MiB");
    Refusal.require(closed.size() < Limits.MAX_OPEN_WINDOWS, "too many windows are open");
    if (size + data.size() > Limits.MAX_OBJECT_BYTES) {
      throw new Refusal(Reason.TOO_LARGE, "an object is at most 64 TiB");
    }
    long mostHeld = (long) data.size() + FastCdc.MAX_BYTES;
    memory.take(mostHeld);
    size += data.size();
    fedAll = request.getLast();
    boolean tiny = fedAll && size <= Limits.TINY_BYTES;
    if (tiny) {
      lastLeaf = Page.newBuilder().setLiteral(ByteString.EMPTY).build();
    }
    int held =
        cutter.feed(data.asReadOnlyByteBuffer(), fedAll, tiny ? this::inline : this::addChunk);
    filling.hold(held);
    memory.giveBack(mostHeld - held);

    // What may yet turn out to be a small upload is never offered.
    boolean small = size <= Limits.SMALL_BYTES;
    boolean due = fedAll || filling.size() >= Limits.WINDOW_BYTES || (request.getFlush() && !small);
    if (!due || filling.size() == 0) {
      return Fed.newBuilder().setSize(size).build();
    }
    filling.close(!small && !zone.privacy().getAlwaysWrite(), fedAll);
    Window window = offer(nextWindow, filling);
    closed.put(nextWindow++, filling);
    filling = new ChunkWindow();
    return Fed.newBuilder().setSize(size).setWindow(window).build();
  }

  /** Compresses outside the upload's lock, so that parts pack side by side while more is fed. */
  Packed pack(Pack request) {
    WindowPart part = window(request.getWindow()).part(request.getShard());
    return Packed.newBuilder().addAllSegments(part.pack(request.getAnswer())).build();
  }

  /**
   * May be called again: after a reopening of this window, or of one that it shares chunks with.
   */
  synchronized SealedWindow seal(SealWindow request) {
    ChunkWindow window = window(request.getWindow());
    Page page = window.toPage(request.getReceiptsList());
    if (window.isLast()) {
      lastLeaf = page;
      return SealedWindow.getDefaultInstance();
    }
    Segment leaf = recipes.sealPage(page);
    window.keepLeaf(leaf);
    return SealedWindow.newBuilder().setLeaf(TreeBuilder.toStore(leaf)).build();
  }

  /** Its addresses may have been collected, so it starts again from its offers. */
  synchronized Window reopen(long number) {
    ChunkWindow window = window(number);
    if (window.isLast()) {
      lastLeaf = null;
    }
    return offer(number, window);
  }

  synchronized Released release(long number) {
    ChunkWindow window = window(number);
    Refusal.require(closed.firstKey() == number, "windows are released in order");
    List<PageToStore> parents = tree.add(window.leaf(), window.size());
    closed.remove(number);
    for (Chunk chunk : window.ownChunks()) {
      inFlight.remove(chunk.fingerprint());
      chunk.forgetBytes();
    }
    memory.giveBack(window.heldBytes());
    return Released.newBuilder().addAllPages(parents).addAllTops(tree.tops()).build();
  }

  /** Keeps the last window's bytes, so that it can be reopened and the upload finished again. */
  synchronized Finished finish(long modifiedMillis) {
    boolean ready =
        closed.values().stream().allMatch(window -> window.isLast() && lastLeaf != null);
    Refusal.require(fedAll && ready && !over, "the upload is not ready to finish");
    TreeBuilder.Tree whole =
        tree.finish(lastLeaf, closed.values().stream().mapToLong(ChunkWindow::size).sum());
    return Finished.newBuilder()
        .setRecipe(
            recipes.sealRecipe(
                header.setSize(size).setModifiedMillis(modifiedMillis), whole.root()))
        .addAllPages(whole.pages())
        .build();
  }

  synchronized void close() {
    if (!over) {
      over = true;
      memory.giveBack(filling.heldBytes());
      closed.values().forEach(window -> memory.giveBack(window.heldBytes()));
      // The handle may stay open, and must not hold what the budget no longer counts.
      closed.clear();
      inFlight.clear();
      filling = new ChunkWindow();
    }
  }

  private Window offer(long number, ChunkWindow window) {
    return Window.newBuilder()
        .setNumber(number)
        .addAllParts(window.split(zone, shards, header.getName().getMode() == Mode.SEALED))
        .setLast(window.isLast())
        .build();
  }

  private void addChunk(byte[] buffer, int offset, int length) {
    ByteString fingerprint = fingerprinter.of(buffer, offset, length);
    Chunk chunk = inFlight.get(fingerprint);
    boolean first = chunk == null;
    if (chunk == null) {
      chunk = new Chunk(fingerprint, ByteBuffer.wrap(buffer, offset, length));
      inFlight.put(fingerprint, chunk);
    }
    filling.add(chunk, first);
  }

  /** A tiny object is no larger than the smallest chunk, so it arrives here whole. */
  private void inline(byte[] buffer, int offset, int length) {
    lastLeaf = Page.newBuilder().setLiteral(ByteString.copyFrom(buffer, offset, length)).build();
  }

  private synchronized ChunkWindow window(long number) {
    ChunkWindow window = closed.get(number);
    if (window == null) {
      throw Refusal.invalid("the upload has no such open window");
    }
    return window;
  }
}

package dev.hapax.enclave.upload;

import com.google.protobuf.ByteString;
import dev.hapax.chunking.Cutter;
import dev.hapax.chunking.FastCdc;
import dev.hapax.crypto.CipherWarmUp;
import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.enclave.keys.TenantKeys;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.recipe.RecipeCodec;
import dev.hapax.enclave.recipe.TreeBuilder;
import dev.hapax.protocol.Bytes;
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
  /** Keeps a page near 200 KiB at most, however small the members of a tar are. */
  private static final int WINDOW_PIECES = 12 * 1024;

  /** The cutter's buffer and the framing's, which an upload of one block hardly needs. */
  private static final int BUFFER_BYTES = 2 * Cutter.MAX_UNCUT_BYTES + FastCdc.MAX_BYTES;

  private final Header.Builder header;
  private final ZoneKeys zone;
  private final int shards;
  private final MemoryBudget memory;
  private final Slabs.Pool pool;

  private final RecipeCodec recipes;
  private final TreeBuilder tree;

  /** The chunks of the windows not yet released. A shard may not know these yet. */
  private final Map<ByteString, Chunk> inFlight = new HashMap<>();

  private final TreeMap<Long, ChunkWindow> closed = new TreeMap<>();
  private Cutter cutter;
  private Cuts filling;

  /** All that was fed, while the object may yet live in its catalog record. */
  private ByteString tiny = ByteString.EMPTY;

  private long nextWindow;
  private long windowStart;
  private long size;
  private int bufferBytes;
  private boolean fedAll;
  private boolean over;

  // Kept from the tree until the end, because it may turn out to be the root.
  private @Nullable Page lastLeaf;

  Upload(Header named, int shards, TenantKeys tenant, MemoryBudget memory, Slabs.Pool pool) {
    header = named.toBuilder();
    zone = tenant.zone();
    this.shards = shards;
    this.memory = memory;
    this.pool = pool;
    filling = newCuts();
    cutter = newCutter();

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
    // Waste in slabs and the notes on tiny pieces can add to the bytes themselves.
    long mostHeld = 2L * (data.size() + Cutter.MAX_UNCUT_BYTES + Slabs.SLAB_BYTES);
    int buffers = request.getLast() ? 0 : BUFFER_BYTES - bufferBytes;
    memory.take(mostHeld + buffers);
    bufferBytes += buffers;
    Cuts cuts = filling;
    long before = cuts.heldBytes();
    cut(data, request.getLast());
    Fed.Builder fed = Fed.newBuilder().setSize(size);
    // What may yet turn out to be a small upload is never offered.
    boolean small = size <= Limits.SMALL_BYTES;
    boolean full =
        cuts.size() >= Limits.windowBytesFrom(windowStart) || cuts.count() >= WINDOW_PIECES;
    if ((fedAll || full || (request.getFlush() && !small)) && cuts.size() > 0) {
      cuts.close();
      boolean offered = !small && !zone.privacy().getAlwaysWrite();
      closed.put(nextWindow, new ChunkWindow(cuts, offered, fedAll));
      fed.getWindowBuilder().setNumber(nextWindow++).setLast(fedAll);
      windowStart += cuts.size();
      filling = newCuts();
    }
    memory.giveBack(mostHeld - (cuts.heldBytes() - before));
    return fed.build();
  }

  /**
   * Hashes outside the upload's lock, so that windows do so side by side while more is fed. A
   * window whose addresses may have been collected is offered again.
   */
  Window offer(long number, int shardsNow) {
    Refusal.require(shardsNow >= 0 && shardsNow <= Limits.SLOTS, "there are 1 to 256 shards");
    List<ChunkWindow> upToIt = windowsUpTo(number);
    CipherWarmUp.beforeTransferOf(upToIt.getLast().size());
    // Its own first: the earlier ones are most likely being hashed by their own calls.
    upToIt.reversed().forEach(window -> window.hash(zone));
    synchronized (this) {
      ChunkWindow window = window(number);
      upToIt.forEach(it -> it.merge(inFlight));
      if (window.isLast()) {
        lastLeaf = null;
      }
      return Window.newBuilder()
          .setNumber(number)
          .addAllParts(
              window.split(
                  zone, Math.max(shards, shardsNow), header.getName().getMode() == Mode.SEALED))
          .setLast(window.isLast())
          .build();
    }
  }

  /** Compresses outside the upload's lock, so that parts pack side by side while more is fed. */
  Packed pack(Pack request) {
    ChunkWindow window;
    WindowPart part;
    synchronized (this) {
      window = window(request.getWindow());
      part = window.beginPacking(request.getShard());
    }
    try {
      return Packed.newBuilder().addAllSegments(part.pack(request.getAnswer())).build();
    } finally {
      synchronized (this) {
        window.endPacking();
      }
    }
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

  synchronized Released release(long number) {
    ChunkWindow window = window(number);
    Refusal.require(closed.firstKey() == number, "windows are released in order");
    List<PageToStore> parents = tree.add(window.leaf(), window.size());
    closed.remove(number);
    window.ownChunks().forEach(chunk -> inFlight.remove(chunk.fingerprint()));
    window.discard();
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
      memory.giveBack(filling.heldBytes() + bufferBytes);
      closed.values().forEach(window -> memory.giveBack(window.heldBytes()));
      // The handle may stay open, and must not hold what the budget no longer counts.
      closed.values().forEach(ChunkWindow::discard);
      closed.clear();
      inFlight.clear();
      cutter = newCutter();
      filling = newCuts();
    }
  }

  private void cut(ByteString data, boolean last) {
    size += data.size();
    fedAll = last;
    tiny = size <= Limits.TINY_BYTES ? tiny.concat(Bytes.detach(data)) : ByteString.EMPTY;
    if (last && size <= Limits.TINY_BYTES) {
      lastLeaf = Page.newBuilder().setLiteral(tiny).build();
    } else {
      ByteBuffer block = Bytes.viewOf(data);
      int at = block.arrayOffset() + block.position();
      cutter.feed(block.array(), at, block.remaining(), last, filling);
    }
  }

  private Cutter newCutter() {
    return new Cutter(zone.chunker(), zone.storage().getTarAware());
  }

  private Cuts newCuts() {
    return new Cuts(zone.chunker(), new Slabs(pool));
  }

  private synchronized List<ChunkWindow> windowsUpTo(long number) {
    var _ = window(number);
    return List.copyOf(closed.headMap(number, true).values());
  }

  private synchronized ChunkWindow window(long number) {
    ChunkWindow window = closed.get(number);
    if (window == null) {
      throw Refusal.invalid("the upload has no such open window");
    }
    return window;
  }
}

package dev.hapax.enclave.upload;

import com.google.protobuf.ByteString;
import dev.hapax.chunking.Cutter;
import dev.hapax.chunking.FastCdc;
import dev.hapax.crypto.CipherWarmUp;
import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.enclave.delta.Lineage;
import dev.hapax.enclave.privacy.Senders;
import dev.hapax.enclave.segment.Padding;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.PrivacySettings;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Feed;
import dev.hapax.protocol.calls.FeedResult;
import dev.hapax.protocol.calls.Pack;
import dev.hapax.protocol.calls.PackResult;
import dev.hapax.protocol.calls.PrepareWindow;
import dev.hapax.protocol.calls.PrepareWindowResult;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.Page;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.sealed.ClientMessage.Hint;
import dev.hapax.protocol.shard.Answer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An upload that comes as plain bytes, which the enclave cuts into windows of chunks. */
sealed class StreamedUpload extends Upload<ChunkWindow> permits BlockUpload, Destaging {
  /** This keeps a page near 200 KiB at most, however small the members of a tar are. */
  private static final int WINDOW_PIECES = 12 * 1024;

  /** The buffers of the cutter and the framing. An upload of one block is not charged for them. */
  private static final int BUFFER_BYTES = 2 * Cutter.MAX_UNCUT_BYTES + FastCdc.MAX_BYTES;

  /** This estimates the memory of a hint. */
  private static final int HINT_BYTES = 56;

  private final Slabs.Pool pool;
  private final boolean mayStage;

  /** The chunks of the windows not yet released. A shard may not know these yet. */
  private final Map<Chunk.Key, Chunk> inFlight = new HashMap<>();

  /** The pieces that the next flush makes a window of. */
  private final List<CutPieces> strides = new ArrayList<>();

  private Cutter cutter;
  private CutPieces filling;

  /** All bytes so far, while the object is small enough to lie in its catalog record. */
  private ByteString tiny = ByteString.EMPTY;

  private @Nullable Lineage lineage;
  private int hintBytes;
  private long windowStart;
  private int bufferBytes;

  StreamedUpload(Start start, MemoryBudget memory, Slabs.Pool pool, boolean mayStage) {
    super(start, memory);
    this.mayStage = mayStage;
    this.pool = pool;

    filling = newPieces();
    cutter = newCutter();
  }

  synchronized FeedResult feed(Feed request) {
    ByteString data = request.getData();
    boolean last = request.getLast();
    requireRoomFor(data.size());
    Refusal.require(data.size() <= Limits.MAX_FEED_BYTES, "a block is at most 1 MiB");
    // Unused slab space and the overhead of tiny pieces can add to the bytes themselves.
    long mostHeld = 2L * (data.size() + Cutter.MAX_UNCUT_BYTES + Slabs.SLAB_BYTES);
    boolean stages = mayStage && last && size() == 0 && data.size() <= Limits.SMALL_BYTES;
    int buffers = stages ? data.size() : last ? 0 : BUFFER_BYTES - bufferBytes;
    memory.take(mostHeld + buffers);
    bufferBytes += buffers;
    CutPieces pieces = filling;
    long before = pieces.heldBytes();
    grow(data.size(), last);
    if (stages) {
      endWith(Page.newBuilder().setLiteral(Bytes.detach(data)).build());
    } else {
      cut(data, last, pieces);
    }

    FeedResult.Builder fed = FeedResult.newBuilder().setSize(size());
    boolean sealed = name().getMode() == Mode.SEALED;
    // Between two strides the host could close windows of a chunk or two, and see their sizes.
    boolean mayEnd =
        sealed ? size() % Limits.SEALED_STRIDE_BYTES == 0 : size() > Limits.SMALL_BYTES;
    long bytes = pieces.size() + strides.stream().mapToLong(CutPieces::size).sum();
    boolean full =
        (mayEnd && (sealed ? size() - windowStart : bytes) >= Limits.windowBytesFrom(windowStart))
            || pieces.count() + strides.stream().mapToInt(CutPieces::count).sum() >= WINDOW_PIECES;
    if ((last || full || (mayEnd && (sealed || request.getFlush()))) && pieces.size() > 0) {
      pieces.close();
      strides.add(pieces);
      filling = newPieces();
    }
    if ((last || full || request.getFlush()) && !strides.isEmpty()) {
      var window = new ChunkWindow(windowStart, List.copyOf(strides), last);
      strides.clear();
      fed.setWindow(add(window));
      windowStart += window.size();
    }
    memory.giveBack(mostHeld - (pieces.heldBytes() - before));
    return fed.build();
  }

  /** Hashes outside the upload's lock, so that windows hash in parallel while more is fed. */
  @Override
  Window offer(long number, int shardsNow) {
    List<ChunkWindow> upToIt = windowsUpTo(number);
    CipherWarmUp.beforeTransferOf(upToIt.getLast().size());
    // This window comes first, since the earlier ones are probably being hashed by their own calls.
    upToIt.reversed().forEach(window -> window.hash(zone));
    synchronized (this) {
      return offerBy(
          number,
          shardsNow,
          (window, shards) -> {
            upToIt.forEach(it -> it.merge(inFlight));
            return window.offer(settingsFor(window, shards), shards);
          });
    }
  }

  /** Compresses outside the upload's lock, so that parts pack side by side while more is fed. */
  @Override
  PackResult pack(Pack request) {
    ChunkWindow window;
    Function<Answer, List<Segment>> packer;
    synchronized (this) {
      window = window(request.getWindow());
      packer = window.beginPacking(request.getShard());
    }
    try {
      return PackResult.newBuilder().addAllSegments(packer.apply(request.getAnswer())).build();
    } finally {
      endReading(window);
    }
  }

  /** Lets the upload have parents, if its zone allows that. */
  final synchronized void allowParents(List<Hint> hints) {
    if (PrivacySettings.allowsDeltas(zone.privacy())) {
      int bytes = HINT_BYTES * hints.size();
      memory.take(bytes);
      hintBytes = bytes;
      lineage = new Lineage(zone, recipes, hints);
    }
  }

  final synchronized boolean takesParents() {
    return lineage != null;
  }

  /** Takes a window's comparison with the upload's parents one step further. */
  final PrepareWindowResult compare(PrepareWindow request, MemoryBudget budget) {
    Refusal.require(request.getParentsCount() <= Limits.MAX_PARENTS, "there are too many parents");
    ChunkWindow window;
    WindowDeltas deltas;
    synchronized (this) {
      if (lineage == null) {
        throw Refusal.invalid("this upload takes no parent");
      }
      window = window(request.getWindow());
      deltas = window.beginComparing(request, lineage, budget);
    }
    try {
      return deltas.advance(request.getBodiesList());
    } finally {
      endReading(window);
    }
  }

  private synchronized void endReading(ChunkWindow window) {
    window.endReading();
  }

  @Override
  void drop(ChunkWindow window) {
    window.ownChunks().forEach(chunk -> inFlight.remove(chunk.key()));
    super.drop(window);
  }

  @Override
  public synchronized void close() {
    super.close();
    memory.giveBack(
        strides.stream().mapToLong(CutPieces::heldBytes).sum()
            + filling.heldBytes()
            + bufferBytes
            + hintBytes);
    strides.clear();
    bufferBytes = 0;
    hintBytes = 0;
    lineage = null;
    cutter = newCutter();
    filling = newPieces();
  }

  void cut(ByteString data, boolean last, Cutter.Sink sink) {
    tiny = size() <= Limits.TINY_BYTES ? tiny.concat(Bytes.detach(data)) : ByteString.EMPTY;
    if (last && size() <= Limits.TINY_BYTES) {
      endWith(Page.newBuilder().setLiteral(tiny).build());
    } else {
      ByteBuffer block = Bytes.viewOf(data);
      int at = block.arrayOffset() + block.position();
      cutter.feed(block.array(), at, block.remaining(), last, sink);
    }
  }

  private WindowPart.Settings settingsFor(ChunkWindow window, int shards) {
    // The size of a whole object is public.
    boolean isOneChunk = window.isOnePiece() && window.isLast() && window.size() == size();
    return new WindowPart.Settings(
        zone,
        name().getMode(),
        sender,
        skipping(),
        isOneChunk ? Padding.USUAL : Padding.forShards(shards));
  }

  private WindowPart.Skipping skipping() {
    if (size() <= Limits.SMALL_BYTES || zone.privacy().getAlwaysWrite()) {
      return WindowPart.Skipping.NOTHING;
    }
    if (Senders.trustEachOther(zone)) {
      return WindowPart.Skipping.KNOWN;
    }
    return sender == Senders.NONE ? WindowPart.Skipping.NOTHING : WindowPart.Skipping.OWN;
  }

  private Cutter newCutter() {
    return new Cutter(zone.chunker(), zone.storage().getTarAware());
  }

  private CutPieces newPieces() {
    return new CutPieces(zone.chunker(), new Slabs(pool));
  }
}

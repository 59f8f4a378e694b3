package dev.hapax.enclave.upload;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.chunking.FastCdc;
import dev.hapax.crypto.Prf;
import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.enclave.delta.Comparison;
import dev.hapax.enclave.delta.Delta;
import dev.hapax.enclave.delta.Piece;
import dev.hapax.enclave.recipe.Extent;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.PackResult;
import dev.hapax.protocol.calls.PrepareWindowResult;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.SegmentRef;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One window's comparison with its parents, and the outcome: the chunks that became deltas, and
 * their literals, which are joined into chunks of their own.
 */
final class WindowDeltas {
  /** The host is told the copied bytes in these units, so they show no chunk's size. */
  private static final int COPIED_UNIT = FastCdc.MAX_BYTES;

  private final WindowPart.Settings settings;
  private final int shards;
  private final MemoryBudget memory;

  /** The window's chunks, by position. */
  private final Map<Long, Chunk> chunks;

  private final Set<Chunk> replaced = new HashSet<>();
  private final List<WindowPart> literalParts = new ArrayList<>();
  private @Nullable Comparison comparison;
  private long heldBytes;

  WindowDeltas(
      WindowPart.Settings settings, int shards, Map<Long, Chunk> chunks, MemoryBudget memory) {
    this.settings = settings.withoutOffer();
    this.shards = shards;
    this.chunks = chunks;
    this.memory = memory;
  }

  synchronized void begin(Function<LongConsumer, Comparison> newComparison) {
    comparison = newComparison.apply(this::hold);
  }

  /** The host cannot skip a step, and so cannot choose which deltas the window keeps. */
  synchronized PrepareWindowResult advance(List<ByteString> bodies) {
    Comparison running = comparison;
    if (running == null) {
      throw Refusal.invalid("the window's comparison has ended");
    }
    comparison = null;
    List<SegmentRef> needed;
    try {
      needed = running.advance(bodies);
    } catch (Refusal refusal) {
      // These come before the step has changed anything, so it can be tried again.
      if (refusal.isDamage() || refusal.reason() == Reason.NEWER_KEY) {
        comparison = running;
      } else {
        close();
      }
      throw refusal;
    }
    PrepareWindowResult.Builder result = PrepareWindowResult.newBuilder().addAllNeeded(needed);
    if (needed.isEmpty()) {
      close();
      Comparison.Outcome outcome = running.finish();
      outcome.rewritten().forEach(piece -> chunkOf(piece).markRewritten());
      apply(outcome.deltas(), result);
      running.shift().ifPresent(result::setShift);
    } else {
      comparison = running;
    }
    return result.build();
  }

  private void apply(List<Delta> deltas, PrepareWindowResult.Builder result) {
    if (deltas.isEmpty()) {
      return;
    }
    List<Chunk> literals = joinLiterals(deltas);
    UploadWindow.byShard(literals, shards)
        .forEach((shard, own) -> {
          var part = new WindowPart(settings, own, WindowPart.Attempt.FIRST);
          result.putLiterals(shard, PackResult.newBuilder().addAllSegments(part.pack(own)).build());
          literalParts.add(part);
        });
    literals.forEach(Chunk::forgetBytes);
    int at = 0;
    for (Delta delta : deltas) {
      Chunk chunk = chunkOf(delta.piece());
      chunk.replaceBy(extentsOf(delta, literals, at));
      replaced.add(chunk);
      at += delta.literalBytes();
    }
    int copied = deltas.stream().mapToInt(Delta::copiedBytes).sum();
    result.setCopiedBytes((copied + COPIED_UNIT / 2) / COPIED_UNIT * COPIED_UNIT);
  }

  private Chunk chunkOf(Piece piece) {
    return requireNonNull(chunks.get(piece.position()));
  }

  private List<Chunk> joinLiterals(List<Delta> deltas) {
    int length = deltas.stream().mapToInt(Delta::literalBytes).sum();
    hold(length + deltas.stream().mapToLong(Delta::heldBytes).sum());
    ByteBuffer joined = ByteBuffer.allocate(length);
    for (Delta delta : deltas) {
      ByteBuffer bytes = delta.piece().bytes();
      for (Delta.Instruction instruction : delta.instructions()) {
        if (instruction instanceof Delta.Literal(int offset, int count)) {
          joined.put(bytes.slice(bytes.position() + offset, count));
        }
      }
    }
    List<Chunk> literals = new ArrayList<>();
    for (int at = 0; at < length; at += FastCdc.MAX_BYTES) {
      int count = Math.min(FastCdc.MAX_BYTES, length - at);
      // A true fingerprint would let the host test guesses of just the few bytes that changed.
      var chunk = new Chunk(Bytes.random(Prf.BYTES), count, /* isTarFraming= */ false);
      chunk.fill(joined.slice(at, count));
      literals.add(chunk);
    }
    return literals;
  }

  /** The delta's literals begin at {@code start} in the joined ones, which have no address yet. */
  private static List<Supplier<Extent>> extentsOf(Delta delta, List<Chunk> literals, int start) {
    List<Supplier<Extent>> extents = new ArrayList<>();
    int at = start;
    for (Delta.Instruction instruction : delta.instructions()) {
      switch (instruction) {
        case Delta.Copy copy -> extents.add(copy::extent);
        case Delta.Literal(_, int length) -> {
          for (int end = at + length; at < end; ) {
            int offset = at % FastCdc.MAX_BYTES;
            int taken = Math.min(end - at, FastCdc.MAX_BYTES - offset);
            extents.add(
                new PendingExtent(literals.get(at / FastCdc.MAX_BYTES), offset, taken, 0)::extent);
            at += taken;
          }
        }
      }
    }
    return extents;
  }

  /** Ends the comparison, and returns those of the chunks that must still be written. */
  synchronized List<Chunk> withoutDeltas(List<Chunk> missing) {
    if (comparison != null) {
      close();
    }
    return missing.stream().filter(it -> !replaced.contains(it)).toList();
  }

  synchronized List<WindowPart> literalParts() {
    return List.copyOf(literalParts);
  }

  /** Ends the comparison, and gives back all memory that has been held so far. */
  synchronized void close() {
    comparison = null;
    memory.giveBack(heldBytes);
    heldBytes = 0;
  }

  private void hold(long bytes) {
    memory.take(bytes);
    heldBytes += bytes;
  }
}

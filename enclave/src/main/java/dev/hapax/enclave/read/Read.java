package dev.hapax.enclave.read;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.CipherWarmUp;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.enclave.keys.TenantKeys;
import dev.hapax.enclave.recipe.RecipeCodec;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Assemble;
import dev.hapax.protocol.calls.AssembleResult;
import dev.hapax.protocol.calls.Plan;
import dev.hapax.protocol.calls.PlanRead;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.Header;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.recipe.SegmentRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One opened object. In a client's read, the host chooses only when and how much is sent. Each step
 * needs the segments of a whole aligned span, so no choice of steps shows where a chunk begins.
 */
final class Read {
  private static final int MIN_SPAN_BYTES = 1 << 20;
  private static final int MAX_SPAN_BYTES = Limits.MAX_STEP_BYTES / 2;

  /** A host that is short of memory can have a span sent in parts of this size. */
  private static final int PART_BYTES = 256 * 1024;

  private record Planned(Step step, long position) {}

  private final SegmentCache segments;
  private final Header header;
  private final @Nullable Key readKey;
  private final Range asked;
  private final PageWalk pages;
  private final Map<Long, Planned> planned = new HashMap<>();
  private final MemoryBudget memory;
  private long nextStep;
  private long plannedTo;
  private long heldBytes;
  private boolean closed;

  /** A session's read has a key of its own, and all its data leaves encrypted under that key. */
  Read(
      TenantKeys tenant,
      ObjectName name,
      Recipe recipe,
      @Nullable Key readKey,
      Range asked,
      MemoryBudget memory,
      MemoryBudget cache) {
    Refusal.require(name.getMode() != Mode.VOLUME, "a volume is read by its blocks");
    this.readKey = readKey;
    this.memory = memory;
    segments = new SegmentCache(tenant.zone(), cache);
    var codec = new RecipeCodec(tenant, name.getMode());
    header = codec.decryptHeader(name, recipe);
    this.asked = asked.within(new Range(0, header.getSize()));
    var root = new PageWalk.Node(codec.decryptRoot(recipe, header), 0, header.getSize());
    hold(header.getSerializedSize() + root.heldBytes());
    pages = new PageWalk(codec, root, this::hold, this::release);
  }

  Metadata metadata() {
    return header.getMetadata();
  }

  synchronized Plan plan(PlanRead request) {
    long position = request.getPosition();
    int length = request.getLength();
    Refusal.require(!closed, "the read is closed");
    Refusal.require(
        position >= asked.start() && position < asked.end(), "the position is outside the range");
    Refusal.require(length > 0 && length <= Limits.MAX_STEP_BYTES, "a step is 1 byte to 8 MiB");
    int shards = Limits.checkedShards(request.getShards());
    if (request.getDropPlanned()) {
      List.copyOf(planned.keySet()).forEach(this::done);
    }
    Refusal.require(planned.size() < Limits.MAX_OPEN_STEPS, "too many steps are unassembled");
    // A short step has a short span, or the host would fetch many times what it sends.
    int span = Math.clamp(Integer.highestOneBit(length), MIN_SPAN_BYTES, MAX_SPAN_BYTES);
    Range reach =
        readKey == null
            ? new Range(position, position + 1)
            : Range.aligned(position, span).within(asked);
    Optional<SegmentRef> needed =
        pages.gather(reach.start(), reach.end(), position, request.getPage());
    if (needed.isPresent()) {
      return Plan.newBuilder().setPageNeeded(needed.get()).build();
    }
    Step step =
        readKey == null
            ? new ReadStep(pages.leaves(), new Range(position, position + length), shards)
            : stepForClient(position, length, span, shards);
    hold(step.heldBytes());
    planned.put(nextStep, new Planned(step, position));
    return Plan.newBuilder().setStep(step.describe(nextStep++)).build();
  }

  /** Decompresses outside the read's lock, so that steps assemble side by side. */
  AssembleResult assemble(Assemble request) {
    Planned next = planned(request.getStep());
    CipherWarmUp.beforeTransferOf(next.position());
    ByteString data = next.step().assemble(segments, request.getBodiesList());
    // A failed step stays planned, so that the host can have its segments repaired and retry.
    done(request.getStep());
    return AssembleResult.newBuilder()
        .setData(
            readKey == null
                ? data
                : readKey
                    .aead()
                    .encrypt(Format.SEALED_DATA, data.toByteArray(), Bytes.of(next.position())))
        .build();
  }

  synchronized void close() {
    closed = true;
    planned.clear();
    segments.close();
    release(heldBytes);
  }

  private synchronized void done(long id) {
    Planned step = planned.remove(id);
    if (step != null) {
      release(step.step().heldBytes());
    }
  }

  private synchronized Planned planned(long id) {
    Planned step = planned.get(id);
    if (step == null) {
      throw Refusal.invalid("the read has no such step");
    }
    return step;
  }

  private void hold(long bytes) {
    memory.take(bytes);
    heldBytes += bytes;
  }

  private void release(long bytes) {
    memory.giveBack(bytes);
    heldBytes -= bytes;
  }

  /** Halves the span until it needs few enough segments. */
  private Step stepForClient(long position, int length, int span, int shards) {
    List<PageWalk.Node> leaves = pages.leaves();
    Range known = new Range(leaves.getFirst().start(), leaves.getLast().end()).within(asked);
    Range part = Range.aligned(position, PART_BYTES);
    long end = Math.max(part.end(), Range.aligned(position + length, PART_BYTES).start());
    for (int size = span; ; size /= 2) {
      Range whole = Range.aligned(position, size).within(known);
      // The end of the client's range need not be aligned.
      long sentTo = position + length >= whole.end() ? whole.end() : Math.min(end, whole.end());
      var sent = new Range(position, sentTo);
      boolean isRepeat = whole.start() < plannedTo;
      Optional<? extends Step> step =
          leaves.getFirst().page().hasStrips()
              ? StripStep.of(
                  leaves,
                  whole,
                  new Range(part.start(), sentTo).within(whole),
                  sent,
                  shards,
                  isRepeat)
              : ReadStep.of(leaves, whole, sent, shards, isRepeat);
      if (step.isPresent()) {
        plannedTo = Math.max(plannedTo, whole.end());
        return step.get();
      }
    }
  }
}

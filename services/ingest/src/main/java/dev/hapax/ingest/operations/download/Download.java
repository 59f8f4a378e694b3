package dev.hapax.ingest.operations.download;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.Retry;
import dev.hapax.cluster.ShardLayout;
import dev.hapax.ingest.operations.limits.TransferLimits;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Assemble;
import dev.hapax.protocol.calls.OpenObjectResult;
import dev.hapax.protocol.calls.Plan;
import dev.hapax.protocol.calls.PlanRead;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.Recipe;
import io.micrometer.core.instrument.Counter;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes steps 3 to 5 of a read. For each part of the object the enclave makes a plan, the {@link
 * SegmentFetcher} fetches the planned segments, and the enclave assembles the bytes.
 */
public final class Download implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofMinutes(5);

  private static final int USUAL_STEPS_AHEAD = 3;

  /** Steps are small since the JVM's young collections copy those in flight. */
  private static final int STEP_BYTES = Limits.MAX_STEP_BYTES / 2;

  private record Step(int length, int reserved, StepBodies bodies, Future<ByteString> data) {}

  private final Cluster cluster;
  private final SegmentFetcher segments;
  private final TransferLimits limits;
  private final Counter sent;
  private final NamedRecipe version;
  private final OpenObjectResult opened;
  private final TransferLimits.Permit permit;
  private final Deque<Step> ahead = new ArrayDeque<>();

  /** The shard layout by which the steps in flight were planned. */
  private @Nullable ShardLayout layout;

  private boolean mustReplan;

  /** The array of a piece that its reader has done with. The next step that begins takes it. */
  private byte[] spare = new byte[0];

  Download(
      Cluster cluster,
      SegmentFetcher segments,
      TransferLimits limits,
      Counter sent,
      NamedRecipe version,
      OpenObjectResult opened,
      TransferLimits.Permit permit) {
    this.cluster = cluster;
    this.segments = segments;
    this.limits = limits;
    this.sent = sent;
    this.version = version;
    this.opened = opened;
    this.permit = permit;
  }

  public Recipe recipe() {
    return version.getRecipe();
  }

  public Metadata metadata() {
    return opened.getMetadata();
  }

  /** Returns the enclave's frame for the client of a sealed bucket. */
  public ByteString reply() {
    return opened.getReply();
  }

  /** The sink must not keep a piece. */
  public void read(long start, long length, Consumer<ByteString> sink) {
    pieces(start, length).forEachRemaining(sink);
  }

  /**
   * Returns the range's verified bytes in order, and assembles later pieces meanwhile. A piece is
   * overwritten once the next is asked for.
   */
  public Iterator<ByteString> pieces(long start, long length) {
    return new Iterator<>() {
      private long planned = start;
      private long given = start;
      private ByteString piece = ByteString.EMPTY;

      @Override
      public boolean hasNext() {
        return given < start + length;
      }

      @Override
      public ByteString next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        // The last piece's memory counts until its reader comes back for more.
        if (given > start) {
          release(ahead.remove());
          spare = Bytes.viewOf(piece).array();
          piece = ByteString.EMPTY;
        }
        piece =
            Retry.whileOutdated(
                () -> {
                  planned = planAhead(planned, start + length);
                  // If no step has taken it, no reservation counts it.
                  spare = new byte[0];
                  return Waiting.get(ahead.element().data(), TIMEOUT, "a part of the object");
                },
                () -> {
                  dropSteps();
                  planned = given;
                });
        given += ahead.element().length();
        sent.increment(ahead.element().length());
        return piece;
      }
    };
  }

  // Step 3: plan.

  /** Starts as many steps as memory allows, and returns the position that they reach. */
  private long planAhead(long from, long end) {
    long position = from;
    while (position < end && ahead.size() < stepsAhead()) {
      int wanted = (int) Math.min(end - position, STEP_BYTES);
      if (limits.downloadBytes().tryAcquire(wanted)) {
        position += begin(position, wanted, wanted, end);
      } else if (ahead.isEmpty()) {
        // Slow clients hold the shared memory. Short steps keep this one moving without it.
        position += begin(position, Math.min(wanted, TransferLimits.BASE_BYTES), 0, end);
      } else {
        break;
      }
    }
    return position;
  }

  /**
   * More steps hide a slow blob store. With a quick one, they would only keep the collector busy.
   */
  private int stepsAhead() {
    return segments.isSlow() && limits.hasMuchDownloadMemory()
        ? Limits.MAX_OPEN_STEPS
        : USUAL_STEPS_AHEAD;
  }

  /** Starts a step that owns the reserved memory, and returns its length. */
  private int begin(long position, int wanted, int reserved, long end) {
    Optional<StepBodies> previous = Optional.ofNullable(ahead.peekLast()).map(Step::bodies);
    ShardLayout by;
    Plan.Step step;
    StepBodies bodies;
    try {
      by = layout == null ? segments.layout() : layout;
      layout = by;
      step = plan(by, position, wanted);
      bodies = new StepBodies(segments, by, step.getSegmentsList(), limits.downloadBytes());
      bodies.reserve(previous);
    } catch (RuntimeException e) {
      limits.downloadBytes().release(reserved);
      throw e;
    }
    byte[] into = spare;
    spare = new byte[0];
    var data = new FutureTask<>(() -> fetchAndAssemble(by, step, bodies, previous, into));
    boolean isOnlyStep = ahead.isEmpty() && position + step.getLength() >= end;
    ahead.add(new Step(step.getLength(), reserved, bodies, data));
    if (isOnlyStep) {
      data.run();
    } else {
      Thread.ofVirtual().start(data);
    }
    return step.getLength();
  }

  /** Has the enclave plan a step, and fetches each page that it asks for on the way. */
  private Plan.Step plan(ShardLayout by, long position, int length) {
    PlanRead.Builder request =
        PlanRead.newBuilder()
            .setRead(opened.getRead())
            .setPosition(position)
            .setLength(length)
            .setShards(by.count());
    Plan plan =
        cluster.enclave().call(Calls.PLAN_READ, request.clone().setDropPlanned(mustReplan).build());
    mustReplan = false;
    while (plan.hasPageNeeded()) {
      plan =
          segments.withBodies(
              version,
              by,
              List.of(plan.getPageNeeded()),
              page ->
                  cluster
                      .enclave()
                      .call(Calls.PLAN_READ, request.setPage(page.getFirst()).build()));
    }
    return plan.getStep();
  }

  // Step 4: fetch.

  private ByteString fetchAndAssemble(
      ShardLayout by,
      Plan.Step step,
      StepBodies bodies,
      Optional<StepBodies> previous,
      byte[] into) {
    try {
      Optional<List<ByteString>> fetched = bodies.fetch(previous);
      if (fetched.isPresent()) {
        return assemble(step, fetched.get(), into);
      }
    } catch (Refusal refusal) {
      refusal.rethrowUnlessDamage();
    }
    return segments.withBodies(version, by, step.getSegmentsList(), it -> assemble(step, it, into));
  }

  // Step 5: assemble.

  private ByteString assemble(Plan.Step step, List<ByteString> bodies, byte[] into) {
    Assemble request =
        Assemble.newBuilder()
            .setRead(opened.getRead())
            .setStep(step.getId())
            .addAllBodies(bodies)
            .build();
    // A segment may have come under a new data key since the object was opened.
    return cluster
        .keys()
        .callAsTenant(version.getName().getTenantId(), Calls.ASSEMBLE, request, into)
        .getData();
  }

  private void release(Step step) {
    limits.downloadBytes().release(step.reserved());
    step.bodies().release();
  }

  private void dropSteps() {
    ahead.forEach(this::release);
    ahead.clear();
    layout = null;
    mustReplan = true;
  }

  @Override
  public void close() {
    try (permit) {
      dropSteps();
      cluster.enclave().close(opened.getRead());
    }
  }
}

package dev.hapax.ingest.operations.download;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.Retry;
import dev.hapax.cluster.ShardLayout;
import dev.hapax.ingest.operations.limits.TransferLimits;
import dev.hapax.messaging.Background;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.calls.Assemble;
import dev.hapax.protocol.calls.NamedRecipe;
import dev.hapax.protocol.calls.Opened;
import dev.hapax.protocol.calls.Plan;
import dev.hapax.protocol.calls.PlanRead;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.Recipe;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An object whose header the enclave has checked, ready to be read. */
public final class Download implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofMinutes(5);
  private static final int STEPS_AHEAD = 3;

  /** Three of them, with their segments, are what a young collection has to copy. */
  private static final int STEP_BYTES = Limits.MAX_STEP_BYTES / 2;

  private record Step(int length, int reserved, Future<ByteString> data) {}

  private final Downloader.Tools tools;
  private final ByteString tenantId;
  private final NamedRecipe version;
  private final Opened opened;
  private final TransferLimits.Turn turn;
  private final Deque<Step> ahead = new ArrayDeque<>();

  /** The one that the steps ahead were planned by. */
  private @Nullable ShardLayout layout;

  private boolean plansAnew;

  Download(
      Downloader.Tools tools,
      ByteString tenantId,
      NamedRecipe version,
      Opened opened,
      TransferLimits.Turn turn) {
    this.tools = tools;
    this.tenantId = tenantId;
    this.version = version;
    this.opened = opened;
    this.turn = turn;
  }

  public Recipe recipe() {
    return version.getRecipe();
  }

  public Metadata metadata() {
    return opened.getMetadata();
  }

  /** The enclave's frame for the client of a sealed bucket. */
  public ByteString reply() {
    return opened.getReply();
  }

  public void read(long start, long length, Consumer<ByteString> sink) {
    pieces(start, length).forEachRemaining(sink);
  }

  /** Checked bytes only, in order, while the next ones are being assembled. */
  public Iterator<ByteString> pieces(long start, long length) {
    return new Iterator<>() {
      private long planned = start;
      private long given = start;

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
          tools.limits().downloadBytes().release(ahead.remove().reserved());
        }
        ByteString data =
            Retry.whileOutdated(
                () -> {
                  planned = planAhead(planned, start + length);
                  return Waiting.get(ahead.element().data(), TIMEOUT, "a part of the object");
                },
                () -> {
                  dropSteps();
                  planned = given;
                });
        given += ahead.element().length();
        tools.sentBytes().increment(ahead.element().length());
        return data;
      }
    };
  }

  /** Returns how far the steps now reach. */
  private long planAhead(long from, long end) {
    long position = from;
    while (position < end && ahead.size() < STEPS_AHEAD) {
      int wanted = (int) Math.min(end - position, STEP_BYTES);
      if (tools.limits().downloadBytes().tryAcquire(wanted)) {
        position += begin(position, wanted, wanted);
      } else if (ahead.isEmpty()) {
        // Slow clients hold the shared memory. Short steps keep this one moving without it.
        position += begin(position, Math.min(wanted, TransferLimits.BASE_BYTES), 0);
      } else {
        break;
      }
    }
    return position;
  }

  /** Starts a step that owns the reserved memory, and returns its length. */
  private int begin(long position, int wanted, int reserved) {
    ShardLayout by;
    Plan.Step step;
    try {
      by = layout == null ? tools.segments().layout() : layout;
      layout = by;
      step = plan(by, position, wanted);
    } catch (RuntimeException e) {
      tools.limits().downloadBytes().release(reserved);
      throw e;
    }
    Future<ByteString> data =
        Background.call(() ->
            tools
                .segments()
                .withBodies(version, by, step.getSegmentsList(), bodies -> assemble(step, bodies)));
    ahead.add(new Step(step.getLength(), reserved, data));
    return step.getLength();
  }

  private Plan.Step plan(ShardLayout by, long position, int length) {
    PlanRead.Builder request =
        PlanRead.newBuilder()
            .setRead(opened.getRead())
            .setPosition(position)
            .setLength(length)
            .setShards(by.count());
    Plan plan = tools.enclave().call(Calls.PLAN_READ, request.clone().setAnew(plansAnew).build());
    plansAnew = false;
    while (plan.hasPageNeeded()) {
      plan =
          tools
              .segments()
              .withBodies(
                  version,
                  by,
                  List.of(plan.getPageNeeded()),
                  page ->
                      tools
                          .enclave()
                          .call(Calls.PLAN_READ, request.setPage(page.getFirst()).build()));
    }
    return plan.getStep();
  }

  private ByteString assemble(Plan.Step step, List<ByteString> bodies) {
    Assemble request =
        Assemble.newBuilder()
            .setRead(opened.getRead())
            .setStep(step.getId())
            .addAllBodies(bodies)
            .build();
    // A segment may have come under a new data key since the object was opened.
    return tools.keys().callAsTenant(tenantId, Calls.ASSEMBLE, request).getData();
  }

  private void dropSteps() {
    ahead.forEach(step -> tools.limits().downloadBytes().release(step.reserved()));
    ahead.clear();
    layout = null;
    plansAnew = true;
  }

  @Override
  public void close() {
    try (turn) {
      dropSteps();
      tools.enclave().close(Calls.CLOSE_READ, opened.getRead());
    }
  }
}

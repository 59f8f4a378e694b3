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
import dev.hapax.protocol.calls.Assembled;
import dev.hapax.protocol.calls.Plan;
import dev.hapax.protocol.calls.PlanRead;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.Child;
import dev.hapax.protocol.recipe.Header;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Page;
import dev.hapax.protocol.recipe.Recipe;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One opened object: walks its page tree, asking the host for each page that it lacks. */
final class Read {
  // About what parsing adds to a page's own bytes.
  private static final long EXTENT_BYTES = 32;
  private static final long CHILD_BYTES = 192;

  /** A page and the range of the object that it covers. */
  private record Node(Page page, long start, long size) {
    boolean covers(long position) {
      return position >= start && position - start < size;
    }

    long heldBytes() {
      return page.getSerializedSize()
          + EXTENT_BYTES
              * (page.getExtents().getLengthsCount()
                  + page.getStrips().getChunks().getLengthsCount())
          + CHILD_BYTES * (page.getChildren().getPagesCount() + page.getStrips().getStripsCount());
    }
  }

  private record Planned(Step step, long position) {}

  private final OpenedSegments segments;
  private final RecipeCodec codec;
  private final Header header;
  private final @Nullable Key dataKey;
  private final Deque<Node> path = new ArrayDeque<>();
  private final Map<Long, Planned> planned = new HashMap<>();
  private final MemoryBudget memory;
  private long nextStep;
  private long heldBytes;
  private boolean closed;

  /** With a client's data key, nothing leaves this read but in boxes under it. */
  Read(
      TenantKeys tenant,
      ObjectName name,
      Recipe recipe,
      @Nullable Key dataKey,
      MemoryBudget memory,
      MemoryBudget cache) {
    Refusal.require(name.getMode() != Mode.VOLUME, "a volume is read by its blocks");
    this.dataKey = dataKey;
    this.memory = memory;
    segments = new OpenedSegments(tenant.zone(), cache);
    codec = new RecipeCodec(tenant, name.getMode());
    header = codec.openHeader(name, recipe);

    Page page = codec.openRoot(recipe, header);
    var top = new Node(page, 0, header.getSize());
    hold(header.getSerializedSize() + top.heldBytes());
    path.push(top);
  }

  Metadata metadata() {
    return header.getMetadata();
  }

  synchronized Plan plan(PlanRead request) {
    long position = request.getPosition();
    int length = request.getLength();
    Refusal.require(!closed, "the read is closed");
    Refusal.require(position >= 0 && position < header.getSize(), "the position is past the end");
    Refusal.require(length > 0 && length <= Limits.MAX_STEP_BYTES, "a step is 1 byte to 8 MiB");
    int shards = request.getShards() == 0 ? 1 : Limits.checkedShards(request.getShards());
    if (request.getAnew()) {
      List.copyOf(planned.keySet()).forEach(this::done);
    }
    Refusal.require(planned.size() < Limits.MAX_OPEN_STEPS, "too many steps are unassembled");
    while (!path.element().covers(position)) {
      release(path.pop().heldBytes());
    }
    ByteString supplied = request.getPage();
    while (path.element().page().hasChildren()) {
      Node parent = path.element();
      long start = parent.start();
      Iterator<Child> children = parent.page().getChildren().getPagesList().iterator();
      Child child = children.next();
      while (position - start >= child.getSize()) {
        start += child.getSize();
        child = children.next();
      }
      if (supplied.isEmpty()) {
        return Plan.newBuilder().setPageNeeded(child.getPage()).build();
      }
      Page page = codec.openPage(child, supplied);
      var node = new Node(page, start, child.getSize());
      hold(node.heldBytes());
      path.push(node);
      supplied = ByteString.EMPTY;
    }
    Step step = stepIn(path.element(), position, length, shards);
    hold(step.heldBytes());
    planned.put(nextStep, new Planned(step, position));
    return Plan.newBuilder().setStep(step.describe(nextStep++)).build();
  }

  /** Decompresses outside the read's lock, so that steps assemble side by side. */
  Assembled assemble(Assemble request) {
    Planned next = planned(request.getStep());
    CipherWarmUp.beforeTransferOf(next.position());
    ByteString data = next.step().assemble(segments, request.getBodiesList());
    // Not before: after a failure the host may have the segments repaired, and try again.
    done(request.getStep());
    return Assembled.newBuilder()
        .setData(
            dataKey == null
                ? data
                : dataKey
                    .sealer()
                    .seal(Format.SEALED_DATA, data.toByteArray(), Bytes.of(next.position())))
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

  private static Step stepIn(Node leaf, long position, int length, int shards) {
    if (leaf.page().hasStrips()) {
      return new StripStep(leaf.page().getStrips(), leaf.start(), position, length, shards);
    }
    long offset = position - leaf.start();
    if (leaf.page().hasLiteral()) {
      int end = (int) Math.min(leaf.size(), offset + length);
      return new ReadStep(leaf.page().getLiteral().substring((int) offset, end));
    }
    return new ReadStep(leaf.page().getExtents(), offset, length, shards);
  }
}

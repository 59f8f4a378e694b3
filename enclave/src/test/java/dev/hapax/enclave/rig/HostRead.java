package dev.hapax.enclave.rig;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.calls.Assemble;
import dev.hapax.protocol.calls.Handle;
import dev.hapax.protocol.calls.OpenObject;
import dev.hapax.protocol.calls.OpenObjectResult;
import dev.hapax.protocol.calls.Plan;
import dev.hapax.protocol.calls.PlanRead;
import dev.hapax.protocol.recipe.Metadata;
import java.util.List;

/** One opened object. */
public final class HostRead implements AutoCloseable {
  private final MemoryHost host;
  private final Enclave ingest;
  private final OpenObjectResult opened;
  private int pagesFetched;

  HostRead(MemoryHost host, OpenObject.Builder request) {
    this.host = host;
    ingest = host.enclaves.ingest();
    opened = Calls.OPEN_OBJECT.invoke(ingest, request.build());
  }

  public Metadata metadata() {
    return opened.getMetadata();
  }

  /** The frame for a sealed bucket's client. */
  public ByteString reply() {
    return opened.getReply();
  }

  public int pagesFetched() {
    return pagesFetched;
  }

  public ByteString range(long start, int length) {
    ByteString data = ByteString.EMPTY;
    while (data.size() < length) {
      Plan.Step step =
          plan(start + data.size(), Math.min(length - data.size(), Limits.MAX_STEP_BYTES));
      data = data.concat(assemble(step, bodies(step)));
    }
    return data;
  }

  /** Supplies the pages that the enclave asks for. */
  public Plan.Step plan(long position, int length) {
    return plan(PlanRead.newBuilder().setPosition(position).setLength(length).setShards(1));
  }

  public Plan.Step plan(PlanRead.Builder request) {
    request.setRead(opened.getRead());
    Plan plan = Calls.PLAN_READ.invoke(ingest, request.build());
    while (plan.hasPageNeeded()) {
      pagesFetched++;
      plan =
          Calls.PLAN_READ.invoke(ingest, request.setPage(host.body(plan.getPageNeeded())).build());
    }
    return plan.getStep();
  }

  public List<ByteString> bodies(Plan.Step step) {
    return step.getSegmentsList().stream().map(host::body).toList();
  }

  public ByteString assemble(Plan.Step step, List<ByteString> bodies) {
    return Calls.ASSEMBLE
        .invoke(
            ingest,
            Assemble.newBuilder()
                .setRead(opened.getRead())
                .setStep(step.getId())
                .addAllBodies(bodies)
                .build())
        .getData();
  }

  @Override
  public void close() {
    Calls.CLOSE.invoke(ingest, Handle.newBuilder().setId(opened.getRead()).build());
  }
}

package dev.hapax.enclave.rig;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.calls.AdvanceVolumeTask;
import dev.hapax.protocol.calls.BeginVolumeTask;
import dev.hapax.protocol.calls.FeedResult;
import dev.hapax.protocol.calls.Handle;
import dev.hapax.protocol.calls.VolumeStep;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.sealed.ClientMessage;
import dev.hapax.protocol.volume.Run;
import dev.hapax.protocol.volume.VolumeAnswer;
import dev.hapax.protocol.volume.VolumeEdit;
import dev.hapax.protocol.volume.VolumeHead;
import dev.hapax.protocol.volume.VolumeQuery;
import java.util.List;
import java.util.Optional;

/** A client of volumes, with an honest host. */
public final class VolumeClient implements AutoCloseable {
  public final SealedClient session;

  private final MemoryHost host;
  private final ObjectName tenant;

  /** Of the tenant that the name is in. */
  public VolumeClient(MemoryHost host, ObjectName tenant, ByteString clientKey) {
    this.host = host;
    this.tenant = tenant;
    session = new SealedClient(host, tenant.getTenantId());
    session.hello(clientKey, ByteString.EMPTY, Mode.VOLUME);
  }

  public static Run data(long first, long count) {
    return Run.newBuilder().setFirst(first).setCount(count).build();
  }

  public static Run zeros(long first, long count) {
    return data(first, count).toBuilder().setZeros(true).build();
  }

  public static VolumeEdit.Builder after(NamedRecipe volume) {
    VolumeHead head = volume.getRecipe().getVolume().getHead();
    return VolumeEdit.newBuilder()
        .setBase(head)
        .setHead(head.toBuilder().setRevision(head.getRevision() + 1).setAuthor(Bytes.randomId()));
  }

  public ObjectName named(String volume) {
    return tenant.toBuilder()
        .setBucket(VolumeLimits.BUCKET)
        .setKey(volume)
        .setMode(Mode.VOLUME)
        .build();
  }

  public NamedRecipe create(String name, long bytes) {
    return edit(
        name,
        Optional.empty(),
        VolumeEdit.newBuilder()
            .setHead(VolumeHead.newBuilder().setId(Bytes.randomId()).setCapacity(bytes)),
        ByteString.EMPTY);
  }

  public NamedRecipe write(NamedRecipe volume, ByteString blocks, Run... runs) {
    return edit(
        volume.getName().getKey(),
        Optional.of(volume),
        after(volume).addAllRuns(List.of(runs)),
        blocks);
  }

  public NamedRecipe writeInline(NamedRecipe volume, ByteString blocks, Run... runs) {
    return edit(
        volume.getName().getKey(),
        Optional.of(volume),
        after(volume).addAllRuns(List.of(runs)).setInlineData(blocks),
        ByteString.EMPTY);
  }

  public NamedRecipe edit(
      String name, Optional<NamedRecipe> base, VolumeEdit.Builder edit, ByteString blocks) {
    try (HostUpload upload = session.begin(named(name))) {
      for (int at = 0; at <= blocks.size(); at += Limits.SEALED_BLOCK_BYTES) {
        boolean last = blocks.size() - at < Limits.SEALED_BLOCK_BYTES;
        FeedResult fed =
            upload.feed(
                session.block(
                    blocks.substring(at, last ? blocks.size() : at + Limits.SEALED_BLOCK_BYTES),
                    last),
                false,
                last);
        if (fed.hasWindow()) {
          upload.complete(fed.getWindow());
        }
      }
      BeginVolumeTask.Builder begin =
          BeginVolumeTask.newBuilder()
              .setUpload(upload.handle())
              .setRequest(session.frame(ClientMessage.newBuilder().setVolumeEdit(edit)));
      base.ifPresent(begin::setBase);
      Recipe recipe = run(begin).getRecipe();
      session.receive(
          Calls.CONFIRM_STORED
              .invoke(
                  host.enclaves.ingest(),
                  Handle.newBuilder().setId(begin.getRequest().getSession()).build())
              .getBytes());
      return NamedRecipe.newBuilder().setName(named(name)).setRecipe(recipe).build();
    }
  }

  public ByteString read(NamedRecipe volume, Run... runs) {
    return query(
            volume,
            VolumeQuery.newBuilder().setName(volume.getName().getKey()).addAllRuns(List.of(runs)))
        .getData();
  }

  public VolumeAnswer query(NamedRecipe volume, VolumeQuery.Builder query) {
    return session
        .receive(
            run(BeginVolumeTask.newBuilder()
                    .setBase(volume)
                    .setRequest(session.frame(ClientMessage.newBuilder().setVolumeQuery(query))))
                .getReply())
        .getVolume();
  }

  private VolumeStep run(BeginVolumeTask.Builder begin) {
    Enclave ingest = host.enclaves.ingest();
    VolumeStep step =
        Calls.BEGIN_VOLUME_TASK.invoke(ingest, begin.setShards(host.shards.size()).build());
    long task = step.getTask();
    try {
      while (step.getReply().isEmpty() && !step.hasRecipe()) {
        step =
            Calls.ADVANCE_VOLUME_TASK.invoke(
                ingest,
                AdvanceVolumeTask.newBuilder()
                    .setTask(task)
                    .addAllBodies(step.getNeededList().stream().map(host::body).toList())
                    .build());
        step.getPagesList()
            .forEach(page -> host.pages.put(page.getSegment().getId(), page.getSegment()));
      }
      return step;
    } finally {
      Calls.CLOSE.invoke(ingest, Handle.newBuilder().setId(task).build());
    }
  }

  @Override
  public void close() {
    session.close();
  }
}

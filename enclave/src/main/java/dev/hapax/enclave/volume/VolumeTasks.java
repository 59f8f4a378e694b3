package dev.hapax.enclave.volume;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.enclave.call.Handles;
import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.enclave.client.ClientSession;
import dev.hapax.enclave.client.ClientSessions;
import dev.hapax.enclave.keys.TenantKeys;
import dev.hapax.enclave.recipe.RecipeCodec;
import dev.hapax.enclave.upload.Uploads;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.BeginVolumeTask;
import dev.hapax.protocol.calls.NamedRecipe;
import dev.hapax.protocol.calls.VolumeStep;
import dev.hapax.protocol.keys.Mode;
import java.util.Optional;

/** The calls on volumes. Each task is one request of an attested client. */
public final class VolumeTasks {
  private final ClientSessions clients;
  private final Uploads uploads;
  private final Handles<VolumeTask> tasks = new Handles<>("volume task", Limits.MAX_TRANSFERS);
  private final MemoryBudget memory = new MemoryBudget("volumes' pages", 128L << 20);
  private final PageCache cache = new PageCache();

  public VolumeTasks(ClientSessions clients, Uploads uploads) {
    this.clients = clients;
    this.uploads = uploads;
  }

  public void register(Dispatcher calls) {
    calls.on(Calls.BEGIN_VOLUME_TASK, this::begin);
    calls.on(
        Calls.ADVANCE_VOLUME_TASK,
        request ->
            tasks
                .get(request.getTask())
                .advance(request.getBodiesList())
                .setTask(request.getTask())
                .build());
    calls.accept(
        Calls.CLOSE_VOLUME_TASK,
        handle -> tasks.remove(handle.getId()).ifPresent(VolumeTask::close));
  }

  /** The task does nothing before it is advanced. */
  private VolumeStep begin(BeginVolumeTask request) {
    int shards = Limits.checkedShards(request.getShards());
    ClientSession client = clients.of(request.getRequest());
    TenantKeys tenant = client.keys();
    var codec = new RecipeCodec(tenant, Mode.VOLUME);
    NamedRecipe base = request.getBase();
    if (request.hasBase()) {
      tenant.requirePageGeneration(Format.keyGenerationOf(base.getRecipe().getHeader()));
    }
    var pages = new TaskPages(codec, cache, memory);
    ByteString frame = request.getRequest().getBytes();
    Refusal.require(frame.size() <= Limits.SEALED_BLOCK_BYTES, "the request is too large");
    VolumeTask task;
    if (request.hasUpload()) {
      Uploads.StoredBlocks write = uploads.blocksOf(request.getUpload());
      task =
          new EditTask(
              client.nextEdit(frame, write.ticket()),
              write,
              Optional.of(base).filter(_ -> request.hasBase()),
              codec,
              pages,
              request.getNowMillis());
    } else {
      var ticket = new Object();
      task =
          new QueryTask(
              client.beginQuery(base.getName(), frame, ticket),
              OpenVolume.of(codec, base),
              tenant.zone(),
              shards,
              pages,
              answer -> client.answer(answer, ticket));
    }
    return VolumeStep.newBuilder().setTask(tasks.add(task)).build();
  }
}

package dev.hapax.enclave.volume;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.enclave.call.Handles;
import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.enclave.client.ClientSession;
import dev.hapax.enclave.client.ClientSession.RequestId;
import dev.hapax.enclave.client.ClientSessions;
import dev.hapax.enclave.keys.TenantKeys;
import dev.hapax.enclave.recipe.RecipeCodec;
import dev.hapax.enclave.upload.Uploads;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.BeginVolumeTask;
import dev.hapax.protocol.calls.VolumeStep;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.volume.VolumeEdit;
import java.util.List;
import java.util.Optional;

/** The calls on volumes. Each task is one request of an attested client. */
public final class VolumeTasks {
  private final ClientSessions clients;
  private final Uploads uploads;
  private final Handles<VolumeTask> tasks =
      new Handles<>("volume task", Limits.MAX_TRANSFERS, VolumeTask::close);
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
    calls.closes(tasks);
  }

  /** The task does nothing before it is advanced. */
  private VolumeStep begin(BeginVolumeTask request) {
    int shards = Limits.checkedShards(request.getShards());
    ClientSession client = clients.of(request.getRequest());
    TenantKeys tenant = client.keys();
    tenant.requireMode(Mode.VOLUME);
    NamedRecipe base = request.getBase();
    if (request.hasBase()) {
      tenant.requirePageKeyVersion(Format.keyVersionOf(base.getRecipe().getHeader()));
    }
    ByteString frame = request.getRequest().getBytes();
    Refusal.require(frame.size() <= Limits.SEALED_BLOCK_BYTES, "the request is too large");
    VolumeTask task;
    if (request.hasUpload()) {
      Uploads.StoredBlocks write = uploads.blocksOf(request.getUpload());
      task = edit(request, tenant, client.nextEdit(frame, write.requestId()), write);
    } else {
      var codec = new RecipeCodec(tenant, Mode.VOLUME);
      var requestId = new RequestId();
      task =
          new QueryTask(
              client.beginQuery(base.getName(), frame, requestId),
              OpenVolume.of(codec, base),
              tenant.zone(),
              shards,
              new TaskPages(codec, cache, memory),
              answer -> client.answer(answer, requestId));
    }
    return VolumeStep.newBuilder().setTask(tasks.add(task)).build();
  }

  private EditTask edit(
      BeginVolumeTask request, TenantKeys tenant, VolumeEdit asked, Uploads.StoredBlocks write) {
    Optional<NamedRecipe> base = Optional.of(request.getBase()).filter(_ -> request.hasBase());
    Refusal.forbidUnless(
        base.map(NamedRecipe::getName).equals(EditTask.baseOf(asked, write.name())),
        "the host names another volume than the client");
    boolean keepsKey = asked.getSourceKey().isEmpty();
    var opener =
        new RecipeCodec(
            keepsKey ? tenant : tenant.withKeys(List.of(asked.getSourceKey())), Mode.VOLUME);
    OpenVolume old =
        base.map(it -> OpenVolume.of(opener, it)).orElse(OpenVolume.empty(asked.getHead()));
    // A page whose children share one secret compresses better.
    RecipeCodec codec =
        keepsKey && base.isPresent()
            ? new RecipeCodec(tenant, Mode.VOLUME, old.pageSecret(), ByteString.EMPTY)
            : new RecipeCodec(tenant, Mode.VOLUME);
    return new EditTask(
        asked, write, old, codec, new TaskPages(codec, cache, memory), request.getNowMillis());
  }
}

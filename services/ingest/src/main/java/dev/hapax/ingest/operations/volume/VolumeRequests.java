package dev.hapax.ingest.operations.volume;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.ShardLayout;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.download.SegmentFetcher;
import dev.hapax.ingest.operations.limits.TransferLimits;
import dev.hapax.ingest.operations.upload.ClientFrames;
import dev.hapax.ingest.operations.upload.UploadDriver;
import dev.hapax.ingest.operations.upload.Uploader;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Call;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.KeyRefs;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.calls.AdvanceVolumeTask;
import dev.hapax.protocol.calls.BeginVolumeTask;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.calls.PageToStore;
import dev.hapax.protocol.calls.VolumeStep;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.sealed.SessionMessage;
import dev.hapax.protocol.volume.VolumeHead;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * One session's reads and writes of volumes. It fetches what the enclave asks for, and commits what
 * that makes.
 */
public final class VolumeRequests {
  public record VolumeContext(
      Cluster cluster,
      VolumeStore store,
      Uploader uploader,
      SegmentFetcher segments,
      TransferLimits limits) {}

  private final VolumeContext context;
  private final Caller caller;

  /** The version that was last read. A client that has written since names a higher revision. */
  private NamedRecipe lastRead = NamedRecipe.getDefaultInstance();

  public VolumeRequests(VolumeContext context, Caller caller) {
    this.context = context;
    this.caller = caller;
  }

  /** Returns the frame for the client. */
  public ByteString read(SessionMessage.ReadVolume read, Frame request) {
    ObjectName name = VolumeStore.nameOf(caller, Scope.Action.READ, read.getName());
    VolumeHead known = lastRead.getRecipe().getVolume().getHead();
    if (!lastRead.getName().equals(name)
        || !read.getVolumeId().equals(known.getId())
        || read.getMinRevision() > known.getRevision()) {
      lastRead = current(name, read.getKeyId(), read.getWriter());
    }
    try (TransferLimits.Permit _ = context.limits().startDownload()) {
      return run(BeginVolumeTask.newBuilder().setRequest(request).setBase(lastRead), _ -> {})
          .getReply();
    }
  }

  /**
   * The client sends its edit once its earlier writes are committed, so writes overlap until then.
   */
  public void write(SessionMessage.WriteVolume write, Frame request, ClientFrames client) {
    ObjectName name = VolumeStore.nameOf(caller, Scope.Action.WRITE, write.getName());
    Refusal.require(
        write.getBytes() >= 0
            && write.getBytes() <= VolumeLimits.MAX_WRITE_BYTES
            && write.getKeyId().size() == Limits.ID_BYTES
            && write.getKeySalt().size() <= KeyRefs.SALT_BYTES,
        "a write has up to 16 MiB, and its key's id");
    Refusal.require(
        write.getIsNew() || !write.getWriter().isEmpty() || write.getBytes() == 0,
        "only a volume's writer sends blocks");
    boolean keepsKey = write.getSourceKeyId().isEmpty();

    Optional<ObjectName> baseName =
        write.getIsNew()
            ? Optional.of(write.getSource())
                .filter(it -> !it.isEmpty())
                .map(it -> VolumeStore.nameOf(caller, Scope.Action.READ, it))
            : Optional.of(name);
    // Whoever replaces the key can make the volume unreadable.
    if (!keepsKey && baseName.equals(Optional.of(name))) {
      caller.require(Scope.Action.MANAGE, name);
      caller.require(Scope.Action.DELETE, name);
    }
    CatalogResult volume = context.store().find(caller, name);
    Uploader.StoredBlocks blocks =
        context.uploader().putBlocks(caller, name, volume, write.getBytes(), request, client);
    try (UploadDriver _ = blocks.upload()) {
      commit(write, name, blocks, beginEdit(write, request, client, blocks, baseName));
    }
  }

  private BeginVolumeTask.Builder beginEdit(
      SessionMessage.WriteVolume write,
      Frame request,
      ClientFrames client,
      Uploader.StoredBlocks blocks,
      Optional<ObjectName> baseName) {
    ByteString baseKeyId =
        write.getSourceKeyId().isEmpty() ? write.getKeyId() : write.getSourceKeyId();
    BeginVolumeTask.Builder begin =
        BeginVolumeTask.newBuilder()
            .setUpload(blocks.upload().handle())
            .setRequest(request.toBuilder().setBytes(client.next(() -> {}).data()))
            .setNowMillis(context.cluster().time().millis());
    baseName.ifPresent(it -> begin.setBase(current(it, baseKeyId, write.getWriter())));
    return begin;
  }

  private void commit(
      SessionMessage.WriteVolume write,
      ObjectName name,
      Uploader.StoredBlocks blocks,
      BeginVolumeTask.Builder begin) {
    List<PageToStore> pages = new ArrayList<>();
    Recipe.Builder recipe = run(begin, pages::addAll).getRecipe().toBuilder();
    Refusal.require(
        recipe.getKeyId().equals(write.getKeyId()),
        "the write names another key than its session has");
    recipe
        .getVolumeBuilder()
        .setKeyId(write.getKeyId())
        .setKeySalt(
            write.getSourceKeyId().isEmpty() && begin.hasBase()
                ? begin.getBase().getRecipe().getVolume().getKeySalt()
                : write.getKeySalt())
        .setCreatedMillis(begin.getNowMillis());
    CatalogCommand.PutVolume.Builder put =
        CatalogCommand.PutVolume.newBuilder()
            .setName(name)
            .setRecipe(recipe)
            .setBase(begin.getBase().getName().getKey())
            .setBaseVersion(begin.getBase().getRecipe().getVersion())
            .setWriter(write.getWriter());
    long ofPages = blocks.upload().untilAccepted(() -> blocks.upload().storePages(pages));
    put.setGeneration(Math.min(blocks.generation(), ofPages));
    context.store().run(caller, CatalogCommand.newBuilder().setPutVolume(put));
  }

  private NamedRecipe current(ObjectName name, ByteString keyId, ByteString writer) {
    CatalogResult found = context.store().find(caller, name);
    if (!found.hasRecipe()) {
      throw VolumeLimits.missing(name.getKey());
    }
    ByteString opensWith = found.getRecipe().getVolume().getKeyId();
    if (!opensWith.equals(keyId)) {
      throw new Refusal(
          Reason.FORBIDDEN,
          "the volume %s now opens with another key, %s"
              .formatted(name.getKey(), Bytes.hex(opensWith)));
    }
    VolumeLimits.requireWriter(found.getRecipe(), writer);
    return NamedRecipe.newBuilder().setName(name).setRecipe(found.getRecipe()).build();
  }

  /** Runs a task in the enclave, fetches the segments that it needs, and returns its last step. */
  private VolumeStep run(BeginVolumeTask.Builder begin, Consumer<List<PageToStore>> newPages) {
    ShardLayout layout = context.segments().layout();
    begin.setShards(layout.count());
    VolumeStep step = call(Calls.BEGIN_VOLUME_TASK, begin.build());
    long task = step.getTask();
    try {
      while (step.getReply().isEmpty() && !step.hasRecipe()) {
        step =
            context
                .segments()
                .withBodies(begin.getBase(), layout, step.getNeededList(), it -> advance(task, it));
        newPages.accept(step.getPagesList());
      }
      return step;
    } catch (Refusal refusal) {
      // A collection may have removed what only an earlier revision needed.
      boolean overtaken =
          refusal.isDamage()
              && begin.hasBase()
              && !context
                  .store()
                  .find(caller, begin.getBase().getName())
                  .getRecipe()
                  .getVersion()
                  .equals(begin.getBase().getRecipe().getVersion());
      throw overtaken ? Refusal.outdated("the volume has changed meanwhile") : refusal;
    } finally {
      context.cluster().enclave().close(task);
    }
  }

  private VolumeStep advance(long task, List<ByteString> bodies) {
    return call(
        Calls.ADVANCE_VOLUME_TASK,
        AdvanceVolumeTask.newBuilder().setTask(task).addAllBodies(bodies).build());
  }

  private <A extends MessageLite> VolumeStep call(Call<A, VolumeStep> call, A argument) {
    return context.cluster().keys().callAsTenant(caller.tenantId(), call, argument);
  }
}

package dev.hapax.upkeep.staging;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.Cluster;
import dev.hapax.messaging.CommandSender;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.calls.BeginUploadResult;
import dev.hapax.protocol.calls.FinishUpload;
import dev.hapax.protocol.calls.MakePage;
import dev.hapax.protocol.calls.OfferWindow;
import dev.hapax.protocol.calls.Pack;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.StagedVersion;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.Receipt;
import dev.hapax.protocol.shard.SegmentBatch;
import dev.hapax.protocol.shard.ShardReply;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes staged versions through steps 4 to 6 of an upload together. Each has its own in the
 * enclave.
 */
final class DestagedBatch implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DestagedBatch.class);

  private record Destination(ByteString zoneId, int shard) {}

  private record Upload(
      long handle, CatalogCommand.Destage.Entry.Builder entry, List<ByteString> segmentIds) {}

  private final Cluster cluster;
  private final long generation;
  private final int shards;
  private final CatalogCommand.Destage.Builder command = CatalogCommand.Destage.newBuilder();
  private final List<Upload> uploads = new ArrayList<>();
  private final Map<Destination, List<Segment>> segments = new LinkedHashMap<>();

  /** Their keys could not be fetched. Asking again for each version would hold up the others. */
  private final Set<ByteString> unavailableTenants = new HashSet<>();

  private int postponed;

  DestagedBatch(Cluster cluster, long generation) {
    this.cluster = cluster;
    this.generation = generation;
    shards = cluster.shards().count();
  }

  void add(StagedVersion staged) {
    CatalogCommand.Destage.Entry.Builder entry =
        command
            .addEntriesBuilder()
            .setNumber(staged.getNumber())
            .setVersion(staged.getVersion().getVersion());
    ByteString tenantId = staged.getName().getTenantId();
    if (staged.hasRecipe() && unavailableTenants.contains(tenantId)) {
      postponed++;
    } else if (staged.hasRecipe()) {
      begin(staged, entry).ifPresent(begun -> pack(begun, entry));
    }
  }

  /** Stores the chunks, and returns the command that gives the versions their new roots. */
  CatalogCommand.Destage store() {
    List<Future<ShardReply.Stored>> replies = new ArrayList<>();
    segments.forEach((to, own) -> {
      SegmentBatch empty =
          SegmentBatch.newBuilder()
              .setZoneId(to.zoneId())
              .setGeneration(generation)
              .setShards(shards)
              .build();
      replies.addAll(cluster.shards().store(to.shard(), empty, own));
    });
    Map<ByteString, Receipt> receipts = new HashMap<>();
    long oldest = Long.MAX_VALUE;
    for (Future<ShardReply.Stored> reply : replies) {
      ShardReply.Stored stored = await(reply).orElse(null);
      if (stored != null) {
        oldest = Math.min(oldest, stored.getGeneration());
        stored.getReceiptsList().forEach(it -> receipts.put(it.getSegmentId(), it));
      }
    }
    uploads.forEach(upload -> finish(upload, receipts));
    return command.setGeneration(oldest).build();
  }

  boolean hasMadeProgress() {
    return postponed < command.getEntriesCount();
  }

  private Optional<BeginUploadResult> begin(
      StagedVersion staged, CatalogCommand.Destage.Entry.Builder entry) {
    ObjectName name = staged.getName();
    BeginUpload request =
        BeginUpload.newBuilder().setName(name).setStaged(staged.getRecipe()).build();
    try {
      return Optional.of(
          cluster.keys().callAsTenant(name.getTenantId(), Calls.BEGIN_UPLOAD, request));
    } catch (Refusal refusal) {
      LOG.warn("A small object stays in the catalog: {}", refusal.getMessage());
      // A tenant's damaged key may be put back, but a damaged record cannot.
      if (refusal.reason() == Reason.DAMAGED && !(refusal.getCause() instanceof Refusal)) {
        entry.setDamaged(true);
      } else {
        unavailableTenants.add(name.getTenantId());
        postponed++;
      }
      return Optional.empty();
    }
  }

  private void pack(BeginUploadResult begun, CatalogCommand.Destage.Entry.Builder entry) {
    var upload = new Upload(begun.getUpload(), entry, new ArrayList<>());
    uploads.add(upload);
    OfferWindow offer =
        OfferWindow.newBuilder().setUpload(upload.handle()).setShards(shards).build();
    for (Window.Part part : cluster.enclave().call(Calls.OFFER_WINDOW, offer).getPartsList()) {
      Pack pack = Pack.newBuilder().setUpload(upload.handle()).setShard(part.getShard()).build();
      List<Segment> packed = cluster.enclave().call(Calls.PACK, pack).getSegmentsList();
      packed.forEach(it -> upload.segmentIds().add(it.getId()));
      // After a split, the enclave may group the chunks for more shards than there are.
      int shard = Limits.shardOf(part.getShard(), shards);
      segments
          .computeIfAbsent(new Destination(begun.getZoneId(), shard), _ -> new ArrayList<>())
          .addAll(packed);
    }
  }

  private void finish(Upload upload, Map<ByteString, Receipt> receipts) {
    if (!receipts.keySet().containsAll(upload.segmentIds())) {
      postponed++;
      return;
    }
    MakePage.Builder page = MakePage.newBuilder().setUpload(upload.handle());
    upload.segmentIds().forEach(id -> page.addReceipts(requireNonNull(receipts.get(id))));
    var _ = cluster.enclave().call(Calls.MAKE_PAGE, page.build());
    FinishUpload finish = FinishUpload.newBuilder().setUpload(upload.handle()).build();
    upload
        .entry()
        .setRoot(cluster.enclave().call(Calls.FINISH_UPLOAD, finish).getRecipe().getRoot());
  }

  /** Returns nothing if the batch has failed, so that one zone's trouble holds up no other. */
  private Optional<ShardReply.Stored> await(Future<ShardReply.Stored> reply) {
    try {
      return Optional.of(CommandSender.reply(reply));
    } catch (Refusal refusal) {
      if (refusal.reason() != Reason.OUTDATED) {
        LOG.warn("Small objects stay in the catalog for now: {}", refusal.getMessage());
        return Optional.empty();
      }
      // The next attempt needs the layout and the keys as they are now.
      cluster.shards().refreshLayout();
      segments.keySet().stream()
          .map(Destination::zoneId)
          .distinct()
          .forEach(cluster.keys()::refreshZone);
      throw refusal;
    }
  }

  @Override
  public void close() {
    uploads.forEach(it -> cluster.enclave().close(it.handle()));
  }
}

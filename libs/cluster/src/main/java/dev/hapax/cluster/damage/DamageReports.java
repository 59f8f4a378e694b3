package dev.hapax.cluster.damage;

import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.Route;
import dev.hapax.cluster.TenantLookup;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.calls.Trace;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.jobs.DamagedObjects;
import dev.hapax.protocol.jobs.JobCommand;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.shard.SegmentRecord;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Adds what reads, cycles and scrubs find to the operator's list of damaged objects. */
public record DamageReports(Cluster cluster) {
  private static final Logger LOG = LoggerFactory.getLogger(DamageReports.class);
  private static final int OBJECTS_PER_COMMAND = 200;
  private static final int BLOBS_PER_OBJECT = 8;

  /** Starts a batch for the scrub with this id. Every other finder passes 0. */
  public Batch batchOf(long scrub) {
    return new Batch(scrub);
  }

  /** Reports a read that has failed on segments which their shards have found damaged. */
  public void segmentsAreDamaged(NamedRecipe read, List<SegmentRecord> segments) {
    boolean inRecipe = segments.stream().anyMatch(it -> Format.isPage(it.getManifest()));
    report(() -> Optional.of(new Damage(read.getName(), read.getRecipe(), inRecipe, segments)));
  }

  /** Reports a missing segment, unless the version was deleted during the read. */
  public void segmentIsMissing(NamedRecipe read) {
    report(() -> Optional.of(read).filter(this::stillExists).map(it -> damageTo(it, false)));
  }

  /** Reports a recipe only if it also fails a check that the reader's key cannot affect. */
  public void recipeDoesNotOpen(NamedRecipe read) {
    report(() -> Optional.of(read).filter(this::failsItsCheck).map(it -> damageTo(it, true)));
  }

  private static Damage damageTo(NamedRecipe read, boolean inRecipe) {
    return new Damage(read.getName(), read.getRecipe(), inRecipe, List.of());
  }

  private boolean stillExists(NamedRecipe read) {
    return new TenantLookup(cluster.catalog())
        .find(read.getName().getTenantId())
        .filter(tenant ->
            cluster
                .catalog()
                .findVersion(
                    Route.of(tenant.getName()),
                    read.getName(),
                    Optional.of(VersionIds.of(read.getRecipe())))
                .hasRecipe())
        .isPresent();
  }

  private boolean failsItsCheck(NamedRecipe read) {
    try {
      return cluster
          .keymgr()
          .zoneOf(read.getName().getTenantId())
          .map(zoneId -> Trace.newBuilder().setZoneId(zoneId).setShards(1).addRecipes(read).build())
          .filter(it ->
              cluster.keys().callInZone(it.getZoneId(), Calls.TRACE, it).getDamagedIdsCount() > 0)
          .isPresent();
    } catch (Refusal refusal) {
      refusal.rethrowUnless(Reason.DAMAGED);
      return true;
    }
  }

  private void report(Supplier<Optional<Damage>> finding) {
    try {
      Batch batch = batchOf(0);
      finding.get().ifPresent(batch::add);
      batch.send();
    } catch (Refusal refusal) {
      // The reader must get the original damage, not this failure.
      LOG.warn("Damage could not be reported: {}", refusal.getMessage());
    }
  }

  /** Findings that are sent together. A batch is not thread-safe. */
  public final class Batch {
    private final long scrub;
    private final TenantLookup tenants = new TenantLookup(cluster.catalog());
    private final DamagedObjects.Builder unsent = DamagedObjects.newBuilder();
    private long counted;

    private Batch(long scrub) {
      this.scrub = scrub;
    }

    public void add(Damage damage) {
      ObjectName owner = damage.owner();
      Recipe recipe = damage.recipe();
      unsent
          .addEntriesBuilder()
          .setTenant(
              tenants
                  .find(owner.getTenantId())
                  .map(Tenant::getName)
                  .orElse(Bytes.hex(owner.getTenantId())))
          .setBucket(owner.getBucket())
          .setKey(owner.getKey())
          .setVersionId(
              recipe.getVersionState().getVersioned() ? VersionIds.text(VersionIds.of(recipe)) : "")
          .setInRecipe(damage.inRecipe())
          .addAllBlobs(Damage.blobsOf(damage.segments(), BLOBS_PER_OBJECT));
      if (unsent.getEntriesCount() == OBJECTS_PER_COMMAND) {
        send();
      }
    }

    /** Sends the findings, and returns how many objects this batch has added for a scrub so far. */
    public long send() {
      if (unsent.getEntriesCount() > 0) {
        JobCommand.Report.Builder report =
            JobCommand.Report.newBuilder().setScrub(scrub).setObjects(unsent);
        counted += cluster.state().run(JobCommand.newBuilder().setReport(report)).getCount();
        unsent.clear();
      }
      return counted;
    }
  }
}

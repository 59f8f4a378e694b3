package dev.hapax.cluster;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogReply;
import dev.hapax.protocol.jobs.ClusterState;
import dev.hapax.protocol.jobs.DamagedObjects;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.protocol.jobs.JobCommand;
import java.util.List;

/** The catalog's record of the cluster's jobs, and its ledger. */
public final class ClusterStateClient {

  private final CatalogClient catalog;

  public ClusterStateClient(CatalogClient catalog) {
    this.catalog = catalog;
  }

  public static JobCommand.Nothing nothing() {
    return JobCommand.Nothing.getDefaultInstance();
  }

  public CatalogReply run(JobCommand.Builder command) {
    return catalog.run(Route.CLUSTER_STATE, CatalogCommand.newBuilder().setJob(command));
  }

  public ClusterState read() {
    return catalog.jobs().getClusterState();
  }

  public long steadyMillis() {
    return catalog.clock().steadyMillis();
  }

  /** The last ten of each kind, oldest first. */
  public List<Job> jobs() {
    return catalog.jobs().getJobsList();
  }

  /** Refused as a conflict if the ledger has neither. */
  public void changeLayout(ShardLayout from, ShardLayout to) {
    run(
        JobCommand.newBuilder()
            .setChangeLayout(
                JobCommand.ChangeLayout.newBuilder()
                    .setFrom(from.toStored())
                    .setTo(to.toStored())));
  }

  /** Higher than any before it. */
  public long drawNumber() {
    return run(JobCommand.newBuilder().setDrawNumber(nothing())).getNumber();
  }

  /** What the last scrub has found so far, and what reads and cycles have found since it began. */
  public DamagedObjects damaged(ByteString from) {
    return catalog
        .query(Route.CLUSTER_STATE, CatalogQuery.newBuilder().setDamaged(from))
        .getDamaged();
  }
}

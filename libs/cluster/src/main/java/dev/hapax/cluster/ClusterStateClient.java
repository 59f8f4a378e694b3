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

/** The client for the cluster state and the jobs, which the catalog's first partition keeps. */
public record ClusterStateClient(CatalogClient catalog) {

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

  /** Returns the last ten jobs of each kind, oldest first. */
  public List<Job> jobs() {
    return catalog.jobs().getJobsList();
  }

  /** Changes the layout. The catalog refuses as CONFLICT if it has neither of the two. */
  public void changeLayout(ShardLayout from, ShardLayout to) {
    run(
        JobCommand.newBuilder()
            .setChangeLayout(
                JobCommand.ChangeLayout.newBuilder()
                    .setFrom(from.toStored())
                    .setTo(to.toStored())));
  }

  /** Returns a number that is higher than any drawn before. */
  public long drawNumber() {
    return run(JobCommand.newBuilder().setDrawNumber(nothing())).getNumber();
  }

  /** Returns the damage that the last scrub, and reads and cycles since its start, have found. */
  public DamagedObjects damaged(ByteString from) {
    return catalog
        .query(Route.CLUSTER_STATE, CatalogQuery.newBuilder().setDamaged(from))
        .getDamaged();
  }
}

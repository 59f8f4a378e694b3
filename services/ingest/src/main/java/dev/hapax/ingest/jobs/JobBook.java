package dev.hapax.ingest.jobs;

import com.google.protobuf.ByteString;
import dev.hapax.ingest.cluster.CatalogClient;
import dev.hapax.ingest.cluster.Route;
import dev.hapax.ingest.cluster.ShardLayout;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogReply;
import dev.hapax.protocol.jobs.DamagedObjects;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.protocol.jobs.JobCommand;
import dev.hapax.protocol.jobs.Ledger;
import java.util.List;

/** The catalog's record of the cluster's jobs, and its ledger. */
public final class JobBook {

  private final CatalogClient catalog;

  public JobBook(CatalogClient catalog) {
    this.catalog = catalog;
  }

  public static JobCommand.Nothing nothing() {
    return JobCommand.Nothing.getDefaultInstance();
  }

  public CatalogReply run(JobCommand.Builder command) {
    return catalog.run(Route.LEDGER, CatalogCommand.newBuilder().setJob(command));
  }

  public Ledger ledger() {
    return catalog.jobs().getLedger();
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
    return catalog.query(Route.LEDGER, CatalogQuery.newBuilder().setDamaged(from)).getDamaged();
  }
}

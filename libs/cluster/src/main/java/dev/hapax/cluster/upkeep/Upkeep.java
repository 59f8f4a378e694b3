package dev.hapax.cluster.upkeep;

import dev.hapax.blobstore.BlobStore;
import dev.hapax.cluster.Cluster;
import dev.hapax.protocol.catalog.Checkpoint;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.catalog.Zone;
import dev.hapax.protocol.jobs.Job;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;

/** What ingest may ask of the upkeep service, which runs in the same process. */
public interface Upkeep {
  /** The ingest program finds this through {@link java.util.ServiceLoader}. */
  interface Factory {
    /** Jobs slow down while {@code isBusy} says that tenants are moving data. */
    Upkeep create(Cluster cluster, UpkeepSettings settings, BooleanSupplier isBusy);

    /** Returns the shard count of the cluster that wrote to this blob store, if one has. */
    OptionalInt shardCountIn(BlobStore blobs);
  }

  /**
   * Returns whether the cluster may serve. A new catalog beside a blob store that holds data must
   * wait for a restore instead.
   */
  boolean establishOrWait();

  boolean isEstablished();

  /** Starts the scheduled jobs, once the cluster serves. */
  void startSchedule();

  /** Starts a job and returns its first record. Refuses as BUSY while another is in the way. */
  Job start(JobRequest request);

  /** Waits for the job's turn and then for its end. */
  Job run(JobRequest request);

  /** Returns the version of the key that the tenant's recipes are encrypted under from now on. */
  int rotateKey(Tenant tenant);

  /** Returns the version of the key that the zone's segments are encrypted under from now on. */
  int rotateKey(Zone zone);

  /** Returns the checkpoints that a restore can use, newest first. */
  List<Checkpoint> checkpoints();

  /** Ends the jobs. The cluster's last node also writes a checkpoint. */
  void stop(boolean isLastNode);
}

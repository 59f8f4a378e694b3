package dev.hapax.ingest.operations.upload;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.CatalogClient;
import dev.hapax.cluster.Cluster;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogReply;
import dev.hapax.protocol.catalog.Hold;
import dev.hapax.protocol.recipe.SegmentRef;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The catalog record that keeps a long upload's pages through any number of collections. */
final class UploadHold implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(UploadHold.class);

  private final Cluster cluster;
  private final CatalogClient catalog;
  private final Caller caller;
  private final ByteString id = Bytes.randomId();
  private final ReentrantLock lock = new ReentrantLock();
  private boolean sent;
  private boolean exists;
  private boolean closed;

  UploadHold(Cluster cluster, Caller caller) {
    this.cluster = cluster;
    catalog = cluster.catalog();
    this.caller = caller;
  }

  /**
   * Holds the pages. The catalog refuses as OUTDATED if a cycle has closed the generation, or one
   * of the parents that they copy from is gone.
   */
  CatalogReply keep(List<SegmentRef> pages, long generation, List<CatalogCommand.Source> parents) {
    lock.lock();
    try {
      if (closed) {
        throw Refusal.unavailable("the upload has ended");
      }
      sent = true;
      Hold.Builder hold =
          Hold.newBuilder()
              .addAllPages(pages)
              .setTouchedMillis(catalog.clock().latestMillis())
              .setNode(cluster.node());
      CatalogReply reply =
          send(
              CatalogCommand.PutHold.newBuilder()
                  .setHold(hold)
                  .setGeneration(generation)
                  .addAllParents(parents)
                  .setFirst(!exists));
      exists = true;
      return reply;
    } finally {
      lock.unlock();
    }
  }

  /** Returns the id, or empty. Call this only after all earlier windows have committed. */
  ByteString id() {
    return exists ? id : ByteString.EMPTY;
  }

  /** Notes that the object's commit has replaced the hold, so there is none to release. */
  void committed() {
    sent = false;
  }

  @Override
  public void close() {
    lock.lock();
    try {
      closed = true;
      if (sent) {
        send(CatalogCommand.PutHold.newBuilder());
      }
    } catch (Refusal refusal) {
      LOG.warn(
          "A failed upload keeps its data until that is found abandoned: {}", refusal.getMessage());
    } finally {
      lock.unlock();
    }
  }

  private CatalogReply send(CatalogCommand.PutHold.Builder command) {
    return catalog.run(
        caller.route(),
        CatalogCommand.newBuilder().setPutHold(command.setTenantId(caller.tenantId()).setId(id)));
  }
}

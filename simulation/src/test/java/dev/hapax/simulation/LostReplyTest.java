package dev.hapax.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.blobstore.BlobNames;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.upload.Uploader;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.recipe.Metadata;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

/** A shard commits a task's step before it replies, so a repeated step finds its work done. */
class LostReplyTest {
  @Test
  void oneCycleErasesARemovedTenantThoughTheStepsRepliesAreLost() {
    Simulation.runScript(testbed -> {
      IngestNode node = testbed.deployment.ingest.getFirst();
      TenantModel account = testbed.model.accounts.getFirst();
      Caller caller = account.caller();
      node.uploader.put(
          new Uploader.Request(
              caller,
              caller.object(TenantModel.BUCKET, "a"),
              Conditions.getDefaultInstance(),
              OptionalLong.empty()),
          Metadata.getDefaultInstance(),
          new SlowSource(testbed.run, Bytes.random(400_000), false));
      assertThat(containersOf(node)).isNotEmpty();
      account.status = TenantModel.Status.BEING_REMOVED;
      node.accounts.remove(account.tenant, CatalogCommand.Bypass.NO_LOCK);

      testbed.run.losesFirstReplies = true;
      node.jobs.start(node.collector.cycle(Operator.THOROUGH)).await();

      assertThat(containersOf(node)).isEmpty();
    });
  }

  private static List<?> containersOf(IngestNode node) {
    return node.blobs.list(BlobNames.CONTAINERS, "", 100);
  }
}

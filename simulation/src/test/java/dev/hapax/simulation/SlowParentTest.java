package dev.hapax.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.PrivacySettings;
import dev.hapax.protocol.StorageSettings;
import dev.hapax.protocol.calls.CreateZone;
import dev.hapax.protocol.catalog.Zone;
import dev.hapax.protocol.recipe.Recipe;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlowParentTest {
  @ParameterizedTest
  @CsvSource({"1,true", "31,false"})
  void anUploadGoesOnWithoutAParentThatTakesTooLongToRead(int seconds, boolean hasDeltas) {
    Simulation.runScript(testbed -> {
      IngestNode node = testbed.deployment.ingest.getFirst();
      Caller tenant = newTenant(testbed, node);
      ByteString first = Bytes.random(1 << 20);
      ByteString second = editedThroughout(first);
      node.put(tenant, "a", first);

      testbed.deployment.slowDownReads(Duration.ofSeconds(seconds));
      Recipe stored = node.put(tenant, "a", second).recipe();
      testbed.deployment.slowDownReads(Duration.ZERO);

      assertThat(stored.getCopiedBytes() > 0).isEqualTo(hasDeltas);
      assertThat(node.read(tenant, "a", second.size())).isEqualTo(second);
    });
  }

  /** With no chunk in common, the comparison takes several steps. */
  private static ByteString editedThroughout(ByteString content) {
    byte[] bytes = content.toByteArray();
    for (int at = 0; at < bytes.length; at += 4000) {
      bytes[at]++;
    }
    return Bytes.wrap(bytes);
  }

  private static Caller newTenant(Testbed testbed, IngestNode node) {
    Zone zone =
        node.accounts.createZone(
            CreateZone.newBuilder()
                .setName("with-deltas")
                .setPrivacy(PrivacySettings.exact())
                .setStorage(StorageSettings.defaults())
                .build());
    return new TenantModel(Bootstrap.addTenant(node, "editor", zone), 0, testbed.model.ticks)
        .caller();
  }
}

package dev.hapax.enclave;

import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static dev.hapax.enclave.rig.Samples.exact;
import static dev.hapax.enclave.rig.Samples.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.rig.HostRead;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.Refusals;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.calls.Plan;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.recipe.Segment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TamperedReadTest {
  private static final ByteString DATA = randomBytes(1, 700_000);

  private final MemoryHost host = new MemoryHost(1, 0);
  private final ByteString zone = host.enclaves.newZone(exact());
  private final ObjectName name = host.newName(zone);
  private final Recipe recipe = putWithTwoLeaves();

  @Test
  void aChangedHeaderOrRootIsRefused() {
    Segment root = recipe.getRoot();
    Samples.damaged(recipe.getHeader())
        .forEach(it -> assertDamaged(name, recipe.toBuilder().setHeader(it)));
    Samples.damaged(root.getBody())
        .forEach(
            it -> assertDamaged(name, recipe.toBuilder().setRoot(root.toBuilder().setBody(it))));
    assertDamaged(name, recipe.toBuilder().setRoot(root.toBuilder().setId(Bytes.randomId())));
  }

  @Test
  void partsOfAnotherVersionAreRefused() {
    Recipe other = host.put(name, randomBytes(2, DATA.size()));
    assertDamaged(name, recipe.toBuilder().setRoot(other.getRoot()));
    assertDamaged(name, recipe.toBuilder().setHeader(other.getHeader()));
  }

  @Test
  void theCatalogsFieldsMustMatchTheHeader() {
    assertDamaged(name, recipe.toBuilder().setSize(DATA.size() - 1));
    assertDamaged(name, recipe.toBuilder().setVersion(Bytes.randomId()));
    assertDamaged(name, recipe.toBuilder().setModifiedMillis(2));
  }

  @Test
  void aRecipeOpensUnderItsOwnNameOnly() {
    assertDamaged(host.newName(zone), recipe.toBuilder());
    assertDamaged(name.toBuilder().setKey("other").build(), recipe.toBuilder());
    assertDamaged(name.toBuilder().setBucket("other").build(), recipe.toBuilder());
    assertRefused(
        Reason.FORBIDDEN, () -> host.get(name.toBuilder().setMode(Mode.SEALED).build(), recipe));
  }

  @Test
  void aChangedOrSwappedPageIsRefused() {
    assertEveryBodyIsChecked(host.pages);
  }

  @Test
  void aChangedOrSwappedSegmentIsRefused() {
    assertEveryBodyIsChecked(host.segments);
  }

  @Test
  void reorderedOrMissingSegmentsAreRefused() {
    HostRead read = host.open(name, recipe);
    Plan.Step one = read.plan(0, DATA.size());
    assertRefused(Reason.DAMAGED, () -> read.assemble(one, read.bodies(one).reversed()));
    Plan.Step two = read.plan(0, DATA.size());
    assertRefused(Reason.INVALID, () -> read.assemble(two, read.bodies(two).subList(0, 1)));
  }

  private void assertEveryBodyIsChecked(Map<ByteString, Segment> store) {
    List<Segment> all = List.copyOf(store.values());
    assertThat(all).hasSizeGreaterThan(1);
    for (int i = 0; i < all.size(); i++) {
      Segment original = all.get(i);
      List<ByteString> bodies = new ArrayList<>(Samples.damaged(original.getBody()));
      bodies.add(all.get((i + 1) % all.size()).getBody());
      for (ByteString body : bodies) {
        store.put(original.getId(), original.toBuilder().setBody(body).build());
        assertDamaged(name, recipe.toBuilder());
      }
      store.put(original.getId(), original);
    }
    assertThat(host.get(name, recipe)).isEqualTo(DATA);
  }

  private void assertDamaged(ObjectName as, Recipe.Builder changed) {
    Refusals.assertRefusedAsChanged(() -> host.get(as, changed.build()));
  }

  private Recipe putWithTwoLeaves() {
    HostUpload upload = host.begin(name);
    upload.complete(upload.flush(DATA.substring(0, 400_000)));
    return upload.send(DATA.substring(400_000));
  }
}

package dev.hapax.simulation;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.dedup.shard.ShardTables;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.shard.SegmentRecord;
import dev.hapax.simulation.world.PowerCutDisk;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Damages a container, and checks that a scrub names its victims and that uploads heal them. */
final class DamageScenario {
  /** An epoch that ends between an upload and a read hides the new chunks from the repair. */
  private static final int HEALING_ATTEMPTS = 3;

  private final Testbed testbed;
  private final Run run;
  private boolean hitPage;

  DamageScenario(Testbed testbed) {
    this.testbed = testbed;
    run = testbed.run;
  }

  void inflict() {
    PowerCutDisk disk = testbed.deployment.disk;
    List<String> containers = disk.files().stream().filter(file -> idOf(file).isPresent()).toList();
    if (containers.isEmpty()) {
      return;
    }
    String file = run.pick(containers);
    int size = disk.size(file);
    int kind = run.random.nextInt(3);
    int from = kind == 2 ? 0 : run.random.nextInt(size);
    int to = kind == 0 ? from + 1 : size;
    hitPage = hasPage(idOf(file).orElseThrow(), from, to);
    run.damaged = true;
    run.note("damage to " + file + " from " + from + " to " + to + " of " + size);
    switch (kind) {
      case 0 -> disk.flipByte(file, from);
      case 1 -> disk.truncate(file, from);
      default -> disk.remove(file);
    }
  }

  /** On a quiet cluster. Afterwards no read has an excuse any more. */
  void repair() {
    if (run.oneIn(2)) {
      testbed.reader.readAll();
    }
    testbed.operator.finishSplit();
    if (hitPage || run.oneIn(2)) {
      testbed.operator.collectThoroughly();
    }
    List<String> named = scrub();
    List<KeyHistory> unreadable = testbed.reader.readAll();
    Run.check(
        named.equals(unreadable.stream().map(KeyHistory::toString).sorted().toList()),
        "the scrub names %s, but %s cannot be read",
        named,
        unreadable);
    run.tally.add(Event.DAMAGE_NAMED, named.size());
    for (KeyHistory key : unreadable) {
      if (heal(key)) {
        run.tally.count(Event.HEALING);
      } else if (mayHaveDeltas(key)) {
        replace(key);
      } else {
        Run.check(hitPage, "%s was not healed by uploading its content again", key);
        testbed.writer.delete(key);
      }
    }
    testbed.operator.collectThoroughly();
    run.damaged = false;
    testbed.operator.scrub();
  }

  private List<String> scrub() {
    return testbed.deployment.askAnyNode(node -> {
      node.jobs.start(node.scrubber.scrub(0)).await();
      return node.stateClient.damaged(ByteString.EMPTY).getEntriesList().stream()
          .map(entry -> entry.getTenant() + "/" + entry.getKey())
          .sorted()
          .toList();
    });
  }

  /** Any tenant of the zone can do it. */
  private boolean heal(KeyHistory key) {
    KeyHistory spare =
        run.pick(
                testbed.model.activeAccounts().stream()
                    .filter(other -> other.tenant.getZone().equals(key.account.tenant.getZone()))
                    .toList())
            .spare;
    List<ByteString> parts = partsOf(key);
    int attempts = key.account.tenant.getZone().equals("exact") ? 1 : HEALING_ATTEMPTS;
    for (int attempt = 0; attempt < attempts; attempt++) {
      for (ByteString part : parts) {
        testbed.writer.put(spare, part, /* stalls= */ false);
        testbed.operator.destageAll();
        Run.check(testbed.reader.read(spare), "a new upload rests on known damage");
      }
      testbed.writer.delete(spare);
      if (run.oneIn(2)) {
        testbed.deployment.onAnyNode(node -> node.backgroundRepairer.step());
      }
      if (testbed.reader.read(key)) {
        return true;
      }
    }
    return false;
  }

  private static List<ByteString> partsOf(KeyHistory key) {
    return key.visibleNow().stream()
        .flatMap(write -> write.possibleContents().stream())
        .flatMap(content -> content.parts().stream())
        .distinct()
        .toList();
  }

  /** A delta copies from chunks that the object's own content does not have. */
  private boolean mayHaveDeltas(KeyHistory key) {
    return run.tenantsWithDeltas.contains(key.account.tenant.getId())
        && partsOf(key).stream().anyMatch(it -> it.size() > Limits.SMALL_BYTES);
  }

  /** The damaged version is the parent of this upload. */
  private void replace(KeyHistory key) {
    testbed.writer.put(key, ByteString.copyFrom(partsOf(key)), /* stalls= */ false);
    Run.check(testbed.reader.read(key), "%s has inherited its parent's damage", key);
  }

  /** After a split, the page may be an heir's, in a container that its parent wrote. */
  private boolean hasPage(ByteString id, int from, int to) {
    return IntStream.range(0, testbed.deployment.shards.partitions())
        .mapToObj(testbed.deployment.shards::committed)
        .anyMatch(state -> hasPage(state, id, from, to));
  }

  private static boolean hasPage(StateView state, ByteString id, int from, int to) {
    return ShardTables.CONTAINERS.find(state, id).stream()
        .flatMap(container -> ShardTables.segmentsIn(state, id, container).values().stream())
        .filter(segment -> Format.isPage(segment.getManifest()))
        .map(SegmentRecord::getLocation)
        .anyMatch(page -> page.getOffset() < to && from < page.getOffset() + page.getLength());
  }

  private static Optional<ByteString> idOf(String file) {
    return file.startsWith(SimulatedBlobStore.ROOT)
        ? BlobNames.containerId(file.substring(SimulatedBlobStore.ROOT.length() + 1))
        : Optional.empty();
  }
}

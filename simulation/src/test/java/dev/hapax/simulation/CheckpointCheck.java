package dev.hapax.simulation;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.catalog.Checkpoint;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.upkeep.checkpoint.CheckpointStore;
import dev.hapax.upkeep.jobs.Progress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Checks on a quiet cluster that each usable checkpoint is whole and matches the model. */
record CheckpointCheck(Run simulation, Model model, CheckpointStore store, Progress progress) {
  /** Returns the versions that they hold. */
  Set<ByteString> run() {
    List<Checkpoint> usable = store.usable();
    Run.check(!usable.isEmpty(), "no checkpoint is usable");
    simulation.tally.countIf(
        usable.stream().anyMatch(Checkpoint::hasBase), Event.DIFFERENTIAL_CHECKPOINT);
    Set<ByteString> versions = new HashSet<>();
    usable.forEach(it -> compare(it, versions));
    return versions;
  }

  private void compare(Checkpoint checkpoint, Set<ByteString> versions) {
    Map<ObjectName, ByteString> roots = rootsIn(checkpoint);
    for (KeyHistory key : model.activeKeys()) {
      Optional<ByteString> version =
          Optional.ofNullable(roots.get(key.name()))
              .map(value -> Format.RECIPE.decode(value, Recipe.parser()).getVersion());
      version.ifPresent(versions::add);
      List<Write> allowed = model.asOf(checkpoint.getNumber(), key);
      Run.check(
          allowed.stream().anyMatch(write -> fits(write, version)),
          "in checkpoint %d, %s is none of %s",
          checkpoint.getNumber(),
          key,
          allowed);
    }
  }

  private Map<ObjectName, ByteString> rootsIn(Checkpoint checkpoint) {
    Map<ObjectName, ByteString> roots = new HashMap<>();
    for (int partition = 0; partition < checkpoint.getPartsCount(); partition++) {
      store
          .records(checkpoint, partition, progress)
          .forEachRemaining(entry -> roots.put(entry.getOwner(), entry.getValue()));
    }
    return roots;
  }

  private static boolean fits(Write write, Optional<ByteString> version) {
    return version
        .map(it -> !write.isDelete() && (write.version.isEmpty() || write.version.equals(it)))
        .orElse(write.isDelete());
  }
}

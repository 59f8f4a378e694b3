package dev.hapax.standalone.simulation;

import com.google.protobuf.ByteString;
import dev.hapax.ingest.checkpoint.CheckpointStore;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.catalog.Checkpoint;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** On a quiet cluster: each usable checkpoint is whole, and is the catalog of its own moment. */
record CheckpointCheck(Model model, CheckpointStore store) {
  void run() {
    List<Checkpoint> usable = store.usable();
    Run.check(!usable.isEmpty(), "no checkpoint is usable");
    usable.forEach(this::compare);
  }

  private void compare(Checkpoint checkpoint) {
    Map<ObjectName, ByteString> roots = rootsIn(checkpoint);
    for (KeyHistory key : model.activeKeys()) {
      Optional<ByteString> version =
          Optional.ofNullable(roots.get(key.name()))
              .map(value -> Format.RECIPE.decode(value, Recipe.parser()).getVersion());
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
      for (int part = 0; part < checkpoint.getParts(partition); part++) {
        store
            .readPart(checkpoint, partition, part)
            .getEntriesList()
            .forEach(entry -> roots.put(entry.getOwner(), entry.getValue()));
      }
    }
    return roots;
  }

  private static boolean fits(Write write, Optional<ByteString> version) {
    return version
        .map(it -> !write.isDelete() && (write.version.isEmpty() || write.version.equals(it)))
        .orElse(write.isDelete());
  }
}

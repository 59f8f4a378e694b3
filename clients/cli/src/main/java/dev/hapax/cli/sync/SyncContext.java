package dev.hapax.cli.sync;

import dev.hapax.cli.objects.Location;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.ObjectStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;

/** What both directions of a sync work from. */
record SyncContext(
    HapaxClient client,
    SyncSides sides,
    LocalTree local,
    SortedMap<String, ListedObject> remote,
    SyncCache cache,
    SyncReport report,
    boolean dryRun,
    Map<String, ObjectInfo> described) {

  Location objectOf(String name) {
    return sides.remote().child(name);
  }

  /** Describes these objects in one request, for the next {@link #head} of each. */
  void describe(List<String> names) {
    List<String> keys = names.stream().map(it -> objectOf(it).key()).toList();
    client.batches().head(sides.remote().bucket(), keys).forEach(it -> described.put(it.key(), it));
  }

  ObjectInfo head(String name) {
    Location object = objectOf(name);
    return Optional.ofNullable(described.remove(object.key()))
        .orElseGet(() -> client.head(object.bucket(), object.key()));
  }

  ObjectStream get(String name) {
    return client.get(objectOf(name).bucket(), objectOf(name).key());
  }
}

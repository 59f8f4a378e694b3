package dev.hapax.cli.sync;

import dev.hapax.cli.objects.Location;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.ObjectStream;
import java.util.SortedMap;

/** What both directions of a sync work from. */
record SyncContext(
    HapaxClient client,
    SyncSides sides,
    LocalTree local,
    SortedMap<String, ListedObject> remote,
    SyncCache cache,
    SyncReport report,
    boolean dryRun) {

  Location objectOf(String name) {
    return sides.remote().child(name);
  }

  ObjectInfo head(String name) {
    return client.head(objectOf(name).bucket(), objectOf(name).key());
  }

  ObjectStream get(String name) {
    return client.get(objectOf(name).bucket(), objectOf(name).key());
  }
}

package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.bucket.Versioning;
import dev.hapax.protocol.catalog.Usage;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.object.VersionState;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;

/** Changes a key's versions, and keeps usage and the index of locks in step. It checks nothing. */
final class VersionHistoryWriter {
  private final State state;
  private final ObjectName name;
  private final VersionHistory history;
  private final ByteString key;

  VersionHistoryWriter(State state, ObjectName name) {
    this.state = state;
    this.name = name;
    history = new VersionHistory(state, name);
    key = CatalogTables.objectKey(name);
  }

  /** Adds the recipe as the latest version, and returns it as it is stored. */
  Recipe add(Recipe recipe, Versioning versioning) {
    VersionState.Builder versionState =
        recipe.getVersionState().toBuilder().setVersioned(versioning == Versioning.ENABLED);
    if (versioning == Versioning.OFF) {
      versionState.clearSequence();
      history.current().ifPresent(old -> count(old, -1));
    } else {
      versionState.setSequence(
          1 + history.latest().map(it -> it.getVersionState().getSequence()).orElse(0L));
      if (versioning == Versioning.SUSPENDED) {
        history.find(VersionId.getDefaultInstance()).ifPresent(this::drop);
      }
      history.current().ifPresent(this::archive);
    }
    Recipe added = recipe.toBuilder().setVersionState(versionState).build();
    if (versionState.getMarker()) {
      CatalogTables.OBJECTS.delete(state, key);
      archive(added);
    } else {
      CatalogTables.OBJECTS.put(state, key, added);
    }
    count(added, 1);
    return added;
  }

  /** Removes a version. If that was the latest, the one before it takes its place. */
  void remove(Recipe version, Versioning versioning) {
    drop(version);
    if (versioning != Versioning.OFF && history.current().isEmpty()) {
      history.archived(1).stream()
          .filter(it -> !it.getVersionState().getMarker())
          .forEach(it -> CatalogTables.OBJECTS.put(state, key, it));
    }
  }

  void replace(Recipe old, Recipe changed) {
    if (isCurrent(old)) {
      CatalogTables.OBJECTS.put(state, key, changed);
    }
    if (isArchived(old)) {
      archive(changed);
    }
    Locks.removeFromIndex(state, name.getTenantId(), old);
    Locks.addToIndex(state, name.getTenantId(), changed);
  }

  private void archive(Recipe version) {
    CatalogTables.VERSIONS.put(state, archiveKey(version), version);
    if (!version.getVersionState().getVersioned()) {
      CatalogTables.NULL_VERSIONS.put(state, key, VersionIds.of(version));
    }
  }

  private void drop(Recipe version) {
    if (isCurrent(version)) {
      CatalogTables.OBJECTS.delete(state, key);
    }
    if (isArchived(version)) {
      CatalogTables.VERSIONS.delete(state, archiveKey(version));
      if (!version.getVersionState().getVersioned()) {
        CatalogTables.NULL_VERSIONS.delete(state, key);
      }
    }
    count(version, -1);
  }

  private void count(Recipe version, int sign) {
    if (version.getVersionState().getMarker()) {
      return;
    }
    CatalogTables.addUsage(
        state,
        name.getTenantId(),
        Usage.newBuilder()
            .setLogicalBytes(sign * version.getSize())
            .setObjects(sign)
            .setCopiedBytes(sign * version.getCopiedBytes()));
    if (sign > 0) {
      Locks.addToIndex(state, name.getTenantId(), version);
    } else {
      Locks.removeFromIndex(state, name.getTenantId(), version);
    }
  }

  private boolean isCurrent(Recipe version) {
    return history.current().filter(it -> it.getVersion().equals(version.getVersion())).isPresent();
  }

  private boolean isArchived(Recipe version) {
    return CatalogTables.VERSIONS.find(state, archiveKey(version)).isPresent();
  }

  private ByteString archiveKey(Recipe version) {
    return history.archiveKey(version.getVersionState().getSequence());
  }
}

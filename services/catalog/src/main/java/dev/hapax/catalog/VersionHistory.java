package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Predicate;

/** The versions of one key. A query reads while commands go on, so the order of reads matters. */
record VersionHistory(StateView state, ObjectName name) {
  static Refusal missing(boolean versionNamed) {
    return versionNamed
        ? new Refusal(Reason.NO_SUCH_VERSION, "the key has no such version")
        : new Refusal(Reason.NO_SUCH_OBJECT, "the bucket has no object with this key");
  }

  /** Returns empty if the key has no version, or its latest is a delete marker. */
  Optional<Recipe> current() {
    return CatalogTables.OBJECTS.find(state, CatalogTables.objectKey(name));
  }

  Optional<Recipe> latest() {
    return current().or(() -> archived(1).stream().findFirst());
  }

  Optional<Recipe> find(VersionId id) {
    Predicate<Recipe> isIt =
        it ->
            id.getVersion().isEmpty()
                ? !it.getVersionState().getVersioned()
                : it.getVersion().equals(id.getVersion());
    // The current version is read again, since a new null version may have replaced an archived
    // one.
    return current()
        .filter(isIt)
        .or(() -> inArchive(id).filter(isIt))
        .or(() -> current().filter(isIt));
  }

  void requirePlace(Recipe version, CatalogCommand.DeleteObject.Place place) {
    boolean holds =
        switch (place) {
          case ANYWHERE -> true;
          case NONCURRENT -> !isLatest(version);
          case ALONE -> isLatest(version) && archived(2).stream().allMatch(version::equals);
          case UNRECOGNIZED -> false;
        };
    if (!holds) {
      throw new Refusal(Reason.PRECONDITION_FAILED, "the key's other versions have changed");
    }
  }

  /** Returns the newest of the key's records in {@link CatalogTables#VERSIONS}. */
  Collection<Recipe> archived(int limit) {
    ByteString all = bucket().concat(VersionKeys.ofKey(name.getKey()));
    return CatalogTables.VERSIONS.page(state, all, all, limit).values();
  }

  ByteString archiveKey(long sequence) {
    return bucket().concat(VersionKeys.of(name.getKey(), sequence));
  }

  private boolean isLatest(Recipe version) {
    return latest().filter(it -> it.getVersion().equals(version.getVersion())).isPresent();
  }

  private Optional<Recipe> inArchive(VersionId id) {
    return (id.getVersion().isEmpty()
            ? CatalogTables.NULL_VERSIONS.find(state, CatalogTables.objectKey(name))
            : Optional.of(id))
        .flatMap(it -> CatalogTables.VERSIONS.find(state, archiveKey(it.getSequence())));
  }

  private ByteString bucket() {
    return CatalogTables.objectPrefix(name.getTenantId(), name.getBucket());
  }
}

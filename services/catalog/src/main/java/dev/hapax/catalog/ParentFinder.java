package dev.hapax.catalog;

import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.util.Optional;

/** Finds the objects that an upload is probably a new version of. A wrong guess costs one probe. */
record ParentFinder(StateView state, CatalogQuery.FindParents query) {
  /** Tools send about ten parts at a time, so one of this many before a part is usually stored. */
  private static final int EARLIER_PARTS = 64;

  void answer(CatalogResult.Builder result) {
    Refusal.require(query.getKeysCount() <= Limits.MAX_PARENTS, "there are too many parents");
    ObjectName name = query.getName();
    if (query.getKeysCount() > 0) {
      query
          .getKeysList()
          .forEach(key -> result.addParents(find(key).orElse(NamedRecipe.getDefaultInstance())));
    } else if (name.getUploadId().isEmpty()) {
      guess(name.getKey()).ifPresent(result::addParents);
    } else {
      guess(CatalogTables.multipart(state, name).getKey())
          .ifPresent(it -> result.addParents(it).setParentStart(startOf(name)));
    }
  }

  /** Takes the key's current version, or else that of the key before it in a series. */
  private Optional<NamedRecipe> guess(String key) {
    if (key.startsWith(Limits.BACKUP_PREFIX)) {
      return Optional.empty();
    }
    // Keys beyond the caller's limits must not even change how long the search takes.
    int fixed =
        query.getPrefixesList().stream()
            .filter(key::startsWith)
            .mapToInt(String::length)
            .min()
            .orElse(0);
    ObjectName name = query.getName();
    var series =
        new KeySeries(state, CatalogTables.objectPrefix(name.getTenantId(), name.getBucket()));
    return find(key)
        .or(() -> series.before(key, fixed).map(this::find).flatMap(Optional::stream).findFirst());
  }

  private Optional<NamedRecipe> find(String key) {
    if (query.getPrefixesCount() > 0
        && query.getPrefixesList().stream().noneMatch(key::startsWith)) {
      return Optional.empty();
    }
    ObjectName name = query.getName().toBuilder().clearUploadId().clearPart().setKey(key).build();
    return new VersionHistory(state, name)
        .current()
        .filter(it -> it.getSize() > Limits.TINY_BYTES && it.getTicket().isEmpty())
        .map(it ->
            NamedRecipe.newBuilder()
                .setName(name)
                .setRecipe(it.toBuilder().clearPartTable())
                .build());
  }

  /** Assumes that the parts are of one size, and goes on from the nearest one that is stored. */
  private long startOf(ObjectName part) {
    int number = part.getPart();
    for (int earlier = number - 1; earlier >= Math.max(1, number - EARLIER_PARTS); earlier--) {
      Optional<Recipe> stored =
          CatalogTables.PARTS.find(
              state, CatalogTables.partKey(part.toBuilder().setPart(earlier).build()));
      if (stored.isPresent()) {
        long size = stored.get().getSize();
        long end = stored.get().hasParentEnd() ? stored.get().getParentEnd() : earlier * size;
        return end + (number - 1 - earlier) * size;
      }
    }
    return (number - 1) * query.getSize();
  }
}

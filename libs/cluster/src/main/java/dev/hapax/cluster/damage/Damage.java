package dev.hapax.cluster.damage;

import dev.hapax.blobstore.BlobNames;
import dev.hapax.protocol.Locations;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.shard.SegmentRecord;
import java.util.List;

/**
 * A version that cannot be read whole.
 *
 * @param recipe the default instance if the record is a hold, or cannot be parsed
 * @param inRecipe whether the damage is in its recipe, and not in its chunks
 * @param segments the damaged segments that it needs, as far as they are known
 */
public record Damage(
    ObjectName owner, Recipe recipe, boolean inRecipe, List<SegmentRecord> segments) {
  /** Returns the blobs that would repair the segments if they were put back. */
  public static List<String> blobsOf(List<SegmentRecord> segments, int limit) {
    return segments.stream()
        .map(it -> it.hasOriginal() ? it.getOriginal() : it.getLocation())
        .filter(Locations::isPlausible)
        .map(it -> BlobNames.container(it.getContainerId()))
        .distinct()
        .sorted()
        .limit(limit)
        .toList();
  }
}

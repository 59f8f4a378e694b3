package dev.hapax.lab.leak;

import dev.hapax.lab.scheme.ServerSettings;
import dev.hapax.lab.scheme.TagTable;
import dev.hapax.lab.scheme.Zone;
import dev.hapax.lab.workload.Chunks;
import dev.hapax.lab.workload.Version;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.PrivacySettings;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.Arrays;

/**
 * How far a host can follow tags across a rotation of an exact zone without top-k. It sees one
 * upload before and one after. A new tag's candidates are the old tags that occurred in exactly the
 * same batches.
 *
 * @param tags of the second upload
 * @param linked tags with one candidate, which is the right one
 * @param narrowed tags whose candidates include the right one
 */
public record Linking(
    String before,
    String after,
    int window,
    int tags,
    int linked,
    int narrowed,
    int medianCandidates) {

  public static Linking measure(
      Chunks chunks, Version before, Version after, ServerSettings server, long seed) {
    var zone = new Zone(chunks, server.withoutTopK(), PrivacySettings.exact(0, 0), seed);
    TagTable tagTable = zone.tagTable();
    long[] oldPatterns = patterns(zone, before, chunks);
    int oldTags = tagTable.tags();
    zone.rotate();
    long[] newPatterns = patterns(zone, after, chunks);

    var oldTagsByPattern = new Long2IntOpenHashMap();
    for (int tag = 0; tag < oldTags; tag++) {
      oldTagsByPattern.addTo(oldPatterns[tagTable.chunkOf(tag)], 1);
    }
    int[] candidates = new int[tagTable.tags() - oldTags];
    int linked = 0;
    int narrowed = 0;
    for (int i = 0; i < candidates.length; i++) {
      int chunk = tagTable.chunkOf(oldTags + i);
      candidates[i] = oldTagsByPattern.get(newPatterns[chunk]);
      if (oldPatterns[chunk] == newPatterns[chunk]) {
        narrowed++;
        linked += candidates[i] == 1 ? 1 : 0;
      }
    }
    Arrays.sort(candidates);
    return new Linking(
        before.name(),
        after.name(),
        server.window(),
        candidates.length,
        linked,
        narrowed,
        candidates[candidates.length / 2]);
  }

  /**
   * Returns a hash of the set of batches that each chunk was in. A chunk has one tag in an epoch.
   */
  private static long[] patterns(Zone zone, Version version, Chunks chunks) {
    long[] patterns = new long[chunks.count()];
    zone.upload(
        version.chunks(),
        (tag, window, shard) ->
            patterns[zone.tagTable().chunkOf(tag)] +=
                HashCommon.murmurHash3((window + 1L) * Limits.SLOTS + shard));
    return patterns;
  }
}

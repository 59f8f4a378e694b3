package dev.hapax.lab.scheme;

import dev.hapax.enclave.privacy.PrivacyPolicy;
import dev.hapax.lab.workload.Chunks;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.keys.Privacy;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** A zone of the server, under the enclave's own policy code. */
public final class Zone implements Scheme {
  private final Chunks chunks;
  private final ServerSettings server;
  private final TagTable tagTable;
  private final List<ZoneShard> shards = new ArrayList<>();
  private final List<IntArrayList> batches = new ArrayList<>();

  public Zone(Chunks chunks, ServerSettings server, Privacy privacy, long seed) {
    this.chunks = chunks;
    this.server = server;
    tagTable = new TagTable(chunks);
    var random = new SplittableRandom(seed);
    for (int shard = 0; shard < server.shards(); shard++) {
      PrivacyPolicy policy = PrivacyPolicy.of(privacy, server.shards());
      shards.add(
          new ZoneShard(
              chunks,
              tagTable,
              policy,
              server.shards(),
              policy.keepsIndex() ? server.topKPerShard() : 0,
              privacy.getDummyPercent(),
              random.split()));
      batches.add(new IntArrayList());
    }
  }

  /** Tells whether top-k has room for every chunk, so that it never has to evict one. */
  public static boolean fitsInTopK(Chunks chunks, ServerSettings server) {
    int[] held = new int[server.shards()];
    for (int chunk = 0; chunk < chunks.count(); chunk++) {
      if (++held[Limits.shardOf(chunks.slot(chunk), held.length)] > server.topKPerShard()) {
        return false;
      }
    }
    return true;
  }

  @Override
  public void upload(int[] version, Host host) {
    Windows.forEach(
        version,
        server.window(),
        (offered, window) -> {
          for (int at = 0; at < offered.size(); at++) {
            int chunk = offered.getInt(at);
            batches.get(Limits.shardOf(chunks.slot(chunk), shards.size())).add(chunk);
          }
          for (int shard = 0; shard < shards.size(); shard++) {
            IntArrayList batch = batches.get(shard);
            if (!batch.isEmpty()) {
              for (int tag : shards.get(shard).write(batch)) {
                host.lookUp(tag, window, shard);
              }
              batch.clear();
            }
          }
        });
  }

  public void rotate() {
    shards.forEach(ZoneShard::startEpoch);
  }

  @Override
  public TagTable tagTable() {
    return tagTable;
  }
}

package dev.hapax.enclave.rig;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.calls.OpenObject;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.recipe.SegmentRef;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Ingest's and dedup's hosts in memory, around real enclaves. Its stores are open to tests. */
public final class MemoryHost {
  public final KeyedEnclaves enclaves;
  public final List<MemoryShard> shards = new ArrayList<>();

  /** Segments of chunks by id, in the order in which they were stored. */
  public final Map<ByteString, Segment> segments = new LinkedHashMap<>();

  /** Likewise. */
  public final Map<ByteString, Segment> pages = new LinkedHashMap<>();

  /** Of all the segments that uploads have sent, kept or not. */
  public long writtenBytes;

  /** Of all the pages and segments of parents that uploads have been brought. */
  public long comparedBytes;

  /** The top-k capacity is for each shard; 0 turns it off. */
  public MemoryHost(int shardCount, int topK) {
    this(new KeyedEnclaves(), shardCount, topK);
  }

  public MemoryHost(KeyedEnclaves enclaves, int shardCount, int topK) {
    this.enclaves = enclaves;
    for (int shard = 0; shard < shardCount; shard++) {
      shards.add(new MemoryShard(enclaves.dedup(), shard, shardCount, topK));
    }
  }

  /** Names an object of a new tenant of the zone. */
  public ObjectName newName(ByteString zoneId) {
    return ObjectName.newBuilder()
        .setTenantId(enclaves.newTenant(zoneId))
        .setBucket("bucket")
        .setKey("key")
        .setMode(Mode.GATEWAY)
        .build();
  }

  public ObjectName newSealedName(ByteString zoneId) {
    return newName(zoneId).toBuilder().setMode(Mode.SEALED).build();
  }

  /** For a client's request. */
  public HostUpload begin(ObjectName name, Frame request) {
    return new HostUpload(this, BeginUpload.newBuilder().setName(name).setRequest(request));
  }

  public HostUpload begin(ObjectName name) {
    return new HostUpload(this, name, Metadata.getDefaultInstance());
  }

  public HostUpload beginWithLimitedKey(ObjectName name, String keyId) {
    return new HostUpload(
        this, BeginUpload.newBuilder().setName(name).setLimitedKey(ByteString.copyFromUtf8(keyId)));
  }

  /** The upload is staged if it turns out to be small. */
  public HostUpload beginStaging(BeginUpload.Builder request) {
    return new HostUpload(this, request.setMayStage(true));
  }

  /** Returns the recipe with the root that names its stored chunks. */
  public Recipe destage(ObjectName name, Recipe staged) {
    try (HostUpload upload = HostUpload.ofStaged(this, name, staged)) {
      upload.complete(upload.reopen(Window.newBuilder().setLast(true).build()));
      return staged.toBuilder().setRoot(upload.finish().getRoot()).clearTicket().build();
    }
  }

  public Recipe put(ObjectName name, ByteString data) {
    return begin(name).send(data);
  }

  /** Begins a new version of the object, whose parent is an earlier one. */
  public HostUpload beginOver(ObjectName name, Recipe parent) {
    return begin(name).withParents(List.of(named(name, parent)));
  }

  public static NamedRecipe named(ObjectName name, Recipe recipe) {
    return NamedRecipe.newBuilder().setName(name).setRecipe(recipe).build();
  }

  public HostRead open(ObjectName name, Recipe recipe) {
    return new HostRead(this, OpenObject.newBuilder().setName(name).setRecipe(recipe));
  }

  /** For a client's request. */
  public HostRead open(ObjectName name, Recipe recipe, Frame request) {
    return new HostRead(
        this, OpenObject.newBuilder().setName(name).setRecipe(recipe).setRequest(request));
  }

  public ByteString get(ObjectName name, Recipe recipe) {
    try (HostRead read = open(name, recipe)) {
      return read.range(0, (int) recipe.getSize());
    }
  }

  public ByteString body(SegmentRef ref) {
    return segments.getOrDefault(ref.getId(), pages.get(ref.getId())).getBody();
  }

  public long segmentBytes() {
    return segments.values().stream().mapToLong(segment -> segment.getBody().size()).sum();
  }
}

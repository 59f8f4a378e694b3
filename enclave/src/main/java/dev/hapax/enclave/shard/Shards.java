package dev.hapax.enclave.shard;

import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.enclave.call.Handles;
import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.enclave.keys.Keyring;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Handle;
import dev.hapax.protocol.calls.OpenShard;

/** The dedup role's calls on shards. */
public final class Shards {
  private static final long LOOKUP_BYTES = 64L << 20;

  private final Keyring keyring;

  /** The limit is twice the slots, since a task may restart before its last run has closed. */
  private final Handles<Shard> shards = new Handles<>("shard", 2 * Limits.SLOTS, Shard::close);

  private final TableMemory memory = new TableMemory();
  private final MemoryBudget lookupMemory = new MemoryBudget("look-ups", LOOKUP_BYTES);

  public Shards(Keyring keyring) {
    this.keyring = keyring;
  }

  public void register(Dispatcher calls) {
    calls.on(Calls.OPEN_SHARD, this::open);
    calls.on(
        Calls.BEGIN_LOOKUP,
        request ->
            shards.get(request.getShard()).begin(keyring.zone(request.getZoneId()), request));
    calls.on(Calls.FINISH_LOOKUP, request -> shards.get(request.getShard()).finish(request));
    new EpochCalls(keyring, shards).register(calls);
    new MarkSetCalls(keyring, shards).register(calls);
    calls.closes(shards);
  }

  private Handle open(OpenShard request) {
    Refusal.require(
        request.getShard() >= 0
            && request.getShard() < request.getShards()
            && request.getShards() <= Limits.SLOTS,
        "there are 1 to 256 shards, numbered from 0");
    Refusal.require(
        request.getTopK() >= 0 && request.getTopK() <= Limits.MAX_TOP_K, "top-k is too large");
    memory.setLimit(
        request.getTableBytes() == 0 ? Limits.DEFAULT_TABLE_BYTES : request.getTableBytes());
    return Handle.newBuilder().setId(shards.add(new Shard(request, memory, lookupMemory))).build();
  }
}

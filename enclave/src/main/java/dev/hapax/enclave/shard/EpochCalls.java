package dev.hapax.enclave.shard;

import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.enclave.call.Handles;
import dev.hapax.enclave.keys.Keyring;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.CounterPage;
import dev.hapax.protocol.calls.InEpoch;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.calls.Retagged;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.shard.Epoch;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/** The dedup role's calls that end a zone's epoch, tag its index again, and keep its counters. */
final class EpochCalls {
  private final Keyring keyring;
  private final Handles<Shard> shards;

  EpochCalls(Keyring keyring, Handles<Shard> shards) {
    this.keyring = keyring;
    this.shards = shards;
  }

  void register(Dispatcher calls) {
    calls.on(Calls.ROTATE_EPOCH, request -> change(request, ZoneEpoch::rotate));
    calls.on(Calls.SWITCH_EPOCH, request -> change(request, ZoneEpoch::switchToNext));
    calls.on(Calls.RETAG, this::retag);
    calls.on(Calls.SAVE_COUNTERS, this::save);
    calls.on(Calls.LOAD_COUNTERS, this::load);
  }

  private Epoch change(InEpoch request, Consumer<ZoneEpoch> change) {
    ZoneEpoch epoch = epoch(request);
    change.accept(epoch);
    return epoch.encrypt();
  }

  private Retagged retag(InEpoch request) {
    Refusal.require(request.getEntriesCount() <= 2 * Limits.RETAG_BATCH, "the batch is too large");
    ZoneEpoch epoch = epoch(request);
    IndexCodec current = epoch.index();
    IndexCodec next = epoch.nextIndex();
    List<LookupResult.Entry> entries = new ArrayList<>();
    for (LookupResult.Entry old : request.getEntriesList()) {
      try {
        entries.add(next.retag(current, old));
      } catch (Refusal refusal) {
        // A damaged entry answers no look-up. A later build's must not be lost.
        refusal.rethrowUnless(Reason.DAMAGED);
      }
    }
    // The new tags are random to the host, so sorting by them is a shuffle.
    entries.sort(Comparator.comparing(LookupResult.Entry::getTag, Bytes::compare));
    return Retagged.newBuilder().addAllEntries(entries).build();
  }

  private CounterPage save(InEpoch request) {
    ZoneEpoch epoch = epoch(request);
    return shards
        .get(request.getShard())
        .withSavedCounters(epoch, tables -> tables.save(epoch, request.getPosition()));
  }

  private None load(InEpoch request) {
    ZoneEpoch epoch = epoch(request);
    return shards
        .get(request.getShard())
        .withSavedCounters(
            epoch,
            tables -> {
              tables.load(epoch, request.getPosition() == 0, request.getCounterRecordsList());
              return None.getDefaultInstance();
            });
  }

  private ZoneEpoch epoch(InEpoch request) {
    return shards
        .get(request.getShard())
        .epoch(keyring.zone(request.getZoneId()), request.getEpoch(), request.getNowMillis());
  }
}

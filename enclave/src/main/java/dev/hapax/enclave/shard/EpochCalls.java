package dev.hapax.enclave.shard;

import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.enclave.call.Handles;
import dev.hapax.enclave.keys.Keyring;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.CounterPage;
import dev.hapax.protocol.calls.LoadCounters;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.calls.Retag;
import dev.hapax.protocol.calls.RetagResult;
import dev.hapax.protocol.calls.SaveCounters;
import dev.hapax.protocol.calls.StoredEpoch;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.shard.Epoch;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The dedup role's calls that end a zone's epoch, retag its index, and keep its counters. */
final class EpochCalls {
  private final Keyring keyring;
  private final Handles<Shard> shards;

  EpochCalls(Keyring keyring, Handles<Shard> shards) {
    this.keyring = keyring;
    this.shards = shards;
  }

  void register(Dispatcher calls) {
    calls.on(Calls.ROTATE_EPOCH, this::rotate);
    calls.on(Calls.RETAG, this::retag);
    calls.on(Calls.SAVE_COUNTERS, this::save);
    calls.on(Calls.LOAD_COUNTERS, this::load);
  }

  private Epoch rotate(StoredEpoch request) {
    ZoneEpoch epoch = epoch(request);
    epoch.rotate();
    return epoch.encrypt();
  }

  private RetagResult retag(Retag request) {
    Refusal.require(request.getEntriesCount() <= 2 * Limits.RETAG_BATCH, "the batch is too large");
    ZoneEpoch epoch = epoch(request.getEpoch());
    IndexCodec current = epoch.index();
    IndexCodec next = epoch.nextIndex();
    List<LookupResult.Entry> entries = new ArrayList<>();
    for (LookupResult.Entry old : request.getEntriesList()) {
      try {
        entries.add(next.retag(current, old));
      } catch (Refusal refusal) {
        // A damaged entry answers no look-up and is dropped. A later build's entry must stay.
        refusal.rethrowUnless(Reason.DAMAGED);
      }
    }
    // The new tags are random to the host, so sorting by them is a shuffle.
    entries.sort(Comparator.comparing(LookupResult.Entry::getTag, Bytes::compare));
    RetagResult.Builder result = RetagResult.newBuilder().addAllEntries(entries);
    if (request.getLast()) {
      epoch.switchToNext();
      result.setNextEpoch(epoch.encrypt());
    }
    return result.build();
  }

  private CounterPage save(SaveCounters request) {
    ZoneEpoch epoch = epoch(request.getEpoch());
    return shards
        .get(request.getEpoch().getShard())
        .withSavedCounters(epoch, tables -> tables.save(epoch, request.getOffset()));
  }

  private None load(LoadCounters request) {
    ZoneEpoch epoch = epoch(request.getEpoch());
    return shards
        .get(request.getEpoch().getShard())
        .withSavedCounters(
            epoch,
            tables -> {
              tables.load(epoch, request.getFirst(), request.getRecordsList());
              return None.getDefaultInstance();
            });
  }

  private ZoneEpoch epoch(StoredEpoch request) {
    return shards
        .get(request.getShard())
        .epoch(keyring.zone(request.getZoneId()), request.getEpoch(), request.getNowMillis());
  }
}

package dev.hapax.enclave.shard;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.segment.Address;
import dev.hapax.enclave.segment.Exchange;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.BeginLookup;
import dev.hapax.protocol.calls.FinishLookup;
import dev.hapax.protocol.calls.Lookup;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.calls.OpenShard;
import dev.hapax.protocol.recipe.Manifest;
import dev.hapax.protocol.shard.DirectoryEntry;
import dev.hapax.protocol.shard.Offer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One shard's tables and its look-up in progress. The host reads its index between the two calls.
 */
final class Shard {
  private static final int MAX_LOOKUP_CHUNKS = 32 * 1024;

  /** About what a look-up holds for a chunk: fingerprint, tag and two map entries. */
  private static final long LOOKUP_BYTES_PER_CHUNK = 320;

  /** The fingerprints of an offer or of a written segment, under its id. */
  private record Group(ByteString id, List<ByteString> fingerprints, boolean uncounted) {}

  private record Pending(
      Exchange exchange, boolean offer, List<Group> groups, IndexLookup lookup) {}

  private final int number;
  private final int shards;
  private final long tableBytes;
  private final @Nullable HotChunks hot;
  private final MemoryBudget lookupMemory;
  private @Nullable Pending pending;
  private boolean closed;

  Shard(OpenShard request, MemoryBudget lookupMemory) {
    this.lookupMemory = lookupMemory;
    number = request.getShard();
    shards = request.getShards();
    tableBytes = tableBytes(request);
    hot = request.getTopK() == 0 ? null : new HotChunks(request.getTopK());
  }

  static long tableBytes(OpenShard request) {
    return request.getTopK() == 0 ? 0 : HotChunks.bytesFor(request.getTopK());
  }

  long tableBytes() {
    return tableBytes;
  }

  synchronized Lookup begin(ZoneKeys zone, BeginLookup request) {
    Refusal.require(!closed, "the shard is closed");
    dropPending();
    var exchange = new Exchange(zone);
    List<Group> groups = open(exchange, request);
    Refusal.require(chunksIn(groups.stream()) <= MAX_LOOKUP_CHUNKS, "the look-up is too large");
    int occurrences = chunksIn(groups.stream().filter(Group::uncounted));
    Epochs.Current current =
        epochs(zone).forLookup(request.getEpoch(), occurrences, request.getNowMillis());

    // Top-k would carry a chunk from one epoch into the next, so it serves exact zones only.
    var lookup =
        new IndexLookup(
            new IndexCodec(zone, current.tagKey()), zone.privacy().hasExact() ? hot : null);
    for (Group group : groups) {
      for (ByteString fingerprint : group.fingerprints()) {
        Refusal.require(
            Limits.shardOf(Address.slotOf(fingerprint), shards) == number,
            "a chunk was sent to the wrong shard");
        lookup.want(fingerprint, group.uncounted());
      }
    }
    lookupMemory.take(bytesHeldFor(groups));
    pending = new Pending(exchange, request.hasOffer(), groups, lookup);
    return Lookup.newBuilder().setEpoch(current.epoch()).addAllTags(lookup.tags()).build();
  }

  synchronized LookupResult finish(FinishLookup request) {
    Pending begun = pending;
    dropPending();
    if (begun == null) {
      throw Refusal.invalid("the shard has no look-up in progress");
    }
    IndexLookup lookup = begun.lookup();
    long generation = request.getGeneration();
    LookupResult.Builder result =
        LookupResult.newBuilder()
            .setChunks(chunksIn(begun.groups().stream()))
            .setDamagedValues(lookup.accept(request.getValuesList()));
    for (Group group : begun.groups()) {
      if (begun.offer()) {
        List<Address> known = group.fingerprints().stream().map(lookup::addressOf).toList();
        result.setAnswer(begun.exchange().sealAnswer(group.id(), generation, known));
      } else {
        result.addReceipts(
            begun.exchange().sealReceipt(group.id(), generation, claim(lookup, group)));
      }
    }
    return result.addAllEntries(lookup.finish()).build();
  }

  synchronized void close() {
    closed = true;
    dropPending();
  }

  Epochs epochs(ZoneKeys zone) {
    return new Epochs(zone, number, shards);
  }

  private void dropPending() {
    if (pending != null) {
      lookupMemory.giveBack(bytesHeldFor(pending.groups()));
      pending = null;
    }
  }

  private static long bytesHeldFor(List<Group> groups) {
    return chunksIn(groups.stream()) * LOOKUP_BYTES_PER_CHUNK;
  }

  private static List<Address> claim(IndexLookup lookup, Group segment) {
    List<Address> addresses = new ArrayList<>();
    for (ByteString fingerprint : segment.fingerprints()) {
      var stored = new Address(Address.slotOf(fingerprint), segment.id(), addresses.size());
      addresses.add(lookup.claim(fingerprint, stored));
    }
    return addresses;
  }

  /** The ids are copied, or they would keep the whole request alive. */
  private static List<Group> open(Exchange exchange, BeginLookup request) {
    if (request.hasOffer()) {
      Offer offer = request.getOffer();
      return List.of(new Group(Bytes.detach(offer.getId()), exchange.openOffer(offer), true));
    }
    List<Group> groups = new ArrayList<>();
    for (DirectoryEntry entry : request.getWritten().getEntriesList()) {
      Manifest manifest = exchange.openManifest(entry.getSegmentId(), entry.getManifest());
      groups.add(
          new Group(
              Bytes.detach(entry.getSegmentId()),
              Exchange.split(manifest.getFingerprints()),
              !manifest.getOffered()));
    }
    return groups;
  }

  private static int chunksIn(Stream<Group> groups) {
    return groups.mapToInt(group -> group.fingerprints().size()).sum();
  }
}

package dev.hapax.enclave.shard;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.segment.Address;
import dev.hapax.enclave.segment.Contents;
import dev.hapax.enclave.segment.Exchange;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.calls.BeginLookup;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.shard.DirectoryEntry;
import dev.hapax.protocol.shard.Offer;
import dev.hapax.protocol.shard.Wound;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** What a look-up is about: an offer, or segments that lie in a container. */
sealed interface Subject {
  static Subject open(ZoneKeys zone, Exchange exchange, BeginLookup request) {
    if (request.hasOffer()) {
      Offer offer = request.getOffer();
      return new Offered(Bytes.detach(offer.getId()), exchange.openOffer(offer));
    }
    List<Contents> segments = new ArrayList<>();
    for (DirectoryEntry entry : request.getWritten().getEntriesList()) {
      Contents contents = Contents.open(exchange, entry.getSegmentId(), entry.getManifest());
      // A restore may come upon garbage under a retired key. No upload may be pointed at that.
      segments.add(
          zone.isRetired(entry.getDataKey())
              ? contents.with(contents.chunks().stream().map(it -> it.withLost(true)).toList())
              : contents);
    }
    return new Written(segments, request.getWritten().getAgain());
  }

  /** The flag says whether this is an occurrence that has not been counted yet. */
  void forEachFingerprint(BiConsumer<ByteString, Boolean> visitor);

  int chunks();

  int occurrences();

  Stream<Contents.Entry> lost();

  void answer(IndexLookup lookup, Exchange exchange, long generation, LookupResult.Builder result);

  record Offered(ByteString id, List<ByteString> fingerprints) implements Subject {
    @Override
    public void forEachFingerprint(BiConsumer<ByteString, Boolean> visitor) {
      fingerprints.forEach(fingerprint -> visitor.accept(fingerprint, true));
    }

    @Override
    public int chunks() {
      return fingerprints.size();
    }

    @Override
    public int occurrences() {
      return chunks();
    }

    @Override
    public Stream<Contents.Entry> lost() {
      return Stream.empty();
    }

    @Override
    public void answer(
        IndexLookup lookup, Exchange exchange, long generation, LookupResult.Builder result) {
      result.setAnswer(
          exchange.sealAnswer(
              id, generation, fingerprints.stream().map(lookup::addressOf).toList()));
    }
  }

  /** The index gets the chunks that the segments yield, and loses those that they no longer do. */
  record Written(List<Contents> segments, boolean again) implements Subject {
    @Override
    public void forEachFingerprint(BiConsumer<ByteString, Boolean> visitor) {
      for (Contents segment : segments) {
        segment
            .chunks()
            .forEach(chunk -> visitor.accept(chunk.fingerprint(), isUncounted(segment)));
      }
    }

    @Override
    public int chunks() {
      return segments.stream().mapToInt(it -> it.chunks().size()).sum();
    }

    @Override
    public int occurrences() {
      return segments.stream().filter(this::isUncounted).mapToInt(it -> it.chunks().size()).sum();
    }

    @Override
    public Stream<Contents.Entry> lost() {
      return segments.stream().flatMap(it -> it.chunks().stream()).filter(Contents.Entry::lost);
    }

    @Override
    public void answer(
        IndexLookup lookup, Exchange exchange, long generation, LookupResult.Builder result) {
      lost().forEach(chunk -> lookup.disown(chunk.fingerprint(), chunk.address()));
      for (Contents segment : segments) {
        List<Address> addresses =
            segment.chunks().stream()
                .filter(chunk -> !chunk.lost())
                .map(chunk -> lookup.claim(chunk.fingerprint(), chunk.address()))
                .toList();
        // An upload takes a receipt's addresses by position, so it must have one for every chunk.
        if (!again && segment.isWhole()) {
          result.addReceipts(exchange.sealReceipt(segment.segmentId(), generation, addresses));
        }
      }
      segments.stream()
          .filter(Contents::isDamaged)
          .forEach(segment -> result.addWounds(wound(lookup, segment)));
    }

    private boolean isUncounted(Contents segment) {
      return !again && !segment.offered();
    }

    private static Wound wound(IndexLookup lookup, Contents segment) {
      List<ByteString> donors =
          segment.chunks().stream()
              .filter(Contents.Entry::lost)
              .map(chunk -> lookup.addressOf(chunk.fingerprint()))
              .filter(Address::exists)
              .map(Address::segmentId)
              .distinct()
              .sorted(ByteString.unsignedLexicographicalComparator())
              .toList();
      return Wound.newBuilder().setSegmentId(segment.segmentId()).addAllDonorIds(donors).build();
    }
  }
}

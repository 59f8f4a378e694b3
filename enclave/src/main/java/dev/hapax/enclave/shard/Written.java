package dev.hapax.enclave.shard;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.privacy.PrivacyPolicy;
import dev.hapax.enclave.privacy.Senders;
import dev.hapax.enclave.segment.Address;
import dev.hapax.enclave.segment.Contents;
import dev.hapax.enclave.segment.ShardMessages;
import dev.hapax.protocol.calls.BeginLookup;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.calls.SegmentVerdict;
import dev.hapax.protocol.shard.DirectoryEntry;
import dev.hapax.protocol.shard.SegmentRepair;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The index gets the chunks that these segments yield, and loses those that they no longer do. */
final class Written implements Subject {
  private final ShardMessages exchange;
  private final boolean again;
  private final boolean takesFixedTime;
  private final List<Contents> segments = new ArrayList<>();
  private final List<ByteString> retiredIds = new ArrayList<>();

  /** Their manifests must say which copies they hold, or damage could not find their entries. */
  private final List<Contents> givenCopies = new ArrayList<>();

  private final Map<Copy, List<Copy>> donors = new HashMap<>();

  Written(
      ZoneKeys zone,
      ShardMessages exchange,
      BeginLookup.Written request,
      Predicate<ByteString> isOwn) {
    this.exchange = exchange;
    again = request.getAgain();
    takesFixedTime = !again && (zone.privacy().getAlwaysWrite() || !Senders.trustEachOther(zone));
    if (request.getInherited() && PrivacyPolicy.of(zone.privacy(), 1).hasShortEpochs()) {
      // Indexing them would link their epochs to the new shard's first.
      return;
    }
    for (DirectoryEntry entry : request.getEntriesList()) {
      Contents contents = Contents.decrypt(exchange, entry.getSegmentId(), entry.getManifest());
      if (again) {
        // From before a split, it may also hold chunks that are now another shard's.
        contents =
            contents.with(
                contents.chunks().stream().filter(it -> isOwn.test(it.fingerprint())).toList());
      }
      // A restore may come upon garbage under a retired key. No upload may be pointed at that.
      if (zone.isRetired(entry.getDataKey())) {
        retiredIds.add(entry.getSegmentId());
      } else {
        segments.add(contents);
      }
    }
  }

  @Override
  public int chunks() {
    return segments.stream().mapToInt(it -> it.chunks().size()).sum();
  }

  @Override
  public Stream<ByteString> fingerprints() {
    return entries().map(Contents.Entry::fingerprint);
  }

  @Override
  public int writes(long countedIn) {
    return segments.stream()
        .filter(it -> isUncounted(it, countedIn))
        .mapToInt(it -> it.chunks().size())
        .sum();
  }

  @Override
  public int lostChunks() {
    return (int) lost().count();
  }

  @Override
  public void ask(IndexLookup lookup, Tally tally) {
    lost().forEach(chunk -> lookup.distrustTopK(chunk.fingerprint()));
    for (int i = 0; i < segments.size(); i++) {
      boolean counts = isUncounted(segments.get(i), tally.countedIn());
      if (counts) {
        segments.set(i, count(segments.get(i), tally));
      }
      long sender = senderOf(segments.get(i));
      segments.get(i).chunks().forEach(chunk -> lookup.want(Copy.of(chunk), sender, counts));
    }
    lost().forEach(chunk -> donors.computeIfAbsent(Copy.of(chunk), tally::donorsFor));
    donors
        .values()
        .forEach(copies -> copies.forEach(copy -> lookup.want(copy, Senders.NONE, false)));
  }

  @Override
  public void answer(IndexLookup lookup, long generation, LookupResult.Builder result) {
    lost().forEach(chunk -> lookup.disown(Copy.of(chunk), chunk.address()));
    for (Contents segment : segments) {
      List<Address> addresses =
          segment.chunks().stream()
              .filter(chunk -> !chunk.lost())
              .map(chunk -> lookup.claim(Copy.of(chunk), senderOf(segment), chunk.address()))
              .toList();
      // An upload takes a receipt's addresses by position, so it must have one for every chunk.
      if (!again && segment.isWhole()) {
        result.addReceipts(exchange.encryptReceipt(segment.segmentId(), generation, addresses));
        surplusOf(segment, lookup).ifPresent(result::addSurplus);
      }
    }
    segments.stream()
        .filter(Contents::isDamaged)
        .forEach(segment -> result.addSegmentRepairs(repair(lookup, segment)));
    result.addAllRetiredIds(retiredIds);
    for (Contents segment : givenCopies) {
      result
          .addManifestsBuilder()
          .setSegmentId(segment.segmentId())
          .setManifest(segment.encrypt(exchange));
    }
    if (takesFixedTime) {
      result.setIdleWrites(Math.max(0, chunks() - lookup.changes()));
    }
  }

  /**
   * A manifest names only the first sender. If that alone came back, it would learn that it was.
   */
  private long senderOf(Contents segment) {
    return again ? Senders.NONE : segment.sender();
  }

  /**
   * No receipt has named the chunks that the index had elsewhere, so nothing can need them. What is
   * left of a sealed segment is compressed chunk by chunk, which pays only if half of it goes.
   */
  private Optional<SegmentVerdict> surplusOf(Contents segment, IndexLookup lookup) {
    return segment
        .judge(exchange, chunk -> !lookup.addressOf(Copy.of(chunk)).equals(chunk.address()))
        .filter(it -> !segment.sealed() || it.getDropped() >= it.getKept());
  }

  /** A copy that was given in an earlier epoch is no copy of this one. */
  private boolean isUncounted(Contents segment, long countedIn) {
    return !again && (!segment.offered() || segment.countedIn() != countedIn);
  }

  private Contents count(Contents segment, Tally tally) {
    Contents counted =
        segment.counted(
            tally.countedIn(),
            segment.chunks().stream()
                .map(chunk -> chunk.withCopy(tally.count(chunk.fingerprint()).number()))
                .toList());
    if (tally.countedIn() != 0) {
      givenCopies.add(counted);
    }
    return counted;
  }

  private Stream<Contents.Entry> entries() {
    return segments.stream().flatMap(it -> it.chunks().stream());
  }

  private Stream<Contents.Entry> lost() {
    return entries().filter(Contents.Entry::lost);
  }

  private SegmentRepair repair(IndexLookup lookup, Contents segment) {
    List<ByteString> donorIds =
        segment.chunks().stream()
            .filter(Contents.Entry::lost)
            .flatMap(chunk ->
                requireNonNull(donors.get(Copy.of(chunk))).stream()
                    .map(lookup::addressOf)
                    .filter(Address::exists))
            .map(Address::segmentId)
            .distinct()
            .sorted(ByteString.unsignedLexicographicalComparator())
            .toList();
    return SegmentRepair.newBuilder()
        .setSegmentId(segment.segmentId())
        .addAllDonorIds(donorIds)
        .build();
  }
}

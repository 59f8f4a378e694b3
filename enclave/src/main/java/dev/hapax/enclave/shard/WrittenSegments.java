package dev.hapax.enclave.shard;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.privacy.PrivacyPolicy;
import dev.hapax.enclave.privacy.Senders;
import dev.hapax.enclave.segment.Address;
import dev.hapax.enclave.segment.SegmentContents;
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

/** A look-up that indexes the chunks of stored segments, and unindexes their lost chunks. */
final class WrittenSegments implements LookupInput {
  private final ShardMessages messages;
  private final boolean registeredBefore;
  private final boolean takesFixedTime;
  private final List<SegmentContents> segments = new ArrayList<>();
  private final List<ByteString> retiredIds = new ArrayList<>();

  /** These need manifests that name their copies, or a repair could not find their entries. */
  private final List<SegmentContents> givenCopies = new ArrayList<>();

  private final Map<Copy, List<Copy>> donors = new HashMap<>();

  WrittenSegments(
      ZoneKeys zone,
      ShardMessages messages,
      BeginLookup.Written request,
      Predicate<ByteString> isOwn) {
    this.messages = messages;
    registeredBefore = request.getRegisteredBefore();
    takesFixedTime =
        !registeredBefore && (zone.privacy().getAlwaysWrite() || !Senders.trustEachOther(zone));
    if (request.getInherited() && PrivacyPolicy.of(zone.privacy(), 1).hasShortEpochs()) {
      // Indexing these segments would link their epochs to the new shard's first epoch.
      return;
    }
    for (DirectoryEntry entry : request.getEntriesList()) {
      SegmentContents contents =
          SegmentContents.decrypt(messages, entry.getSegmentId(), entry.getManifest());
      if (registeredBefore) {
        // A segment from before a split may also hold chunks that are now another shard's.
        contents =
            contents.with(
                contents.chunks().stream().filter(it -> isOwn.test(it.fingerprint())).toList());
      }
      // A restore may find garbage under a retired key, and no upload may be pointed at it.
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
    return entries().map(SegmentContents.Entry::fingerprint);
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
  public void addTo(IndexLookup lookup, BatchCounter counter) {
    lost().forEach(chunk -> lookup.evictFromTopK(chunk.fingerprint()));
    for (int i = 0; i < segments.size(); i++) {
      boolean counts = isUncounted(segments.get(i), counter.countedIn());
      if (counts) {
        segments.set(i, count(segments.get(i), counter));
      }
      long sender = senderOf(segments.get(i));
      segments.get(i).chunks().forEach(chunk -> lookup.want(Copy.of(chunk), sender, counts));
    }
    lost().forEach(chunk -> donors.computeIfAbsent(Copy.of(chunk), counter::donorsFor));
    donors
        .values()
        .forEach(copies -> copies.forEach(copy -> lookup.want(copy, Senders.NONE, false)));
  }

  @Override
  public void complete(IndexLookup lookup, long generation, LookupResult.Builder result) {
    lost().forEach(chunk -> lookup.removeLost(Copy.of(chunk), chunk.address()));
    for (SegmentContents segment : segments) {
      List<Address> addresses =
          segment.chunks().stream()
              .filter(chunk -> !chunk.lost())
              .map(chunk -> lookup.putIfAbsent(Copy.of(chunk), senderOf(segment), chunk.address()))
              .toList();
      // An upload takes a receipt's addresses by position, so it must have one for every chunk.
      if (!registeredBefore && segment.isWhole()) {
        result.addReceipts(messages.encryptReceipt(segment.segmentId(), generation, addresses));
        surplusOf(segment, lookup).ifPresent(result::addSurplus);
      }
    }
    segments.stream()
        .filter(SegmentContents::isDamaged)
        .forEach(segment -> result.addSegmentRepairs(repair(lookup, segment)));
    result.addAllRetiredIds(retiredIds);
    for (SegmentContents segment : givenCopies) {
      result
          .addManifestsBuilder()
          .setSegmentId(segment.segmentId())
          .setManifest(segment.encrypt(messages));
    }
    if (takesFixedTime) {
      result.setDummyWrites(Math.max(0, chunks() - lookup.changes()));
    }
  }

  /** A manifest names only the first sender. If it alone kept its right, it would learn that. */
  private long senderOf(SegmentContents segment) {
    return registeredBefore ? Senders.NONE : segment.sender();
  }

  /**
   * Drops the chunks that the index had elsewhere. No receipt names them, so nothing needs them.
   * The rest of a sealed segment is compressed chunk by chunk, which pays only if half of it goes.
   */
  private Optional<SegmentVerdict> surplusOf(SegmentContents segment, IndexLookup lookup) {
    return segment
        .verdict(messages, chunk -> !lookup.addressOf(Copy.of(chunk)).equals(chunk.address()))
        .filter(it -> !segment.sealed() || it.getDropped() >= it.getKept());
  }

  /** A copy number from an earlier epoch means nothing in this one. */
  private boolean isUncounted(SegmentContents segment, long countedIn) {
    return !registeredBefore && (!segment.offered() || segment.countedIn() != countedIn);
  }

  private SegmentContents count(SegmentContents segment, BatchCounter counter) {
    SegmentContents counted =
        segment.counted(
            counter.countedIn(),
            segment.chunks().stream()
                .map(chunk -> chunk.withCopy(counter.count(chunk.fingerprint()).number()))
                .toList());
    if (counter.countedIn() != 0) {
      givenCopies.add(counted);
    }
    return counted;
  }

  private Stream<SegmentContents.Entry> entries() {
    return segments.stream().flatMap(it -> it.chunks().stream());
  }

  private Stream<SegmentContents.Entry> lost() {
    return entries().filter(SegmentContents.Entry::lost);
  }

  private SegmentRepair repair(IndexLookup lookup, SegmentContents segment) {
    List<ByteString> donorIds =
        segment.chunks().stream()
            .filter(SegmentContents.Entry::lost)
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

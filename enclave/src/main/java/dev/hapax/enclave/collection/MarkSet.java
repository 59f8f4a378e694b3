package dev.hapax.enclave.collection;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.segment.Address;
import dev.hapax.enclave.segment.AddressWord;
import dev.hapax.enclave.segment.SegmentContents;
import dev.hapax.enclave.segment.ShardMessages;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.OpenMarkSet;
import dev.hapax.protocol.calls.SegmentVerdict;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.shard.DirectoryEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The addresses that one shard must keep in one generation: those that marking found, and those
 * that the shard has handed out. The set stays in the enclave because its changes would show how
 * often chunks recur. In a scrub it holds the readable addresses instead.
 */
public final class MarkSet {
  private static final int FEWEST_ENTRIES = 8;

  private final long generation;
  private final long bytes;
  private final AddressSet set;

  public MarkSet(OpenMarkSet request) {
    generation = request.getGeneration();
    bytes = bytesFor(request);
    set = new AddressSet(request.getSlots(), request.getFrom());
  }

  public static long bytesFor(OpenMarkSet request) {
    Refusal.require(
        request.getSlots() >= FEWEST_ENTRIES,
        "a mark set needs " + FEWEST_ENTRIES + " entries or more");
    Refusal.require(
        request.getFrom() >= 0 && request.getFrom() <= Limits.MARK_SET_END,
        "a mark set cannot start there");
    return (long) request.getSlots() * Limits.MARK_SET_ENTRY_BYTES;
  }

  public long generation() {
    return generation;
  }

  public long bytes() {
    return bytes;
  }

  public long reached() {
    return set.reached();
  }

  public void pin(Address address) {
    if (address.exists()) {
      set.add(AddressWord.of(address));
    }
  }

  public void pinPages(List<ByteString> ids) {
    ids.forEach(id -> set.add(AddressWord.ofPage(id)));
  }

  public void mark(ZoneKeys zone, ByteString marksBox) {
    new ShardMessages(zone).decryptMarks(marksBox).forEach(set::add);
  }

  public boolean lacksAny(ZoneKeys zone, ByteString marksBox) {
    return new ShardMessages(zone).decryptMarks(marksBox).stream().anyMatch(set::lacks);
  }

  public boolean isDead(Address address) {
    return set.lacks(AddressWord.of(address));
  }

  /** Adds what a scrub can read. The host leaves out the pages that it knows to be damaged. */
  public void markReadable(ZoneKeys zone, List<DirectoryEntry> segments) {
    var messages = new ShardMessages(zone);
    for (DirectoryEntry segment : segments) {
      if (Format.isPage(segment.getManifest())) {
        set.add(AddressWord.ofPage(segment.getSegmentId()));
      } else {
        contentsOf(messages, segment).stream()
            .flatMap(contents -> contents.chunks().stream())
            .filter(chunk -> !chunk.lost())
            .forEach(chunk -> pin(chunk.address()));
      }
    }
  }

  /** Returns a verdict on each segment that holds something dead. */
  public List<SegmentVerdict> sweep(ZoneKeys zone, List<DirectoryEntry> segments) {
    var messages = new ShardMessages(zone);
    List<SegmentVerdict> verdicts = new ArrayList<>();
    for (DirectoryEntry segment : segments) {
      if (!Format.isPage(segment.getManifest())) {
        contentsOf(messages, segment)
            .flatMap(it -> it.verdict(messages, chunk -> isDead(chunk.address())))
            .ifPresent(verdicts::add);
      } else if (set.lacks(AddressWord.ofPage(segment.getSegmentId()))) {
        verdicts.add(SegmentVerdict.newBuilder().setSegmentId(segment.getSegmentId()).build());
      }
    }
    return verdicts;
  }

  /** Returns nothing for a damaged manifest. Its segment stays, and a scrub names its objects. */
  private static Optional<SegmentContents> contentsOf(
      ShardMessages messages, DirectoryEntry segment) {
    try {
      return Optional.of(
          SegmentContents.decrypt(messages, segment.getSegmentId(), segment.getManifest()));
    } catch (Refusal refusal) {
      refusal.rethrowUnless(Reason.DAMAGED);
      return Optional.empty();
    }
  }
}

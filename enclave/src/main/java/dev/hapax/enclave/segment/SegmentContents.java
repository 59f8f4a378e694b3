package dev.hapax.enclave.segment;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Prf;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.calls.SegmentVerdict;
import dev.hapax.protocol.recipe.Manifest;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** A segment's decrypted manifest. A thinned one omits the chunks that collection dropped. */
public record SegmentContents(
    ByteString segmentId,
    List<Entry> chunks,
    boolean offered,
    boolean sealed,
    boolean thinned,
    long countedIn,
    long sender) {
  /** A lost chunk is still needed, but the body does not yield it. */
  public record Entry(ByteString fingerprint, int copy, Address address, boolean lost) {
    public Entry withLost(boolean isLost) {
      return new Entry(fingerprint, copy, address, isLost);
    }

    public Entry withCopy(int number) {
      return new Entry(fingerprint, number, address, lost);
    }
  }

  public static SegmentContents decrypt(
      ShardMessages messages, ByteString segmentId, ByteString box) {
    Manifest manifest = messages.decryptManifest(segmentId, box);
    // The id is copied, or it would keep the whole request in memory.
    ByteString id = Bytes.detach(segmentId);
    Set<Integer> lost = Set.copyOf(manifest.getLostList());
    List<Entry> chunks = new ArrayList<>();
    for (ByteString fingerprint : Bytes.split(manifest.getFingerprints(), Prf.BYTES)) {
      int ordinal =
          manifest.getOrdinalsCount() == 0 ? chunks.size() : manifest.getOrdinals(chunks.size());
      chunks.add(
          new Entry(
              fingerprint,
              manifest.getCountedIn() == 0 ? 0 : manifest.getCopies(chunks.size()),
              new Address(Address.slotOf(fingerprint), id, ordinal),
              lost.contains(ordinal)));
    }
    return new SegmentContents(
        id,
        chunks,
        manifest.getOffered(),
        manifest.getSealed(),
        manifest.getThinned(),
        manifest.getCountedIn(),
        manifest.getSender());
  }

  public SegmentContents with(List<Entry> others) {
    return new SegmentContents(
        segmentId,
        others,
        offered,
        sealed,
        thinned || others.size() < chunks.size(),
        countedIn,
        sender);
  }

  /** Returns these contents with the copies that the chunks were given in this epoch. */
  public SegmentContents counted(long epochId, List<Entry> withCopies) {
    return new SegmentContents(segmentId, withCopies, offered, sealed, thinned, epochId, sender);
  }

  /** Returns whether the segment still has every chunk that its upload put in it. */
  public boolean isWhole() {
    return !thinned && !isDamaged();
  }

  public boolean isDamaged() {
    return chunks.stream().anyMatch(Entry::lost);
  }

  /** Says what to drop from the segment. Returns nothing if no chunk is dead. */
  public Optional<SegmentVerdict> verdict(ShardMessages messages, Predicate<Entry> isDead) {
    SegmentContents kept = with(chunks.stream().filter(isDead.negate()).toList());
    int dropped = chunks.size() - kept.chunks.size();
    if (dropped == 0) {
      return Optional.empty();
    }
    return Optional.of(
        SegmentVerdict.newBuilder()
            .setSegmentId(segmentId)
            .setKept(kept.chunks.size())
            .setDropped(dropped)
            .setDamaged(kept.isDamaged())
            .setManifest(kept.chunks.isEmpty() ? ByteString.EMPTY : kept.encrypt(messages))
            .build());
  }

  /** Leaves out the sender, which matters only when the segment arrives. */
  public ByteString encrypt(ShardMessages messages) {
    Manifest.Builder manifest =
        Manifest.newBuilder()
            .setFingerprints(Bytes.join(chunks.stream().map(Entry::fingerprint).toList()))
            .setOffered(offered)
            .setSealed(sealed)
            .setThinned(thinned)
            .setCountedIn(countedIn);
    for (Entry chunk : chunks) {
      manifest.addOrdinals(chunk.address().ordinal());
      if (countedIn != 0) {
        manifest.addCopies(chunk.copy());
      }
      if (chunk.lost()) {
        manifest.addLost(chunk.address().ordinal());
      }
    }
    return messages.encryptManifest(segmentId, manifest.build());
  }
}

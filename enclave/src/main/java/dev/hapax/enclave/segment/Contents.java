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

/**
 * A segment's manifest, chunk by chunk. Once thinned, it leaves out the chunks that collection
 * dropped.
 */
public record Contents(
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

  public static Contents decrypt(ShardMessages exchange, ByteString segmentId, ByteString box) {
    Manifest manifest = exchange.decryptManifest(segmentId, box);
    // A copy, or it would keep the whole request alive.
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
    return new Contents(
        id,
        chunks,
        manifest.getOffered(),
        manifest.getSealed(),
        manifest.getThinned(),
        manifest.getCountedIn(),
        manifest.getSender());
  }

  public Contents with(List<Entry> others) {
    return new Contents(
        segmentId,
        others,
        offered,
        sealed,
        thinned || others.size() < chunks.size(),
        countedIn,
        sender);
  }

  /** Its chunks with the copies that they got in the epoch of this mark. */
  public Contents counted(long mark, List<Entry> withCopies) {
    return new Contents(segmentId, withCopies, offered, sealed, thinned, mark, sender);
  }

  /** Whether it has every chunk that its upload put in it. */
  public boolean isWhole() {
    return !thinned && !isDamaged();
  }

  public boolean isDamaged() {
    return chunks.stream().anyMatch(Entry::lost);
  }

  /** Empty if none of its chunks is dead. */
  public Optional<SegmentVerdict> judge(ShardMessages exchange, Predicate<Entry> isDead) {
    Contents kept = with(chunks.stream().filter(isDead.negate()).toList());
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
            .setManifest(kept.chunks.isEmpty() ? ByteString.EMPTY : kept.encrypt(exchange))
            .build());
  }

  /** Without the sender, which counts only when the segment arrives. */
  public ByteString encrypt(ShardMessages exchange) {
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
    return exchange.encryptManifest(segmentId, manifest.build());
  }
}

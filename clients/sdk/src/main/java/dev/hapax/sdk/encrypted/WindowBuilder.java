package dev.hapax.sdk.encrypted;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.ChunkCipher;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.ClientEncryptionLimits;
import dev.hapax.protocol.encrypted.Claim;
import dev.hapax.protocol.encrypted.KeyRecipe;
import dev.hapax.sdk.prover.ClientProver;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The strips that will be claimed together, with each distinct chunk once. */
final class WindowBuilder {
  // Upper bounds on a claim's bytes for each strip, for each chunk, and for its proof.
  private static final int STRIP_BYTES = Aead.OVERHEAD + 40;
  private static final int CHUNK_BYTES = Key.BYTES + ClientEncryptionLimits.ID_BYTES + 5;
  private static final int PROOF_BYTES = 512;

  /** A claim, and the ciphertexts that it names. */
  record Encrypted(Claim claim, List<ByteString> chunks) {}

  private final List<PackedStrip> strips = new ArrayList<>();
  private final Map<ByteString, Integer> indexes = new LinkedHashMap<>();
  private final List<ByteString> chunks = new ArrayList<>();
  private int chunkBytes;
  private int claimBytes = PROOF_BYTES;

  int chunkBytes() {
    return chunkBytes;
  }

  boolean isEmpty() {
    return strips.isEmpty();
  }

  boolean hasRoomFor(PackedStrip strip, int maxChunkBytes) {
    return strips.size() < ClientEncryptionLimits.MAX_CLAIM_STRIPS
        && chunks.size() + strip.chunks().size() <= ClientEncryptionLimits.MAX_CLAIM_CHUNKS
        && chunkBytes + strip.chunks().stream().mapToInt(WindowBuilder::encryptedBytes).sum()
            <= maxChunkBytes
        && claimBytes + claimBytesOf(strip) <= ClientEncryptionLimits.MAX_FRAME_BYTES;
  }

  void add(PackedStrip strip) {
    strips.add(strip);
    claimBytes += claimBytesOf(strip);
    for (PackedStrip.Chunk chunk : strip.chunks()) {
      if (indexes.putIfAbsent(chunk.fingerprint(), chunks.size()) == null) {
        chunks.add(chunk.bytes());
        chunkBytes += encryptedBytes(chunk);
      }
    }
  }

  List<ByteString> fingerprints() {
    return List.copyOf(indexes.keySet());
  }

  /** Encrypts the window. The keys are in the order of {@link #fingerprints}. */
  Encrypted encrypt(
      List<ByteString> keys,
      RecipeBoxes boxes,
      int part,
      boolean last,
      ClientProver.Voucher voucher) {
    List<ByteString> ciphertexts =
        IntStream.range(0, chunks.size())
            .mapToObj(i -> ChunkCipher.encrypt(keys.get(i), chunks.get(i)))
            .toList();
    Claim.Builder claim =
        Claim.newBuilder()
            .setIds(Bytes.join(ciphertexts.stream().map(Bytes::sha256).toList()))
            .setLast(last);
    ciphertexts.forEach(it -> claim.addLengths(it.size()));
    for (PackedStrip strip : strips) {
      List<Integer> rows =
          strip.chunks().stream().map(it -> requireNonNull(indexes.get(it.fingerprint()))).toList();
      KeyRecipe recipe =
          strip.recipe().toBuilder()
              .setPart(part)
              .setLast(last && claim.getStripsCount() == strips.size() - 1)
              .setKeys(Bytes.join(rows.stream().map(keys::get).toList()))
              .build();
      claim
          .addStripsBuilder()
          .setLength(strip.length())
          .addAllChunks(rows)
          .setBox(boxes.encrypt(recipe));
    }
    if (!ciphertexts.isEmpty()) {
      voucher.vouch(claim, ciphertexts);
    }
    return new Encrypted(claim.build(), ciphertexts);
  }

  private static int encryptedBytes(PackedStrip.Chunk chunk) {
    return chunk.bytes().size() + ChunkCipher.OVERHEAD;
  }

  private static int claimBytesOf(PackedStrip strip) {
    return STRIP_BYTES + strip.recipe().getSerializedSize() + CHUNK_BYTES * strip.chunks().size();
  }
}

package dev.hapax.enclave.upload;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.ClientEncryptionLimits;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.FeedResult;
import dev.hapax.protocol.calls.Pack;
import dev.hapax.protocol.calls.PackResult;
import dev.hapax.protocol.calls.PrepareWindow;
import dev.hapax.protocol.calls.PrepareWindowResult;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.encrypted.Claim;
import dev.hapax.protocol.encrypted.Supply;
import dev.hapax.protocol.encrypted.WantedChunks;
import dev.hapax.protocol.recipe.Strip;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** An upload that its client has cut and encrypted. Each claim is checked, and becomes a window. */
final class ClaimedUpload extends Upload<ClaimedWindow> {
  /** The slack lets an object of a few bytes pass the check on its stated size. */
  private static final int SLACK_BYTES = 1024;

  private final ClaimedChunk.Fingerprinter fingerprinter;
  private long claimedBytes;

  ClaimedUpload(Start start, MemoryBudget memory) {
    super(start, memory);
    fingerprinter = new ClaimedChunk.Fingerprinter(zone);
  }

  synchronized FeedResult claim(Claim claim, boolean proven) {
    Refusal.require(
        claim.getSerializedSize() <= ClientEncryptionLimits.MAX_FRAME_BYTES
            && claim.getStripsCount() <= ClientEncryptionLimits.MAX_CLAIM_STRIPS,
        "the claim is too large");
    List<ClaimedChunk> chunks = chunksOf(claim);
    List<Strip> strips = claim.getStripsList().stream().map(it -> checked(it, chunks)).toList();
    long length = strips.stream().mapToLong(Strip::getLength).sum();
    int chunkBytes = claim.getLengthsList().stream().mapToInt(it -> it).sum();
    long stored = chunkBytes + strips.stream().mapToLong(Strip::getSerializedSize).sum();
    requireRoomFor(length);
    Refusal.require(
        chunkBytes <= ClientEncryptionLimits.MAX_CLAIM_BYTES,
        "a claim's chunks have at most 6 MiB");
    Refusal.require(
        length > 0 || (claim.getLast() && size() == 0),
        "only an empty object has a claim without strips");
    // The quota counts the size that the client states.
    Refusal.require(
        claimedBytes + stored <= 2 * (size() + length) + SLACK_BYTES,
        "the chunks are more than twice the size that they are said to hold");

    var window = new ClaimedWindow(chunks, strips, proven, claim.getLast());
    memory.take(window.heldBytes());
    claimedBytes += stored;
    grow(length, claim.getLast());
    return FeedResult.newBuilder()
        .setWindow(add(window))
        .setSize(shownSize())
        .setClaimedBytes(chunkBytes)
        .build();
  }

  @Override
  synchronized Window offer(long number, int shardsNow) {
    return offerBy(number, shardsNow, (window, shards) -> window.offer(zone, sender, shards));
  }

  /** Asks the client for chunks. {@code toFrame} encrypts the question for the client alone. */
  PrepareWindowResult ask(PrepareWindow request, Function<WantedChunks, ByteString> toFrame) {
    BitSet places;
    int bytes;
    synchronized (this) {
      ClaimedWindow window = window(request.getWindow());
      places = window.ask(request.getAnswersMap(), memory);
      bytes = window.bytesAt(places);
    }
    if (places.isEmpty()) {
      return PrepareWindowResult.getDefaultInstance();
    }
    byte[] bits =
        Arrays.copyOf(places.toByteArray(), ClientEncryptionLimits.MAX_CLAIM_CHUNKS / Byte.SIZE);
    return PrepareWindowResult.newBuilder()
        .setFrame(
            toFrame.apply(
                WantedChunks.newBuilder()
                    .setWindow(request.getWindow())
                    .setPlaces(Bytes.wrap(bits))
                    .build()))
        .setWantedBytes(bytes)
        .build();
  }

  synchronized FeedResult supply(Supply supply) {
    FeedResult.Builder fed = FeedResult.newBuilder().setSize(shownSize());
    return (window(supply.getWindow()).supply(supply.getChunksList())
            ? fed.setSupplied(supply.getWindow())
            : fed)
        .build();
  }

  @Override
  PackResult pack(Pack request) {
    WindowPart part;
    Set<Chunk> toWrite;
    synchronized (this) {
      ClaimedWindow window = window(request.getWindow());
      toWrite = window.toWrite();
      part = window.part(request.getShard());
    }
    return PackResult.newBuilder().addAllSegments(part.pack(toWrite)).build();
  }

  /** Rounds the size down, since a claim ends where a chunk does, and that is not public. */
  private long shownSize() {
    return hasLastBlock() ? size() : size() - size() % Limits.SEALED_STRIDE_BYTES;
  }

  private List<ClaimedChunk> chunksOf(Claim claim) {
    List<ByteString> ids =
        Bytes.split(Bytes.detach(claim.getIds()), ClientEncryptionLimits.ID_BYTES);
    Refusal.require(
        ids.size() == claim.getLengthsCount()
            && ids.size() <= ClientEncryptionLimits.MAX_CLAIM_CHUNKS
            && new HashSet<>(ids).size() == ids.size(),
        "a claim has up to "
            + ClientEncryptionLimits.MAX_CLAIM_CHUNKS
            + " distinct ids, and a length for each");
    List<ClaimedChunk> chunks = new ArrayList<>();
    for (int i = 0; i < ids.size(); i++) {
      int length = claim.getLengths(i);
      Refusal.require(
          length >= ClientEncryptionLimits.MIN_CHUNK_BYTES
              && length <= ClientEncryptionLimits.MAX_CHUNK_BYTES,
          "a chunk has 256 bytes to 72 KiB");
      chunks.add(fingerprinter.chunkOf(ids.get(i), length));
    }
    return chunks;
  }

  /** Checks a strip, and returns a copy without any field that this build does not know. */
  private static Strip checked(Strip strip, List<ClaimedChunk> chunks) {
    List<Integer> rows = strip.getChunksList();
    Refusal.require(
        strip.getLength() > 0
            && strip.getLength() <= ClientEncryptionLimits.MAX_STRIP_BYTES
            && rows.size() <= ClientEncryptionLimits.MAX_STRIP_CHUNKS
            && rows.stream().allMatch(row -> row >= 0 && row < chunks.size())
            && rows.stream().mapToInt(row -> chunks.get(row).content().length()).sum()
                <= ClientEncryptionLimits.MAX_STRIP_BYTES,
        "a strip has up to 1 MiB, in up to 64 of its claim's chunks");
    return Strip.newBuilder()
        .setLength(strip.getLength())
        .addAllChunks(rows)
        .setBox(Bytes.detach(strip.getBox()))
        .build();
  }
}

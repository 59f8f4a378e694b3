package dev.hapax.enclave.upload;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.segment.Address;
import dev.hapax.enclave.segment.OfferAnswer;
import dev.hapax.enclave.segment.Padding;
import dev.hapax.enclave.segment.SegmentCodec;
import dev.hapax.enclave.segment.ShardMessages;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.Manifest;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.Answer;
import dev.hapax.protocol.shard.Offer;
import dev.hapax.protocol.shard.Receipt;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One shard's chunks of a window, from the offer to the receipts. */
final class WindowPart {
  /** A regrouped window is one that has been reopened with another shard count than its first. */
  enum Attempt {
    FIRST,
    REOPENED,
    REGROUPED
  }

  /** The chunks that need not be written. With NOTHING, the shard gets no offer. */
  enum Skipping {
    NOTHING,
    OWN,
    KNOWN
  }

  /**
   * The settings that all parts of a window share.
   *
   * @param padding the padding of a sealed segment with few chunks
   */
  record Settings(ZoneKeys zone, Mode mode, long sender, Skipping skipping, Padding padding) {
    Settings withoutOffer() {
      return new Settings(zone, mode, sender, Skipping.NOTHING, padding);
    }
  }

  /** With this many chunks or more, a segment's size says little about any one of them. */
  private static final int MANY_CHUNKS = 8;

  /** A volume's segment has sixteen blocks, since a read of one block decrypts all of them. */
  private static final int VOLUME_SEGMENT_BYTES =
      16 * SegmentCodec.roomFor(VolumeLimits.BLOCK_BYTES);

  private final ZoneKeys zone;
  private final Settings settings;
  private final List<Chunk> chunks;
  private final @Nullable Offer offer;
  private final Map<ByteString, List<Chunk>> awaitingReceipt = new HashMap<>();
  private final Map<Chunk, Integer> copies = new HashMap<>();
  private final boolean sealed;
  private final int segmentBytes;
  private final Attempt attempt;
  private boolean packed;
  private long countedIn;

  WindowPart(Settings settings, List<Chunk> chunks, Attempt attempt) {
    Mode mode = settings.mode();
    // A client's ciphertext does not compress, so no grouping of it tells the host anything.
    sealed = mode == Mode.SEALED || mode == Mode.VOLUME;
    segmentBytes = mode == Mode.VOLUME ? VOLUME_SEGMENT_BYTES : SegmentCodec.MAX_CHUNK_BYTES;
    this.attempt = attempt;
    this.settings = settings;
    zone = settings.zone();
    this.chunks = chunks;
    offer =
        settings.skipping() == Skipping.NOTHING
            ? null
            : new ShardMessages(zone).encryptOffer(settings.sender(), fingerprints(chunks));
  }

  Window.Part describe(int shard) {
    Window.Part.Builder part = Window.Part.newBuilder().setShard(shard);
    return (offer == null ? part : part.setOffer(offer)).build();
  }

  /** Gives the chunks that may be skipped their addresses, and returns the others. */
  synchronized List<Chunk> applyAnswer(Answer answer) {
    Refusal.require(!packed, "this part of the window is packed already");
    return offer == null
        ? chunks
        : placeSkippedChunks(new ShardMessages(zone).decryptAnswer(offer.getId(), answer));
  }

  /** Returns segments that hold those of this part's chunks that are among the given ones. */
  synchronized List<Segment> pack(Collection<Chunk> among) {
    Refusal.require(!packed, "this part of the window is packed already");
    Set<Chunk> missing = new HashSet<>(among);
    List<Segment> segments = new ArrayList<>();
    if (attempt == Attempt.FIRST && !sealed) {
      looseRuns(chunks.stream().filter(missing::contains).toList())
          .forEach(run -> segments.add(segmentOf(run, false)));
    } else if (attempt == Attempt.FIRST) {
      // The host can make any chunks seem missing, and must not choose which are compressed
      // together.
      List<Chunk> loose = new ArrayList<>();
      for (List<Chunk> run : runsWithAnyOf(missing)) {
        List<Chunk> wanted = run.stream().filter(missing::contains).toList();
        if (4 * roomFor(wanted) >= 3 * roomFor(run)) {
          segments.add(segmentOf(run, false));
        } else {
          loose.addAll(wanted);
        }
      }
      looseRuns(loose).forEach(run -> segments.add(segmentOf(run, true)));
    } else {
      // The host names the shard count, and could vary it to have other chunks compressed together.
      boolean separately = sealed && attempt == Attempt.REGROUPED;
      runsWithAnyOf(missing).forEach(run -> segments.add(segmentOf(run, separately)));
    }
    packed = true;
    return segments;
  }

  /** Takes the packed chunks' addresses from the receipts, which are keyed by segment id. */
  synchronized void applyReceipts(Map<ByteString, Receipt> receipts) {
    Refusal.require(packed, "a part of the window has not been packed");
    var messages = new ShardMessages(zone);
    awaitingReceipt.forEach((id, run) -> {
      Receipt receipt = receipts.get(id);
      if (receipt == null) {
        throw Refusal.invalid("a segment of the window has no receipt");
      }
      List<Address> addresses = messages.decryptReceipt(receipt);
      for (int i = 0; i < run.size(); i++) {
        run.get(i).placeAt(addresses.get(i));
      }
    });
  }

  private Segment segmentOf(List<Chunk> run, boolean separately) {
    ByteString id = Bytes.randomId();
    Manifest.Builder manifest =
        Manifest.newBuilder()
            .setFingerprints(Bytes.join(fingerprints(run)))
            .setOffered(offer != null)
            .setSealed(sealed)
            .setSender(settings.sender())
            .setCountedIn(countedIn);
    if (countedIn != 0) {
      run.forEach(chunk -> manifest.addCopies(requireNonNull(copies.get(chunk))));
    }
    List<ByteBuffer> content = run.stream().map(Chunk::bytes).toList();
    Padding padding = sealed && run.size() < MANY_CHUNKS ? settings.padding() : Padding.USUAL;
    awaitingReceipt.put(id, run);
    return Segment.newBuilder()
        .setId(id)
        .setBody(SegmentCodec.encrypt(zone, id, content, separately, padding))
        .setContentBytes(SegmentCodec.contentBytes(content, padding))
        .setManifest(new ShardMessages(zone).encryptManifest(id, manifest.build()))
        .build();
  }

  private List<Chunk> placeSkippedChunks(OfferAnswer answer) {
    countedIn = answer.countedIn();
    List<Chunk> missing = new ArrayList<>();
    for (int i = 0; i < chunks.size(); i++) {
      OfferAnswer.ChunkStatus status = answer.chunks().get(i);
      if (countedIn != 0) {
        copies.put(chunks.get(i), status.copy());
      }
      if (status.own() || (settings.skipping() == Skipping.KNOWN && status.address().exists())) {
        chunks.get(i).placeAt(status.address());
      } else {
        missing.add(chunks.get(i));
      }
    }
    return missing;
  }

  /**
   * The runs are the same whatever is missing. The host can reopen a window at will and make any
   * chunks seem missing, and must not get to compare the compressed sizes of its choices.
   */
  private List<List<Chunk>> runsWithAnyOf(Set<Chunk> wanted) {
    return runs(chunks).stream().filter(run -> run.stream().anyMatch(wanted::contains)).toList();
  }

  /** Rewritten chunks lie far from the new ones, so a read would fetch a mixed segment twice. */
  private List<List<Chunk>> looseRuns(List<Chunk> chunks) {
    return chunks.stream().collect(Collectors.partitioningBy(Chunk::isRewritten)).values().stream()
        .flatMap(alike -> runs(alike).stream())
        .toList();
  }

  /** Tar headers die sooner, so they get their own segments, which then go without compaction. */
  private List<List<Chunk>> runs(List<Chunk> chunks) {
    return chunks.stream().collect(Collectors.partitioningBy(Chunk::isTarFraming)).values().stream()
        .flatMap(alike -> evenRuns(alike).stream())
        .toList();
  }

  /** Splits in stream order and about evenly, since a short last segment would compress badly. */
  private List<List<Chunk>> evenRuns(List<Chunk> chunks) {
    int left = roomFor(chunks);
    List<List<Chunk>> runs = new ArrayList<>();
    for (int next = 0; next < chunks.size(); ) {
      int target = Math.ceilDiv(left, Math.ceilDiv(left, segmentBytes));
      int first = next;
      int size = 0;
      while (next < chunks.size() && size < target && next - first < Limits.MAX_SEGMENT_CHUNKS) {
        int length = SegmentCodec.roomFor(chunks.get(next).length());
        if (size + length > segmentBytes) {
          break;
        }
        size += length;
        next++;
      }
      runs.add(chunks.subList(first, next));
      left -= size;
    }
    return runs;
  }

  private static int roomFor(List<Chunk> chunks) {
    return chunks.stream().mapToInt(it -> SegmentCodec.roomFor(it.length())).sum();
  }

  private static List<ByteString> fingerprints(List<Chunk> chunks) {
    return chunks.stream().map(Chunk::fingerprint).toList();
  }
}

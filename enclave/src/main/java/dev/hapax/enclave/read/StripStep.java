package dev.hapax.enclave.read;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.recipe.Extent;
import dev.hapax.enclave.recipe.Row;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.calls.Plan;
import dev.hapax.protocol.encrypted.ServedStrips;
import dev.hapax.protocol.recipe.Strip;
import dev.hapax.protocol.recipe.Strips;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A read step over whole strips of a client-encrypted object, which the client decrypts. */
final class StripStep implements Step {
  private static final int MAX_CHUNK_BYTES = Limits.MAX_STEP_BYTES / 4 * 3;

  private final ServedStrips.Builder served = ServedStrips.newBuilder();

  /** The extents of the strips that are sent. */
  private final List<Extent> extents = new ArrayList<>();

  private final ReadStep chunks;
  private final boolean fits;
  private long chunkBytes;

  private StripStep(List<PageWalk.Node> leaves, Range whole, Range covered, int shards) {
    Set<Extent> unsent = new LinkedHashSet<>();
    Map<Extent, Integer> places = new HashMap<>();
    for (PageWalk.Node leaf : leaves) {
      Strips strips = leaf.page().getStrips();
      var range = new Range(leaf.start(), leaf.start());
      for (Strip strip : strips.getStripsList()) {
        range = new Range(range.end(), range.end() + strip.getLength());
        if (range.within(whole).length() <= 0 || chunkBytes > MAX_CHUNK_BYTES) {
          continue;
        }
        List<Extent> own =
            strip.getChunksList().stream().map(row -> Extent.at(strips.getChunks(), row)).toList();
        chunkBytes += strip.getSerializedSize() + own.stream().mapToLong(Extent::length).sum();
        if (range.within(covered).length() > 0) {
          add(strip, range.start(), own, places);
        } else {
          unsent.addAll(own);
        }
      }
    }
    chunks = new ReadStep(shards, /* hasChecksums= */ false);
    fits =
        chunkBytes <= MAX_CHUNK_BYTES
            && Stream.concat(extents.stream(), unsent.stream()).map(Row::of).allMatch(chunks::add);
  }

  /**
   * Plans to decrypt the chunks of {@code whole}, and to send the strips that touch {@code
   * covered}. Returns nothing if that is too much for one step.
   */
  static Optional<StripStep> of(
      List<PageWalk.Node> leaves,
      Range whole,
      Range covered,
      Range sent,
      int shards,
      boolean isRepeat) {
    var step = new StripStep(leaves, whole, covered, shards);
    step.served.setLength((int) sent.length());
    var _ = step.chunks.repeated(isRepeat);
    return Optional.of(step).filter(it -> it.fits);
  }

  private void add(Strip strip, long start, List<Extent> own, Map<Extent, Integer> places) {
    if (served.getStripsCount() == 0) {
      served.setStart(start);
    }
    Strip.Builder sent = strip.toBuilder().clearChunks().setBox(Bytes.detach(strip.getBox()));
    for (Extent extent : own) {
      if (places.putIfAbsent(extent, extents.size()) == null) {
        extents.add(extent);
      }
      sent.addChunks(requireNonNull(places.get(extent)));
    }
    served.addStrips(sent);
  }

  @Override
  public long heldBytes() {
    return chunks.heldBytes() + 4L * served.build().getSerializedSize();
  }

  @Override
  public Plan.Step describe(long id) {
    return chunks.describe(id).toBuilder().setLength(served.getLength()).build();
  }

  @Override
  public ByteString assemble(SegmentCache segments, List<ByteString> bodies) {
    ByteString joined = chunks.assemble(segments, bodies);
    ServedStrips.Builder whole = served.clone();
    int at = 0;
    for (Extent extent : extents) {
      whole.addChunks(joined.substring(at, at + extent.length()));
      at += extent.length();
    }
    return Bytes.wrap(Format.SERVED_STRIPS.encode(whole.build()));
  }
}

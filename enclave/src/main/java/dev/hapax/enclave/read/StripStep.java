package dev.hapax.enclave.read;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.recipe.Extent;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.calls.Plan;
import dev.hapax.protocol.encrypted.Served;
import dev.hapax.protocol.recipe.Strip;
import dev.hapax.protocol.recipe.Strips;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Whole strips of a client-encrypted object, with their chunks, for the client to open. */
final class StripStep implements Step {
  private final Served.Builder served = Served.newBuilder();
  private final List<Extent> extents = new ArrayList<>();
  private final ReadStep chunks;

  /** It ends with a strip where it can, so that the next step does not send that one again. */
  StripStep(Strips leaf, long leafStart, long position, int wanted, int shards) {
    int next = 0;
    long end = leafStart;
    while (position - end >= leaf.getStrips(next).getLength()) {
      end += leaf.getStrips(next++).getLength();
    }
    served.setStart(end);
    Map<Integer, Integer> places = new HashMap<>();
    Set<HeldSegment> segments = new HashSet<>();
    long chunkBytes = 0;
    for (Strip strip : leaf.getStripsList().subList(next, leaf.getStripsCount())) {
      for (int row : strip.getChunksList()) {
        Extent extent = Extent.at(leaf.getChunks(), row);
        segments.add(HeldSegment.with(extent.address(), shards));
        chunkBytes += extent.length();
      }
      boolean fits =
          end + strip.getLength() - position <= wanted
              && chunkBytes <= Math.min(2L * wanted, Limits.MAX_STEP_BYTES / 2)
              && segments.size() <= ReadStep.maxSegmentsFor(wanted);
      if (!fits && served.getStripsCount() > 0) {
        break;
      }
      Strip.Builder sent = strip.toBuilder().clearChunks();
      for (int row : strip.getChunksList()) {
        if (places.putIfAbsent(row, extents.size()) == null) {
          extents.add(Extent.at(leaf.getChunks(), row));
        }
        sent.addChunks(requireNonNull(places.get(row)));
      }
      served.addStrips(sent.setBox(Bytes.detach(strip.getBox())));
      end += strip.getLength();
    }
    served.setLength((int) Math.min(end - position, wanted));
    chunks = new ReadStep(extents, shards, /* hasChecksums= */ false);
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
  public ByteString assemble(OpenedSegments segments, List<ByteString> bodies) {
    ByteString joined = chunks.assemble(segments, bodies);
    Served.Builder whole = served.clone();
    int at = 0;
    for (Extent extent : extents) {
      whole.addChunks(joined.substring(at, at + extent.length()));
      at += extent.length();
    }
    return Bytes.wrap(Format.SERVED_STRIPS.encode(whole.build()));
  }
}

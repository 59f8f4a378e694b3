package dev.hapax.enclave.volume;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.read.BlockStep;
import dev.hapax.enclave.recipe.Extent;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.calls.VolumeStep;
import dev.hapax.protocol.recipe.SegmentRef;
import dev.hapax.protocol.volume.Run;
import dev.hapax.protocol.volume.VolumeAnswer;
import dev.hapax.protocol.volume.VolumeQuery;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a volume's blocks, or which of them are written. */
final class QueryTask extends VolumeTask {
  private final ZoneKeys zone;
  private final OpenVolume volume;
  private final List<Run> runs;
  private final InlineBlocks inline;
  private final boolean map;
  private final int shards;
  private final Function<VolumeAnswer, ByteString> toFrame;
  private @Nullable BlockStep blocks;

  QueryTask(
      VolumeQuery query,
      OpenVolume volume,
      ZoneKeys zone,
      int shards,
      TaskPages pages,
      Function<VolumeAnswer, ByteString> toFrame) {
    super(pages);
    this.zone = zone;
    this.volume = volume;
    this.shards = shards;
    this.toFrame = toFrame;
    runs = query.getRunsList();
    inline = new InlineBlocks(volume.root());
    map = query.getMap();
    Refusal.forbidUnless(
        volume.head().getRevision() >= query.getMinRevision(),
        "the volume has gone back to an earlier state");
    volume.requireWithin(runs);
    Refusal.require(
        map
            ? runs.size() == 1
            : runs.stream().mapToLong(Run::getCount).sum() <= VolumeLimits.MAX_READ_BLOCKS,
        "a read has at most 4 MiB, and a map one run");
  }

  @Override
  VolumeStep.Builder next(List<ByteString> bodies) {
    VolumeAnswer.Builder answer = VolumeAnswer.newBuilder().setHead(volume.head());
    if (blocks != null) {
      return reply(answer.setData(withInline(blocks.assemble(zone, bodies))));
    }
    pages.supply(bodies);
    var tree = new BlockTree(volume.root(), pages);
    List<Extent> extents = tree.extentsOf(readRuns());
    if (map) {
      answer.addAllMap(inline.overlay(tree.mapOf(runs.getFirst())));
    } else if (runs.isEmpty()) {
      answer.addAllInlineBlocks(inline.all());
    } else {
      // A hidden block is not fetched, so damage to it does no harm.
      inline.among(runs).keySet().forEach(it -> extents.set(it, BlockTree.ZEROS));
    }
    if (!pages.missing().isEmpty()) {
      return VolumeStep.newBuilder().addAllNeeded(pages.missing());
    }
    blocks = new BlockStep(extents, shards);
    List<SegmentRef> segments = blocks.segments();
    return segments.isEmpty()
        ? reply(answer.setData(withInline(blocks.assemble(zone, List.of()))))
        : VolumeStep.newBuilder().addAllNeeded(segments);
  }

  private List<Run> readRuns() {
    return map ? List.of() : runs;
  }

  private ByteString withInline(ByteString data) {
    ByteString patched = data;
    for (Map.Entry<Integer, ByteString> block : inline.among(readRuns()).entrySet()) {
      int at = block.getKey() * VolumeLimits.BLOCK_BYTES;
      if (at < data.size()) {
        patched =
            patched
                .substring(0, at)
                .concat(block.getValue())
                .concat(patched.substring(at + VolumeLimits.BLOCK_BYTES));
      }
    }
    return patched;
  }

  private VolumeStep.Builder reply(VolumeAnswer.Builder answer) {
    return VolumeStep.newBuilder().setReply(toFrame.apply(answer.build()));
  }
}

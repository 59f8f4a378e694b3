package dev.hapax.enclave.volume;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.recipe.RecipeCodec;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.recipe.Header;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.Page;
import dev.hapax.protocol.volume.Run;
import dev.hapax.protocol.volume.VolumeHead;
import java.util.List;

/** One revision of a volume, whose header has been checked. */
record OpenVolume(VolumeHead head, Page root, ByteString pageSecret) {
  static OpenVolume of(RecipeCodec codec, NamedRecipe named) {
    Header header = codec.decryptHeader(named.getName(), named.getRecipe());

    return new OpenVolume(
        header.getVolume(),
        codec.decryptRoot(named.getRecipe(), header),
        Bytes.detach(header.getPageSecret()));
  }

  static OpenVolume empty(VolumeHead head) {
    return new OpenVolume(head, BlockTree.EMPTY, ByteString.EMPTY);
  }

  OpenVolume with(VolumeHead other) {
    return new OpenVolume(other, root, pageSecret);
  }

  static long blocksOf(VolumeHead head) {
    return head.getCapacity() / VolumeLimits.BLOCK_BYTES;
  }

  void requireWithin(List<Run> runs) {
    long blocks = blocksOf(head);
    Refusal.require(
        runs.size() <= VolumeLimits.MAX_RUNS,
        "a request has at most " + VolumeLimits.MAX_RUNS + " runs of blocks");
    Refusal.require(
        runs.stream()
            .allMatch(it ->
                it.getFirst() >= 0 && it.getCount() > 0 && it.getCount() <= blocks - it.getFirst()),
        "those blocks lie past the volume's end");
  }
}

package dev.hapax.enclave.upload;

import com.google.protobuf.ByteString;
import dev.hapax.chunking.Cutter;
import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.calls.Feed;
import dev.hapax.protocol.calls.FeedResult;
import dev.hapax.protocol.calls.FinishUpload;
import dev.hapax.protocol.calls.FinishUploadResult;
import dev.hapax.protocol.calls.MakePage;
import dev.hapax.protocol.calls.WindowPage;
import dev.hapax.protocol.recipe.Extents;
import dev.hapax.protocol.recipe.Page;
import java.nio.ByteBuffer;

/** The blocks of one write to a volume. They make one window, whose extents go into its tree. */
final class BlockUpload extends StreamedUpload {
  BlockUpload(Start start, MemoryBudget memory, Slabs.Pool pool) {
    super(start, memory, pool, /* mayStage= */ false);
  }

  @Override
  synchronized FeedResult feed(Feed request) {
    int bytes = request.getData().size();
    Refusal.require(
        !request.getFlush()
            && bytes % VolumeLimits.BLOCK_BYTES == 0
            && size() + bytes <= VolumeLimits.MAX_WRITE_BYTES,
        "a write is whole blocks, up to 16 MiB");
    return super.feed(request);
  }

  @Override
  void cut(ByteString data, boolean last, Cutter.Sink sink) {
    ByteBuffer blocks = Bytes.viewOf(data);
    for (int at = blocks.position(); at < blocks.limit(); at += VolumeLimits.BLOCK_BYTES) {
      sink.chunk(blocks.array(), blocks.arrayOffset() + at, VolumeLimits.BLOCK_BYTES);
    }
    if (last && size() == 0) {
      endWith(Page.getDefaultInstance());
    }
  }

  /** Frees the bytes at once. If a collection overtakes the write, the client sends it again. */
  @Override
  synchronized WindowPage makePage(MakePage request) {
    WindowPage page = super.makePage(request);
    close();
    return page;
  }

  @Override
  public synchronized FinishUploadResult finish(FinishUpload request) {
    throw Refusal.invalid("a volume's blocks are no object");
  }

  /** Returns one extent for each block. */
  synchronized Extents extents() {
    return lastLeaf()
        .orElseThrow(() -> Refusal.invalid("the blocks have not been stored"))
        .getExtents();
  }
}

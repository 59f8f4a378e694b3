package dev.hapax.ingest.upload;

import dev.hapax.bridge.EnclaveClient;
import dev.hapax.ingest.cluster.ShardClient;
import dev.hapax.messaging.CommandSender;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.calls.Begun;
import dev.hapax.protocol.calls.Fed;
import dev.hapax.protocol.calls.Feed;
import dev.hapax.protocol.calls.FinishUpload;
import dev.hapax.protocol.calls.Finished;
import dev.hapax.protocol.calls.Pack;
import dev.hapax.protocol.calls.PageToStore;
import dev.hapax.protocol.calls.SealWindow;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.Answer;
import dev.hapax.protocol.shard.Receipt;
import dev.hapax.protocol.shard.ShardReply;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;

/** What happens to an upload's windows and pages between the enclave and the shards. */
final class UploadSteps {
  private final EnclaveClient enclave;
  private final ShardClient shards;
  private final Begun upload;
  private final AtomicLong oldestGeneration = new AtomicLong(Long.MAX_VALUE);

  UploadSteps(EnclaveClient enclave, ShardClient shards, Begun upload) {
    this.enclave = enclave;
    this.shards = shards;
    this.upload = upload;
  }

  /** Empty for an object that has nothing on a shard. */
  OptionalLong oldestGeneration() {
    long oldest = oldestGeneration.get();
    return oldest == Long.MAX_VALUE ? OptionalLong.empty() : OptionalLong.of(oldest);
  }

  Fed feed(Feed.Builder feed) {
    return enclave.call(Calls.FEED, feed.setUpload(upload.getUpload()).build());
  }

  /** Offers the window's chunks, and stores those that the shards lack. */
  List<Receipt> store(Window window) {
    Map<Integer, Future<Answer>> answers = new HashMap<>();
    for (Window.Part part : window.getPartsList()) {
      if (part.hasOffer()) {
        answers.put(part.getShard(), shards.offer(part.getShard(), part.getOffer()));
      }
    }
    List<Future<ShardReply.Stored>> stored = new ArrayList<>();
    for (Window.Part part : window.getPartsList()) {
      Pack.Builder pack =
          Pack.newBuilder()
              .setUpload(upload.getUpload())
              .setWindow(window.getNumber())
              .setShard(part.getShard());
      Future<Answer> answer = answers.get(part.getShard());
      if (answer != null) {
        pack.setAnswer(CommandSender.reply(answer));
        oldestGeneration.accumulateAndGet(pack.getAnswer().getGeneration(), Math::min);
      }
      List<Segment> missing = enclave.call(Calls.PACK, pack.build()).getSegmentsList();
      stored.addAll(shards.store(part.getShard(), upload.getZoneId(), missing));
    }
    return receipts(stored);
  }

  List<PageToStore> seal(Window window, List<Receipt> receipts) {
    SealWindow seal =
        SealWindow.newBuilder()
            .setUpload(upload.getUpload())
            .setWindow(window.getNumber())
            .addAllReceipts(receipts)
            .build();
    return enclave.call(Calls.SEAL_WINDOW, seal).getPagesList();
  }

  void storePages(List<PageToStore> pages) {
    List<Future<ShardReply.Stored>> stored = new ArrayList<>();
    for (PageToStore page : pages) {
      int shard = Limits.shardOf(page.getSlot(), shards.count());
      stored.addAll(shards.store(shard, upload.getZoneId(), List.of(page.getSegment())));
    }
    receipts(stored);
  }

  Finished finish(long modifiedMillis) {
    FinishUpload finish =
        FinishUpload.newBuilder()
            .setUpload(upload.getUpload())
            .setModifiedMillis(modifiedMillis)
            .build();
    Finished finished = enclave.call(Calls.FINISH_UPLOAD, finish);
    storePages(finished.getPagesList());
    return finished;
  }

  private List<Receipt> receipts(List<Future<ShardReply.Stored>> pending) {
    List<Receipt> receipts = new ArrayList<>();
    for (Future<ShardReply.Stored> batch : pending) {
      ShardReply.Stored stored = CommandSender.reply(batch);
      oldestGeneration.accumulateAndGet(stored.getGeneration(), Math::min);
      receipts.addAll(stored.getReceiptsList());
    }
    return receipts;
  }
}

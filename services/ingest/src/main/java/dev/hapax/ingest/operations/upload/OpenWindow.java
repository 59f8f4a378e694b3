package dev.hapax.ingest.operations.upload;

import dev.hapax.blobstore.Room;
import dev.hapax.bridge.EnclaveClient;
import dev.hapax.cluster.Retry;
import dev.hapax.cluster.ShardClient;
import dev.hapax.messaging.CommandSender;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.calls.MakePage;
import dev.hapax.protocol.calls.Pack;
import dev.hapax.protocol.calls.PageToStore;
import dev.hapax.protocol.calls.Released;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.calls.WindowOfUpload;
import dev.hapax.protocol.shard.Answer;
import dev.hapax.protocol.shard.Receipt;
import dev.hapax.protocol.shard.ShardReply;
import io.micrometer.core.instrument.Counter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.stream.Collectors;

/**
 * A window whose bytes the enclave still has. Until the catalog has accepted its page a collection
 * may take the addresses that it was given, and then it is offered again.
 */
final class OpenWindow {
  record Tools(
      EnclaveClient enclave,
      long upload,
      ShardClient shards,
      SegmentSender segments,
      Room room,
      Counter received) {}

  /** Gets the chunks that a client has only claimed, given the shards' answers. */
  interface Asker {
    void obtain(Map<Integer, Answer> answers);
  }

  private final Tools tools;
  private final int bytes;
  private final Optional<Asker> asker;
  private Window window;
  private List<Receipt> receipts = List.of();
  private long generation = SegmentSender.NO_GENERATION;

  OpenWindow(Tools tools, Window window, int bytes, Optional<Asker> asker) {
    this.asker = asker;
    this.tools = tools;
    this.window = window;
    this.bytes = bytes;
  }

  /** The oldest one that its addresses were handed out in. */
  long generation() {
    return generation;
  }

  /** Offers its chunks, and stores those that the shards lack. It may be called again. */
  void store() {
    // For all its bytes, known or not, so that a refusal says nothing of what others have stored.
    try (Room.Claim _ = tools.room().claim(bytes)) {
      receipts = Retry.whileOutdated(this::offerAndSend, tools.segments()::catchUp);
    }
  }

  /** The last window has no page of its own. */
  PageToStore seal() {
    MakePage seal =
        MakePage.newBuilder()
            .setUpload(tools.upload())
            .setWindow(window.getNumber())
            .addAllReceipts(receipts)
            .build();
    return tools.enclave().call(Calls.MAKE_PAGE, seal).getLeaf();
  }

  Released release() {
    return tools.enclave().call(Calls.RELEASE_WINDOW, name());
  }

  private List<Receipt> offerAndSend() {
    int count = tools.shards().count();
    window = tools.enclave().call(Calls.OFFER_WINDOW, name().toBuilder().setShards(count).build());
    generation = SegmentSender.NO_GENERATION;
    Map<Integer, Future<Answer>> answers = new HashMap<>();
    for (Window.Part part : window.getPartsList()) {
      if (part.hasOffer()) {
        answers.put(part.getShard(), tools.shards().offer(part.getShard(), count, part.getOffer()));
      }
    }
    asker.ifPresent(it ->
        it.obtain(
            answers.entrySet().stream()
                .collect(
                    Collectors.toMap(
                        Map.Entry::getKey, answer -> CommandSender.reply(answer.getValue())))));
    List<Future<ShardReply.Stored>> sent = new ArrayList<>();
    for (Window.Part part : window.getPartsList()) {
      Pack.Builder pack =
          Pack.newBuilder()
              .setUpload(tools.upload())
              .setWindow(window.getNumber())
              .setShard(part.getShard());
      Future<Answer> answer = answers.get(part.getShard());
      if (answer != null) {
        pack.setAnswer(CommandSender.reply(answer));
        tools.segments().saw(pack.getAnswer().getGeneration());
        generation = Math.min(generation, pack.getAnswer().getGeneration());
      }
      sent.addAll(
          tools
              .segments()
              .send(
                  part.getShard(),
                  count,
                  tools.enclave().call(Calls.PACK, pack.build()).getSegmentsList()));
    }
    List<Receipt> all = new ArrayList<>();
    for (Future<ShardReply.Stored> batch : sent) {
      ShardReply.Stored stored = tools.segments().await(batch);
      generation = Math.min(generation, stored.getGeneration());
      all.addAll(stored.getReceiptsList());
    }
    return all;
  }

  private WindowOfUpload name() {
    return WindowOfUpload.newBuilder()
        .setUpload(tools.upload())
        .setWindow(window.getNumber())
        .build();
  }
}

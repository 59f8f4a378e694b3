package dev.hapax.simulation.world;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.CommandSender;
import dev.hapax.protocol.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** Those who wait for a reply. Each hears it in its own process, and so not after a kill. */
final class AwaitedReplies {
  private record Waiter(SimulatedProcess process, CompletableFuture<byte[]> reply, Timer timeout) {}

  private final Scheduler scheduler;
  private final Map<ByteString, List<Waiter>> waiters = new HashMap<>();

  AwaitedReplies(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  CompletableFuture<byte[]> expect(ByteString requestId) {
    SimulatedProcess process = scheduler.currentProcess();
    var reply = new CompletableFuture<byte[]>();
    Timer timeout =
        process.after(
            CommandSender.REPLY_TIMEOUT,
            () -> reply.completeExceptionally(Refusal.unavailable("no reply: timed out")));
    waiters
        .computeIfAbsent(requestId, _ -> new ArrayList<>())
        .add(new Waiter(process, reply, timeout));
    return reply;
  }

  void deliver(LogRecord reply) {
    for (Waiter waiter :
        Objects.requireNonNullElse(waiters.remove(reply.requestId()), List.<Waiter>of())) {
      waiter.timeout().cancel();
      waiter.process().start("reply", () -> waiter.reply().complete(reply.bytes().clone()));
    }
  }
}

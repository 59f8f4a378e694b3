package dev.hapax.messaging.streams;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.CommandSender;
import dev.hapax.messaging.SharedBroker;
import dev.hapax.messaging.Topics;
import dev.hapax.messaging.Waiting;
import dev.hapax.messaging.contract.Log;
import dev.hapax.messaging.rpc.EarlyReplyListener;
import dev.hapax.messaging.rpc.HostAuth;
import dev.hapax.messaging.rpc.Peers;
import dev.hapax.messaging.rpc.QueryClient;
import dev.hapax.messaging.rpc.RpcServer;
import dev.hapax.messaging.state.StateMachine;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.messaging.PartitionQuery;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/** The product's sender, query client and service, on a real broker and RocksDB. */
final class KafkaLog implements Log {
  private final SharedBroker broker;
  private final Topics.Service topics;
  private final boolean isAlone;
  private final StateMachine.Factory machines;
  private final CommandSender sender;
  private final RpcServer server;
  private final Peers peers;
  private final EarlyReplyListener listener;
  private final List<PartitionedService> crashed = new ArrayList<>();
  private final CompletableFuture<Void> closing = new CompletableFuture<>();
  private volatile Function<StateView, byte[]> query;
  private volatile PartitionedService service;
  private Path folder;

  KafkaLog(SharedBroker broker, boolean isAlone, StateMachine.Factory machines) throws IOException {
    this.broker = broker;
    this.isAlone = isAlone;
    this.machines = machines;
    topics = broker.newService(isAlone ? "alone" : "clustered", PARTITIONS);
    startNode(broker.newFolder());
    sender = new CommandSender(broker.kafka(), topics);
    var auth = new HostAuth(Bytes.randomId(), Optional.empty());
    server =
        new RpcServer(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            auth,
            request -> service.query(request));
    peers = new Peers(topics.name(), List.of(server.address()), auth);
    listener = new EarlyReplyListener(peers, sender);
  }

  @Override
  public CompletableFuture<byte[]> send(int partition, byte[] command) {
    return sender.send(topics.commands(), partition, command);
  }

  @Override
  public byte[] ask(int partition, boolean fresh, Function<StateView, byte[]> query) {
    this.query = query;
    return new QueryClient(peers)
        .ask(
            partition,
            fresh,
            new byte[0],
            reply ->
                Format.PARTITION_QUERY
                    .decodeReply(reply, PartitionQuery.parser())
                    .getQuery()
                    .toByteArray());
  }

  /**
   * The client tells an answer from a refusal by its format, so any message will do as a wrapper.
   */
  private byte[] answer(StateView state) {
    return Format.PARTITION_QUERY.encode(
        PartitionQuery.newBuilder().setQuery(ByteString.copyFrom(query.apply(state))).build());
  }

  @Override
  public <T> T await(CompletableFuture<T> future) {
    return CommandSender.reply(future);
  }

  @Override
  public void pause(Duration time) {
    Waiting.pause(time, "the test");
  }

  @Override
  public void hang() {
    closing.join();
  }

  /**
   * The node's only stream thread hangs, so a copy of its folder is what a kill would leave. The
   * new node has the same name and process id, and so fences the old one's consumer and producer.
   */
  @Override
  public void crash() {
    crashed.add(service);
    try (Stream<Path> files = Files.walk(folder)) {
      Path copy = broker.newFolder().resolve("copy");
      for (Path file : files.toList()) {
        Files.copy(file, copy.resolve(folder.relativize(file)));
      }
      startNode(copy);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void moveToEmptyNode() {
    service.close();
    try {
      startNode(broker.newFolder());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void startNode(Path state) {
    folder = state;
    var node = new PartitionedService.Node("node", state, 0, isAlone);
    service =
        new PartitionedService(
            broker.kafka(), topics, node, machines, (_, view, _) -> answer(view));
  }

  @Override
  public void close() {
    peers.close();
    listener.close();
    sender.close();
    service.close();
    closing.complete(null);
    crashed.forEach(PartitionedService::close);
    try {
      server.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

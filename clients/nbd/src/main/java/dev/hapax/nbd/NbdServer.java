package dev.hapax.nbd;

import static java.util.Objects.requireNonNull;

import dev.hapax.sdk.Disk;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Serves one disk by the NBD protocol. All connections share it, so a flush on one covers all. */
public final class NbdServer implements AutoCloseable {
  private static final int MAX_CONNECTIONS = 16;

  private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
  private final ChannelGroup connections = new DefaultChannelGroup(loop.next());
  private final Channel listener;

  private final Optional<Path> socket;
  private volatile @Nullable Export export;

  /**
   * It accepts nobody yet. The protocol has no authentication, so the address should be a Unix
   * socket or on loopback.
   */
  public NbdServer(SocketAddress address) throws IOException {
    socket =
        address instanceof UnixDomainSocketAddress unix
            ? Optional.of(unix.getPath())
            : Optional.empty();
    try {
      listener = socket.isPresent() ? OwnerSocket.bind(socket.get(), this::bind) : bind(address);
    } catch (IOException | RuntimeException e) {
      stopLoop();
      throw e;
    }
  }

  /**
   * Starts to accept clients.
   *
   * @param name of the export, which is the default one too
   * @param failures hears of each request that fails
   */
  public void serve(String name, Disk disk, Consumer<String> failures) {
    export = new Export(name, disk, failures, new RequestRoom());
    listener.config().setAutoRead(true);
  }

  private Channel bind(SocketAddress address) throws IOException {
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loop)
            .channel(
                address instanceof UnixDomainSocketAddress
                    ? NioServerDomainSocketChannel.class
                    : NioServerSocketChannel.class)
            .option(ChannelOption.AUTO_READ, false)
            .childHandler(
                new ChannelInitializer<Channel>() {
                  @Override
                  protected void initChannel(Channel connection) {
                    Export served = requireNonNull(export);
                    if (connections.size() >= MAX_CONNECTIONS) {
                      served
                          .failures()
                          .accept(
                              "a client was turned away: there are "
                                  + MAX_CONNECTIONS
                                  + " connections already");
                      var _ = connection.close();
                      return;
                    }
                    connections.add(connection);
                    connection.pipeline().addLast(new Negotiation(served));
                  }
                })
            .bind(address)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new IOException(
          "cannot listen on " + address + ": " + bound.cause().getMessage(), bound.cause());
    }
    return bound.channel();
  }

  public SocketAddress address() {
    return listener.localAddress();
  }

  /** The disk stays open. */
  @Override
  public void close() throws IOException {
    if (listener.isOpen()) {
      listener.close().awaitUninterruptibly();
      connections.close().awaitUninterruptibly();
      stopLoop();
      if (socket.isPresent()) {
        Files.deleteIfExists(socket.get());
      }
    }
  }

  private void stopLoop() {
    loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
  }
}

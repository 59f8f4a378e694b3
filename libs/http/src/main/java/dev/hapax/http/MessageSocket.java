package dev.hapax.http;

import dev.hapax.protocol.Refusal;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import java.io.EOFException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.netty.http.websocket.WebsocketInbound;
import reactor.netty.http.websocket.WebsocketOutbound;

/** The binary messages of a WebSocket, for a thread that blocks. Netty reads only a few ahead. */
public final class MessageSocket {
  private static final int MESSAGES_AHEAD = 2;

  private final WebsocketOutbound outbound;
  private final Traffic traffic;

  /** An empty element marks the end of the messages. */
  private final BlockingQueue<Optional<byte[]>> queue = new LinkedBlockingQueue<>();

  private final BaseSubscriber<byte[]> inbound =
      new BaseSubscriber<>() {
        @Override
        protected void hookOnSubscribe(Subscription subscription) {
          request(MESSAGES_AHEAD);
        }

        @Override
        protected void hookOnNext(byte[] message) {
          queue.add(Optional.of(message));
        }

        @Override
        protected void hookOnComplete() {
          queue.add(Optional.empty());
        }

        @Override
        protected void hookOnError(Throwable cause) {
          queue.add(Optional.empty());
        }
      };

  MessageSocket(WebsocketInbound in, WebsocketOutbound out, int maxMessageBytes, Traffic traffic) {
    this.traffic = traffic;
    outbound = out;
    in.aggregateFrames(maxMessageBytes)
        .receiveFrames()
        .ofType(BinaryWebSocketFrame.class)
        .map(frame -> ByteBufUtil.getBytes(frame.content()))
        .subscribe(inbound);
  }

  /** Returns the next message, or nothing after the timeout. It throws if the client has gone. */
  public Optional<byte[]> receive(Duration timeout) {
    try {
      Optional<byte[]> arrival = queue.poll(timeout.toMillis(), TimeUnit.MILLISECONDS);
      if (arrival == null) {
        return Optional.empty();
      }
      if (arrival.isEmpty()) {
        queue.add(arrival);
        throw new Exchange.ClientGone(new EOFException());
      }
      traffic.received(arrival.get().length);
      inbound.request(1);
      return arrival;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Refusal.unavailable("the server is stopping");
    }
  }

  public void send(byte[] message) {
    traffic.sending(message.length);
    try {
      outbound.send(Flux.just(Unpooled.wrappedBuffer(message))).then().block(Serving.MAX_SILENCE);
    } catch (RuntimeException e) {
      throw new Exchange.ClientGone(e);
    }
  }
}

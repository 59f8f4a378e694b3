package dev.hapax.sdk.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.hapax.api.NodeApi;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.sealed.SessionMessage;
import java.io.EOFException;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The WebSocket under a session, for a thread that blocks. It reads one message ahead. */
final class SessionSocket implements AutoCloseable {
  private static final int MAX_MESSAGE_BYTES = Limits.MAX_STEP_BYTES + 1024;

  private final Rest rest;

  /** The queue holds the messages that have arrived, and after them any failure. */
  private final BlockingQueue<byte[]> queue = new LinkedBlockingQueue<>();

  private final WebSocket socket;
  private volatile Duration receiveTimeout = Rest.TIMEOUT;
  private volatile Duration sendTimeout = Rest.TIMEOUT.multipliedBy(2);

  SessionSocket(Rest rest) {
    this.rest = rest;
    socket = finish(rest.openSocket(NodeApi.SESSION.path(), new Listener()));
  }

  void send(SessionMessage.Builder message) {
    try {
      finish(
          socket.sendBinary(ByteBuffer.wrap(Format.SESSION_MESSAGE.encode(message.build())), true));
    } catch (Refusal broken) {
      // The server may have said why.
      while (!isSilent()) {
        receive();
      }
      throw broken;
    }
  }

  /** Returns the next frame, or throws what the server sent in its place. */
  ByteString receive() {
    return receiveMessage().getFrame();
  }

  /** Returns the next frame with the fields that the host has put beside it. */
  SessionMessage receiveMessage() {
    try {
      byte[] message = queue.poll(receiveTimeout.toMillis(), TimeUnit.MILLISECONDS);
      if (message == null) {
        throw rest.unreachable(new TimeoutException("no answer came in time"));
      }
      if (Format.FAILURE.isKindOf(Bytes.wrap(message))) {
        // The failure goes back into the queue, for a second thread that waits.
        queue.add(message);
      } else {
        socket.request(1);
      }
      return Format.SESSION_MESSAGE.decodeReply(message, SessionMessage.parser());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw rest.unreachable(e);
    }
  }

  void setTimeout(Duration timeout) {
    receiveTimeout = timeout;
    sendTimeout = timeout;
  }

  boolean isSilent() {
    return queue.isEmpty();
  }

  /** While the client sends, all that the server may say is that it has failed. */
  void requireSilence() {
    if (!isSilent()) {
      receive();
      throw Refusal.damaged("the server spoke out of turn");
    }
  }

  private WebSocket finish(CompletableFuture<WebSocket> step) {
    try {
      return step.get(sendTimeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof WebSocketHandshakeException refused) {
        throw Rest.problem(
            refused.getResponse().statusCode(),
            String.valueOf(refused.getResponse().body()).getBytes(UTF_8));
      }
      throw rest.unreachable(Objects.requireNonNullElse(e.getCause(), e));
    } catch (TimeoutException e) {
      throw rest.unreachable(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw rest.unreachable(e);
    }
  }

  @Override
  public void close() {
    socket.abort();
    queue.add(Refusal.unavailable("the session was closed").encode());
  }

  private final class Listener implements WebSocket.Listener {
    private ByteBuffer message = ByteBuffer.allocate(0);

    @Override
    public @Nullable CompletionStage<?> onBinary(WebSocket from, ByteBuffer part, boolean last) {
      int length = message.position() + part.remaining();
      if (length > MAX_MESSAGE_BYTES) {
        queue.add(Refusal.damaged("the server sent an oversized message").encode());
        return null;
      }
      if (length > message.capacity()) {
        message =
            ByteBuffer.allocate(Math.min(length + length / 4, MAX_MESSAGE_BYTES))
                .put(message.flip());
      }
      message.put(part);
      if (last) {
        queue.add(Arrays.copyOf(message.array(), length));
        message.clear();
      } else {
        from.request(1);
      }
      return null;
    }

    @Override
    public @Nullable CompletionStage<?> onClose(WebSocket from, int status, String reason) {
      onError(from, new EOFException("the session was closed"));
      return null;
    }

    @Override
    public void onError(WebSocket from, Throwable cause) {
      queue.add(rest.unreachable(cause).encode());
    }
  }
}

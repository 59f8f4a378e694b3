package dev.hapax.nbd;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Reads one connection's requests, runs each on a thread of its own, and answers in any order. */
final class Transmission extends ChannelInboundHandlerAdapter {
  private final Export export;
  private final Commands commands;
  private final Queue<ByteBuf> received = new ArrayDeque<>();
  private final ByteBuf header = Unpooled.buffer(Request.BYTES, Request.BYTES);

  // The request that is being read, and once there is room for it, its payload so far.
  private @Nullable Request request;
  private @Nullable ByteBuf payload;

  private Runnable resume = () -> {};
  private int inFlight;
  private boolean isEnding;
  private boolean isFlushDue;

  Transmission(Export export, Commands commands) {
    this.export = export;
    this.commands = commands;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    resume = () -> consume(context);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    received.add((ByteBuf) message);
    consume(context);
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    end(context);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    var _ = context.close();
  }

  private void consume(ChannelHandlerContext context) {
    while (!isEnding && (request != null || readHeader(context))) {
      Request next = requireNonNull(request);
      if (payload == null) {
        boolean hasRoom = export.room().tryTake(next.payloadBytes(), resume);
        context.channel().config().setAutoRead(hasRoom);
        if (!hasRoom) {
          return;
        }
        payload =
            next.type() == Request.WRITE
                ? context.alloc().directBuffer(next.payloadBytes(), next.payloadBytes())
                : Unpooled.EMPTY_BUFFER;
      }
      if (!fill(payload)) {
        return;
      }
      start(context, next, payload);
      request = null;
      payload = null;
    }
    if (isEnding) {
      discardInput();
    }
  }

  private boolean readHeader(ChannelHandlerContext context) {
    if (!fill(header)) {
      return false;
    }
    boolean isRequest = header.readInt() == Request.MAGIC;
    Request next = Request.read(header);
    header.clear();
    if (!isRequest || (next.type() == Request.WRITE && next.length() > Export.MAX_PAYLOAD_BYTES)) {
      export
          .failures()
          .accept(
              "a client was cut off: "
                  + (isRequest ? "its write is longer than 32 MiB" : "its request is malformed"));
      end(context);
    } else if (next.type() == Request.DISCONNECT) {
      end(context);
    } else {
      request = next;
    }
    return !isEnding;
  }

  /** Returns whether it is full. */
  private boolean fill(ByteBuf target) {
    while (target.isWritable() && !received.isEmpty()) {
      ByteBuf source = received.element();
      target.writeBytes(source, Math.min(source.readableBytes(), target.writableBytes()));
      if (!source.isReadable()) {
        received.remove().release();
      }
    }
    return !target.isWritable();
  }

  private void start(ChannelHandlerContext context, Request started, ByteBuf data) {
    inFlight++;
    Thread.ofVirtual()
        .start(() -> {
          ByteBuf reply = commands.run(started, data, context.alloc());
          data.release();
          context.executor().execute(() -> send(context, started, reply));
        });
  }

  /** Its room comes back only once the client has taken the reply. */
  private void send(ChannelHandlerContext context, Request answered, ByteBuf reply) {
    var _ =
        context
            .write(reply)
            .addListener(_ -> {
              inFlight--;
              export.room().giveBack(answered.payloadBytes());
              closeIfDone(context);
            });
    // The replies that are ready go out in one system call.
    if (!isFlushDue) {
      isFlushDue = true;
      context
          .executor()
          .execute(() -> {
            isFlushDue = false;
            context.flush();
          });
    }
  }

  /** What has been started is finished. A write whose bytes did not all arrive changes nothing. */
  private void end(ChannelHandlerContext context) {
    isEnding = true;
    discardInput();
    ByteBuf unfinished = payload;
    payload = null;
    if (unfinished != null) {
      unfinished.release();
      export.room().giveBack(requireNonNull(request).payloadBytes());
    }
    closeIfDone(context);
  }

  private void discardInput() {
    while (!received.isEmpty()) {
      received.remove().release();
    }
  }

  private void closeIfDone(ChannelHandlerContext context) {
    if (isEnding && inFlight == 0) {
      var _ = context.close();
    }
  }
}

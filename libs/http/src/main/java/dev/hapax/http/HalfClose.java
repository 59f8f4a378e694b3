package dev.hapax.http;

import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a connection open after its client has stopped sending, until it has had its answers. A
 * client that cut its body off can then be told so.
 */
final class HalfClose extends ChannelDuplexHandler {
  private boolean inputEnded;
  private boolean midRequest;
  private int answersOwed;
  private @Nullable Runnable onCutOff;

  /** Runs the action if the request now being served turns out to lack the end of its body. */
  static void whenCutOff(Channel channel, Runnable action) {
    channel
        .eventLoop()
        .execute(() -> {
          HalfClose handler = channel.pipeline().get(HalfClose.class);
          if (handler != null) {
            handler.onCutOff = action;
            handler.closeOrNotify(channel);
          }
        });
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (message instanceof LastHttpContent last && last.decoderResult().isFailure()) {
      // A chunk was malformed. The decoder drops all that follows, so the input ends here.
      last.release();
      inputEnded = true;
      closeOrNotify(context.channel());
      return;
    }
    if (message instanceof HttpRequest) {
      midRequest = true;
      answersOwed++;
    }
    if (message instanceof LastHttpContent) {
      midRequest = false;
    }
    context.fireChannelRead(message);
  }

  /** Netty's epoll transport closes a channel that is asked to read past the end of its input. */
  @Override
  public void read(ChannelHandlerContext context) {
    if (!((DuplexChannel) context.channel()).isInputShutdown()) {
      context.read();
    }
  }

  @Override
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    if (message instanceof HttpResponse response && response.status().code() == 101) {
      // The connection is now a WebSocket, which has its own way to close.
      context.channel().config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, false);
    }
    boolean interim = message instanceof HttpResponse response && response.status().code() < 200;
    ChannelPromise written = promise.unvoid();
    if (message instanceof LastHttpContent && !interim) {
      onCutOff = null;
      var _ =
          written.addListener(_ -> {
            answersOwed--;
            closeOrNotify(context.channel());
          });
    }
    var _ = context.write(message, written);
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof ChannelInputShutdownEvent) {
      inputEnded = true;
      closeOrNotify(context.channel());
    }
    context.fireUserEventTriggered(event);
  }

  private void closeOrNotify(Channel channel) {
    if (inputEnded && answersOwed <= 0) {
      var _ = channel.close();
    } else if (inputEnded && answersOwed == 1 && midRequest && onCutOff != null) {
      onCutOff.run();
    }
  }
}

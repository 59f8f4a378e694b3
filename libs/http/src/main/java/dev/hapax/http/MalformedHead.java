package dev.hapax.http;

import dev.hapax.protocol.Refusal;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.netty.util.ReferenceCountUtil;

/**
 * Replaces a request that could not be parsed with one that carries the cause, so that it gets a
 * problem like any other. Reactor Netty's own answer would be empty.
 */
final class MalformedHead extends ChannelInboundHandlerAdapter {
  /** The header's name has a space, so no client can send it. */
  private static final String CAUSE = "malformed because";

  static void requireWellFormed(Exchange exchange) {
    String cause = exchange.headers().get(CAUSE);
    if (cause != null) {
      throw Refusal.invalid(cause);
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (!(message instanceof HttpRequest request) || request.decoderResult().isSuccess()) {
      context.fireChannelRead(message);
      return;
    }
    HttpHeaders headers =
        DefaultHttpHeadersFactory.headersFactory().withValidation(false).newHeaders();
    headers.set("Connection", "close").set(CAUSE, describe(request.decoderResult().cause()));
    ReferenceCountUtil.release(request);
    context.fireChannelRead(
        new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, "/", headers));
    context.fireChannelRead(LastHttpContent.EMPTY_LAST_CONTENT);
  }

  /** The parser's own message is not used, since it may quote metadata. */
  private static String describe(Throwable failure) {
    return switch (failure) {
      case TooLongHttpLineException _ -> "the URL is too long; a key has at most 1024 bytes";
      case TooLongHttpHeaderException _ -> "the headers are too long";
      default -> "the request line or a header is malformed";
    };
  }
}

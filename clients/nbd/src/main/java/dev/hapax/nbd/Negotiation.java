package dev.hapax.nbd;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.protocol.VolumeLimits;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;
import java.util.Objects;

/** The fixed newstyle handshake, up to the choice of the export. */
final class Negotiation extends ByteToMessageDecoder {
  private static final long NBDMAGIC = 0x4e42444d41474943L;
  private static final long IHAVEOPT = 0x49484156454f5054L;
  private static final long REPLY_MAGIC = 0x3e889045565a9L;
  private static final int FIXED_NEWSTYLE = 1;
  private static final int NO_ZEROES = 2;
  private static final int OPTION_HEADER_BYTES = 16;
  private static final int MAX_OPTION_BYTES = 64 * 1024;

  // Options.
  private static final int EXPORT_NAME = 1;
  private static final int ABORT = 2;
  private static final int LIST = 3;
  private static final int INFO = 6;
  private static final int GO = 7;
  private static final int STRUCTURED_REPLY = 8;
  private static final int LIST_META_CONTEXT = 9;
  private static final int SET_META_CONTEXT = 10;

  // Replies.
  private static final int ACK = 1;
  private static final int SERVER = 2;
  private static final int REP_INFO = 3;
  private static final int META_CONTEXT = 4;
  private static final int ERR_UNSUP = 0x80000001;
  private static final int ERR_INVALID = 0x80000003;
  private static final int ERR_UNKNOWN = 0x80000006;

  private static final int INFO_EXPORT = 0;
  private static final int INFO_NAME = 1;
  private static final int INFO_BLOCK_SIZE = 3;

  private final Export export;
  private int clientFlags = -1;
  private boolean structured;
  private boolean allocation;

  Negotiation(Export export) {
    this.export = export;
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    var _ =
        context.writeAndFlush(
            Unpooled.buffer()
                .writeLong(NBDMAGIC)
                .writeLong(IHAVEOPT)
                .writeShort(FIXED_NEWSTYLE | NO_ZEROES));
  }

  /** A client that sends options and reads no replies is not listened to. */
  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    context.channel().config().setAutoRead(context.channel().isWritable());
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    var _ = context.close();
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> unused) {
    if (clientFlags < 0) {
      if (in.readableBytes() >= Integer.BYTES) {
        clientFlags = in.readInt();
        if ((clientFlags & ~(FIXED_NEWSTYLE | NO_ZEROES)) != 0) {
          drop(context, in, "it does not speak NBD's newstyle handshake");
        }
      }
    } else if (in.readableBytes() >= OPTION_HEADER_BYTES) {
      long length = in.getUnsignedInt(in.readerIndex() + 12);
      if (in.getLong(in.readerIndex()) != IHAVEOPT || length > MAX_OPTION_BYTES) {
        drop(context, in, "its option is malformed, or longer than 64 KiB");
      } else if (in.readableBytes() >= OPTION_HEADER_BYTES + length) {
        int option = in.skipBytes(Long.BYTES).readInt();
        ByteBuf data = in.skipBytes(Integer.BYTES).readSlice((int) length);
        try {
          answer(context, option, data);
        } catch (IndexOutOfBoundsException malformed) {
          refuse(context, option, ERR_INVALID, "the option's lengths do not add up");
        }
      }
    }
  }

  private void answer(ChannelHandlerContext context, int option, ByteBuf data) {
    switch (option) {
      case EXPORT_NAME -> {
        if (!export.answersTo(data.toString(UTF_8))) {
          drop(context, data, "it asks for another export than " + export.name());
          return;
        }
        var _ =
            context.writeAndFlush(
                sizeAndFlags(Unpooled.buffer())
                    .writeZero((clientFlags & NO_ZEROES) == 0 ? 124 : 0));
        transmit(context);
      }
      case ABORT -> {
        var _ =
            reply(context, option, ACK, Unpooled.EMPTY_BUFFER)
                .addListener(ChannelFutureListener.CLOSE);
      }
      case LIST -> {
        requireEnd(data);
        byte[] name = export.name().getBytes(UTF_8);
        send(context, option, SERVER, Unpooled.buffer().writeInt(name.length).writeBytes(name));
        send(context, option, ACK, Unpooled.EMPTY_BUFFER);
      }
      case STRUCTURED_REPLY -> {
        requireEnd(data);
        structured = true;
        send(context, option, ACK, Unpooled.EMPTY_BUFFER);
      }
      case INFO, GO -> describe(context, option, data);
      case LIST_META_CONTEXT, SET_META_CONTEXT -> contexts(context, option, data);
      default ->
          refuse(
              context,
              option,
              ERR_UNSUP,
              "this server does not have option " + Integer.toUnsignedString(option));
    }
  }

  private void describe(ChannelHandlerContext context, int option, ByteBuf data) {
    String name = text(data);
    requireEnd(data.skipBytes(Short.BYTES * data.readUnsignedShort()));
    if (!knows(context, option, name)) {
      return;
    }
    send(context, option, REP_INFO, sizeAndFlags(Unpooled.buffer().writeShort(INFO_EXPORT)));
    send(
        context,
        option,
        REP_INFO,
        Unpooled.buffer().writeShort(INFO_NAME).writeBytes(export.name().getBytes(UTF_8)));
    send(
        context,
        option,
        REP_INFO,
        Unpooled.buffer()
            .writeShort(INFO_BLOCK_SIZE)
            .writeInt(1)
            .writeInt(VolumeLimits.BLOCK_BYTES)
            .writeInt(Export.MAX_PAYLOAD_BYTES));
    send(context, option, ACK, Unpooled.EMPTY_BUFFER);
    if (option == GO) {
      transmit(context);
    }
  }

  private void contexts(ChannelHandlerContext context, int option, ByteBuf data) {
    boolean sets = option == SET_META_CONTEXT;
    allocation &= !sets;
    String name = text(data);
    long queries = data.readUnsignedInt();
    boolean matches = queries == 0 && !sets;
    for (long i = 0; i < queries; i++) {
      String query = text(data);
      matches |= query.equals(Export.ALLOCATION) || (!sets && query.equals("base:"));
    }
    requireEnd(data);
    if (sets && !structured) {
      refuse(context, option, ERR_INVALID, "block status needs structured replies");
    } else if (knows(context, option, name)) {
      if (matches) {
        send(
            context,
            option,
            META_CONTEXT,
            Unpooled.buffer()
                .writeInt(sets ? Export.ALLOCATION_ID : 0)
                .writeBytes(Export.ALLOCATION.getBytes(UTF_8)));
      }
      allocation |= sets && matches;
      send(context, option, ACK, Unpooled.EMPTY_BUFFER);
    }
  }

  private boolean knows(ChannelHandlerContext context, int option, String name) {
    if (!export.answersTo(name)) {
      refuse(context, option, ERR_UNKNOWN, "the only export here is " + export.name());
    }
    return export.answersTo(name);
  }

  private void transmit(ChannelHandlerContext context) {
    context.channel().config().setAutoRead(true);
    context
        .pipeline()
        .replace(
            this,
            "transmission",
            new Transmission(export, new Commands(export, structured, allocation)));
  }

  private ByteBuf sizeAndFlags(ByteBuf buffer) {
    return buffer.writeLong(export.disk().size()).writeShort(export.transmissionFlags(structured));
  }

  private void drop(ChannelHandlerContext context, ByteBuf in, String why) {
    export.failures().accept("a client was turned away: " + why);
    in.skipBytes(in.readableBytes());
    var _ = context.close();
  }

  private static String text(ByteBuf data) {
    return data.readSlice((int) Math.min(data.readUnsignedInt(), MAX_OPTION_BYTES + 1))
        .toString(UTF_8);
  }

  private static void requireEnd(ByteBuf data) {
    Objects.checkIndex(data.readableBytes(), 1);
  }

  private static void refuse(ChannelHandlerContext context, int option, int error, String why) {
    send(context, option, error, Unpooled.copiedBuffer(why, UTF_8));
  }

  private static void send(ChannelHandlerContext context, int option, int type, ByteBuf data) {
    var _ = reply(context, option, type, data);
  }

  private static ChannelFuture reply(
      ChannelHandlerContext context, int option, int type, ByteBuf data) {
    return context.writeAndFlush(
        Unpooled.buffer()
            .writeLong(REPLY_MAGIC)
            .writeInt(option)
            .writeInt(type)
            .writeInt(data.readableBytes())
            .writeBytes(data));
  }
}

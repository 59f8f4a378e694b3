package dev.hapax.nbd;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.sdk.Disk;
import dev.hapax.sdk.HapaxException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Carries out requests on the disk, and makes their replies in the form that the client has chosen.
 */
record Commands(Export export, boolean structured, boolean hasAllocation) {
  private static final int SIMPLE_MAGIC = 0x67446698;
  private static final int CHUNK_MAGIC = 0x668e33ef;
  private static final int CHUNK_HEADER_BYTES = 20;
  private static final int DONE = 1;

  // Kinds of chunk.
  private static final int NONE = 0;
  private static final int OFFSET_DATA = 1;
  private static final int BLOCK_STATUS = 5;
  private static final int ERROR = 0x8001;

  private static final int HOLE_AND_ZERO = 3;

  private static final int EPERM = 1;
  private static final int EIO = 5;
  private static final int EINVAL = 22;
  private static final int ENOSPC = 28;
  private static final int EOVERFLOW = 75;

  private static final int MAX_MESSAGE_CHARS = 1000;

  private record Problem(int error, String message) {}

  ByteBuf run(Request request, ByteBuf payload, ByteBufAllocator buffers) {
    Optional<Problem> problem = check(request);
    if (problem.isPresent()) {
      return failure(request, problem.get());
    }
    try {
      return carryOut(request, payload, buffers);
    } catch (RuntimeException | OutOfMemoryError e) {
      boolean lacksRoom =
          e instanceof HapaxException refused
              && Set.of("quota-exceeded", "insufficient-storage").contains(refused.code());
      var failed =
          new Problem(
              lacksRoom ? ENOSPC : EIO,
              e instanceof HapaxException ? String.valueOf(e.getMessage()) : e.toString());
      export.failures().accept("a request failed: " + failed.message());
      return failure(request, failed);
    }
  }

  private Optional<Problem> check(Request request) {
    int allowedFlags =
        switch (request.type()) {
          case Request.READ -> structured ? Request.DF : 0;
          case Request.WRITE, Request.FLUSH, Request.TRIM -> 0;
          case Request.WRITE_ZEROES -> Request.NO_HOLE | Request.FAST_ZERO;
          case Request.BLOCK_STATUS -> Request.REQ_ONE;
          default -> -1;
        };
    Disk disk = export.disk();
    if (allowedFlags < 0 || (request.flags() & ~(allowedFlags | Request.FUA)) != 0) {
      return problem(EINVAL, "this server does not have that command or flag");
    }
    if (request.changes() && disk.isReadOnly()) {
      return problem(EPERM, "the export is a snapshot");
    }
    if (request.offset() < 0 || request.length() > disk.size() - request.offset()) {
      return problem(
          request.changes() && request.type() != Request.TRIM ? ENOSPC : EINVAL,
          "the request goes past the export's end");
    }
    if (request.type() == Request.READ && request.length() > Export.MAX_PAYLOAD_BYTES) {
      return problem(structured ? EOVERFLOW : EINVAL, "a read has at most 32 MiB");
    }
    if (request.type() == Request.BLOCK_STATUS && (!hasAllocation || request.length() == 0)) {
      return problem(EINVAL, "block status needs a length, and the context " + Export.ALLOCATION);
    }
    return Optional.empty();
  }

  private ByteBuf carryOut(Request request, ByteBuf payload, ByteBufAllocator buffers) {
    Disk disk = export.disk();
    switch (request.type()) {
      case Request.READ -> {
        return read(request, buffers);
      }
      case Request.BLOCK_STATUS -> {
        return status(request);
      }
      case Request.WRITE -> disk.write(request.offset(), payload.nioBuffer());
      case Request.TRIM, Request.WRITE_ZEROES -> disk.zero(request.offset(), request.length());
      default -> {}
    }
    if (request.type() == Request.FLUSH || request.has(Request.FUA)) {
      disk.flush();
    }
    return simple(buffers.directBuffer(CHUNK_HEADER_BYTES), request, 0);
  }

  private ByteBuf read(Request request, ByteBufAllocator buffers) {
    int length = request.payloadBytes();
    ByteBuf reply = buffers.directBuffer(CHUNK_HEADER_BYTES + Long.BYTES + length);
    try {
      if (!structured) {
        simple(reply, request, 0);
      } else if (length == 0) {
        chunk(reply, request, NONE, 0);
      } else {
        chunk(reply, request, OFFSET_DATA, Long.BYTES + length).writeLong(request.offset());
      }
      export.disk().read(request.offset(), reply.nioBuffer(reply.writerIndex(), length));
      return reply.writerIndex(reply.writerIndex() + length).retain();
    } finally {
      reply.release();
    }
  }

  private ByteBuf status(Request request) {
    List<Disk.Stretch> map = export.disk().map(request.offset(), request.length());
    List<Disk.Stretch> sent = request.has(Request.REQ_ONE) ? map.subList(0, 1) : map;
    ByteBuf reply =
        chunk(Unpooled.buffer(), request, BLOCK_STATUS, Integer.BYTES + Long.BYTES * sent.size())
            .writeInt(Export.ALLOCATION_ID);
    sent.forEach(it -> reply.writeInt((int) it.length()).writeInt(it.zeros() ? HOLE_AND_ZERO : 0));
    return reply;
  }

  private ByteBuf failure(Request request, Problem problem) {
    if (!structured) {
      return simple(Unpooled.buffer(), request, problem.error());
    }
    byte[] message =
        problem
            .message()
            .substring(0, Math.min(MAX_MESSAGE_CHARS, problem.message().length()))
            .getBytes(UTF_8);
    return chunk(Unpooled.buffer(), request, ERROR, Integer.BYTES + Short.BYTES + message.length)
        .writeInt(problem.error())
        .writeShort(message.length)
        .writeBytes(message);
  }

  private static Optional<Problem> problem(int error, String message) {
    return Optional.of(new Problem(error, message));
  }

  private static ByteBuf simple(ByteBuf reply, Request request, int error) {
    return reply.writeInt(SIMPLE_MAGIC).writeInt(error).writeLong(request.cookie());
  }

  private static ByteBuf chunk(ByteBuf reply, Request request, int type, int length) {
    return reply
        .writeInt(CHUNK_MAGIC)
        .writeShort(DONE)
        .writeShort(type)
        .writeLong(request.cookie())
        .writeInt(length);
  }
}

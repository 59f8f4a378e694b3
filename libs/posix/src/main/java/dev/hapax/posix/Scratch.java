package dev.hapax.posix;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Per-thread native memory for single calls. An arena for each call would cost several times what
 * the kernel takes to look at a file.
 */
final class Scratch {
  private static final ThreadLocal<Scratch> OWN = ThreadLocal.withInitial(Scratch::new);

  static final int DATA_BYTES = 256 * 1024;
  private static final int RESULT_BYTES = 256;

  /** The buffer for a structure that the call fills. */
  final ByteBuffer result = newBuffer(RESULT_BYTES);

  final long resultAddress = MemorySegment.ofBuffer(result).address();

  private final ByteBuffer name = newBuffer(Libc.PATH_MAX + 1);
  private final long nameAddress = MemorySegment.ofBuffer(name).address();
  private final ByteBuffer state = newBuffer((int) Linker.Option.captureStateLayout().byteSize());

  /** The linker stores {@code errno} here. */
  final MemorySegment callState = MemorySegment.ofBuffer(state);

  /** Native memory and its address. */
  record Buffer(ByteBuffer bytes, long address) {}

  private @Nullable Buffer data;

  private Scratch() {}

  /** Returns the buffer for a file's bytes or a folder's names. */
  Buffer data() {
    if (data == null) {
      ByteBuffer bytes = newBuffer(DATA_BYTES);
      data = new Buffer(bytes, MemorySegment.ofBuffer(bytes).address());
    }
    return data;
  }

  static Scratch ofThisThread() {
    return OWN.get();
  }

  /** A name that is cut short here is still too long for the kernel, which then says so. */
  long addressOf(byte[] text) {
    int length = Math.min(text.length, Libc.PATH_MAX);
    name.put(0, text, 0, length).put(length, (byte) 0);
    return nameAddress;
  }

  int intInState(int offset) {
    return state.getInt(offset);
  }

  private static ByteBuffer newBuffer(int bytes) {
    return Arena.ofAuto().allocate(bytes, Long.BYTES).asByteBuffer().order(ByteOrder.nativeOrder());
  }
}

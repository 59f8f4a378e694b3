package dev.hapax.posix;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Calls C functions that take up to six integers or pointers. On x86-64 and AArch64 those all
 * travel in registers, and a function ignores the ones it does not need, so one signature fits all.
 */
@SuppressWarnings("restricted")
public final class NativeLibrary {
  private static final int MAX_ARGUMENTS = 6;
  private static final FunctionDescriptor SIGNATURE =
      FunctionDescriptor.of(
          ValueLayout.JAVA_LONG,
          Collections.nCopies(MAX_ARGUMENTS, ValueLayout.JAVA_LONG).toArray(MemoryLayout[]::new));

  private static final MethodHandle CALL =
      Linker.nativeLinker().downcallHandle(SIGNATURE, Linker.Option.captureCallState("errno"));
  private static final int ERRNO_OFFSET =
      (int)
          Linker.Option.captureStateLayout()
              .byteOffset(MemoryLayout.PathElement.groupElement("errno"));

  /** What a function returned. Cast the value to {@code int} if that is the function's type. */
  public record Result(long value, int errno) {}

  private final SymbolLookup symbols;
  private final Map<String, MemorySegment> functions = new ConcurrentHashMap<>();

  public NativeLibrary(SymbolLookup symbols) {
    this.symbols = symbols;
  }

  public Result call(String name, long... arguments) {
    MemorySegment function = functions.get(name);
    if (function == null) {
      function = functions.computeIfAbsent(name, symbols::findOrThrow);
    }
    long[] all = Arrays.copyOf(arguments, MAX_ARGUMENTS);
    Scratch scratch = Scratch.ofThisThread();
    try {
      long value =
          (long)
              CALL.invokeExact(
                  function, scratch.callState, all[0], all[1], all[2], all[3], all[4], all[5]);
      return new Result(value, scratch.intInState(ERRNO_OFFSET));
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new LinkageError(name, e);
    }
  }

  /** Returns the bytes of a C string, without its NUL. */
  public static byte[] stringAt(long address) {
    MemorySegment memory = memoryAt(address, Long.MAX_VALUE);
    long length = 0;
    while (memory.get(ValueLayout.JAVA_BYTE, length) != 0) {
      length++;
    }
    return memory.asSlice(0, length).toArray(ValueLayout.JAVA_BYTE);
  }

  /** Returns the address of a C string that lives as long as the arena. */
  public static long newString(Arena arena, byte[] bytes) {
    return arena
        .allocateFrom(ValueLayout.JAVA_BYTE, Arrays.copyOf(bytes, bytes.length + 1))
        .address();
  }

  public static MemorySegment memoryAt(long address, long bytes) {
    return MemorySegment.ofAddress(address).reinterpret(bytes);
  }
}

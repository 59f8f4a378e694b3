package dev.hapax.mount.fuse;

import static dev.hapax.posix.NativeLibrary.memoryAt;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.hapax.posix.ErrnoException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Fills libfuse's {@code struct fuse_lowlevel_ops}. Each callback gets a request and up to five
 * integers or pointers, in the order that {@code fuse_lowlevel.h} gives.
 */
@SuppressWarnings("restricted")
final class Callbacks {
  /** A file system. */
  interface Handler {
    /**
     * Returns the operations that it implements. The kernel is told that all others are missing.
     */
    Set<Operation> operations();

    /** Answers the request, or throws. */
    void handle(Operation operation, Request request, long node, long[] args) throws IOException;

    /** Names a node in a message about a failure. */
    String describe(long node);
  }

  private static final int WANTED_IN_CONNECTION = 24;
  private static final int FUSE_CAP_AUTO_INVAL_DATA = 1 << 12;
  private static final FunctionDescriptor SIGNATURE =
      FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);

  private final Libfuse libfuse;
  private final Handler handler;
  private final Consumer<String> failures;

  Callbacks(Libfuse libfuse, Handler handler, Consumer<String> failures) {
    this.libfuse = libfuse;
    this.handler = handler;
    this.failures = failures;
  }

  /** The struct is never freed, since libfuse's threads may last as long as the process. */
  MemorySegment newStruct() {
    MethodHandle receive;
    try {
      MethodType type = SIGNATURE.toMethodType().insertParameterTypes(0, Operation.class);
      receive = MethodHandles.lookup().bind(this, "receive", type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("receive", e);
    }
    MemorySegment struct = Arena.global().allocate(ADDRESS, Operation.LSEEK.position + 1);
    for (Operation operation : handler.operations()) {
      MemorySegment callback =
          Linker.nativeLinker().upcallStub(receive.bindTo(operation), SIGNATURE, Arena.global());
      struct.setAtIndex(ADDRESS, operation.position, callback);
    }
    return struct;
  }

  /** An exception that reached libfuse would end the process, amid other programs' writes. */
  @SuppressWarnings("UnusedMethod") // newStruct looks it up by name.
  private void receive(Operation operation, long address, long a, long b, long c, long d, long e) {
    if (operation == Operation.INIT) {
      initialize(memoryAt(a, WANTED_IN_CONNECTION + Integer.BYTES));
      return;
    }
    long id = operation == Operation.SYMLINK ? b : a;
    try (var request = new Request(libfuse, address)) {
      try {
        handler.handle(operation, request, id, new long[] {a, b, c, d, e});
      } catch (Exception | OutOfMemoryError | StackOverflowError failure) {
        int errno = ErrorNumbers.of(failure);
        if (errno == ErrnoException.EIO) {
          failures.accept(
              handler.describe(id)
                  + ": "
                  + (failure instanceof IOException ? failure.getMessage() : failure));
        }
        if (!request.isAnswered()) {
          request.fail(errno);
        }
      }
    }
  }

  /**
   * By default the kernel drops a file's pages whenever its time changes, as it does at each write.
   * A read could then cache a page anew while a write to it is on its way, and so hide that write.
   */
  private static void initialize(MemorySegment connection) {
    int wanted = connection.get(JAVA_INT, WANTED_IN_CONNECTION);
    connection.set(JAVA_INT, WANTED_IN_CONNECTION, wanted & ~FUSE_CAP_AUTO_INVAL_DATA);
  }
}

package dev.hapax.mount.fuse;

import static dev.hapax.mount.posix.NativeLibrary.memoryAt;
import static dev.hapax.mount.posix.NativeLibrary.stringAt;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.hapax.mount.fuse.Nodes.Node;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.Consumer;

/**
 * Fills libfuse's {@code struct fuse_lowlevel_ops}. Each callback gets a request and up to five
 * integers or pointers, in the order that {@code fuse_lowlevel.h} gives.
 */
@SuppressWarnings("restricted")
final class Callbacks {
  /** The position of each callback in the structure. */
  private enum Operation {
    INIT(0),
    LOOKUP(2),
    FORGET(3),
    GETATTR(4),
    SETATTR(5),
    READLINK(6),
    MKNOD(7),
    MKDIR(8),
    UNLINK(9),
    RMDIR(10),
    SYMLINK(11),
    RENAME(12),
    LINK(13),
    OPEN(14),
    READ(15),
    WRITE(16),
    FLUSH(17),
    RELEASE(18),
    FSYNC(19),
    OPENDIR(20),
    READDIR(21),
    RELEASEDIR(22),
    FSYNCDIR(23),
    STATFS(24),
    CREATE(30),
    LSEEK(43);

    final int position;

    Operation(int position) {
      this.position = position;
    }
  }

  private static final int WANTED_IN_CONNECTION = 24;
  private static final int FUSE_CAP_AUTO_INVAL_DATA = 1 << 12;
  private static final FunctionDescriptor SIGNATURE =
      FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);

  private final Libfuse libfuse;
  private final Nodes nodes;
  private final Attributes attributes;
  private final Entries entries;
  private final Contents contents;
  private final Listings listings;
  private final Consumer<String> failures;

  Callbacks(
      Libfuse libfuse,
      Nodes nodes,
      Attributes attributes,
      Entries entries,
      Contents contents,
      Listings listings,
      Consumer<String> failures) {
    this.libfuse = libfuse;
    this.nodes = nodes;
    this.attributes = attributes;
    this.entries = entries;
    this.contents = contents;
    this.listings = listings;
    this.failures = failures;
  }

  /** It lasts as long as the process, since libfuse's threads may. */
  MemorySegment newStruct() {
    MethodHandle receive;
    try {
      MethodType type = SIGNATURE.toMethodType().insertParameterTypes(0, Operation.class);
      receive = MethodHandles.lookup().bind(this, "receive", type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("receive", e);
    }
    MemorySegment struct = Arena.global().allocate(ADDRESS, Operation.LSEEK.position + 1);
    for (Operation operation : Operation.values()) {
      MemorySegment callback =
          Linker.nativeLinker().upcallStub(receive.bindTo(operation), SIGNATURE, Arena.global());
      struct.setAtIndex(ADDRESS, operation.position, callback);
    }
    return struct;
  }

  /** An exception that reached libfuse would end the process, amid other programs' writes. */
  @SuppressWarnings("UnusedMethod") // It is looked up above.
  private void receive(Operation operation, long address, long a, long b, long c, long d, long e) {
    if (operation == Operation.INIT) {
      initialize(memoryAt(a, WANTED_IN_CONNECTION + Integer.BYTES));
      return;
    }
    long id = operation == Operation.SYMLINK ? b : a;
    try (var request = new Request(libfuse, address)) {
      try {
        dispatch(operation, request, nodes.get(id), new long[] {a, b, c, d, e});
      } catch (Exception | OutOfMemoryError | StackOverflowError failure) {
        int errno = Errors.of(failure);
        if (errno == Errors.EIO) {
          failures.accept(
              nodes.describe(id)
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

  private void dispatch(Operation operation, Request request, Node node, long[] args)
      throws IOException {
    switch (operation) {
      case INIT -> throw new IllegalStateException("it is no request");
      case LOOKUP -> entries.lookUp(request, node, stringAt(args[1]));
      case FORGET -> {
        request.none();
        nodes.forget(node, args[1]);
      }
      case GETATTR -> attributes.get(request, node);
      case SETATTR -> attributes.set(request, node, Stat.at(args[1]), (int) args[2]);
      case READLINK -> entries.readLink(request, node);
      case MKNOD -> entries.makeFile(request, node, stringAt(args[1]), (int) args[2]);
      case MKDIR -> entries.makeFolder(request, node, stringAt(args[1]), (int) args[2]);
      case UNLINK, RMDIR -> entries.remove(request, node, stringAt(args[1]));
      case SYMLINK -> entries.makeLink(request, node, stringAt(args[2]), stringAt(args[0]));
      case RENAME ->
          entries.rename(
              request,
              node,
              stringAt(args[1]),
              nodes.get(args[2]),
              stringAt(args[3]),
              (int) args[4]);
      case LINK -> entries.addName(request, node, nodes.get(args[1]), stringAt(args[2]));
      case OPEN -> contents.open(request, node, new FileInfo(args[1]));
      case READ -> contents.read(request, new FileInfo(args[3]), args[2], args[1]);
      case WRITE ->
          contents.write(request, new FileInfo(args[4]), args[3], memoryAt(args[1], args[2]));
      case FLUSH -> contents.flush(request, node, new FileInfo(args[1]));
      case RELEASE -> contents.release(request, node, new FileInfo(args[1]));
      case FSYNC -> contents.sync(request, node, new FileInfo(args[2]), (int) args[1] != 0);
      case OPENDIR -> listings.open(request, node, new FileInfo(args[1]));
      case READDIR -> listings.read(request, new FileInfo(args[3]), args[2], args[1]);
      case RELEASEDIR -> listings.release(request, new FileInfo(args[1]));
      case FSYNCDIR -> listings.sync(request, node);
      case STATFS -> attributes.getStatistics(request);
      case CREATE ->
          entries.create(request, node, stringAt(args[1]), (int) args[2], new FileInfo(args[3]));
      case LSEEK -> contents.seek(request, new FileInfo(args[3]), args[1], (int) args[2]);
    }
  }
}

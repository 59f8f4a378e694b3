package dev.hapax.bridge.process;

import com.sun.jna.LastErrorException;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A POSIX shared memory object, made and mapped through JNA. Closing removes only its name. */
final class SharedMemory implements AutoCloseable {
  private static final Cleaner CLEANER = Cleaner.create();
  private static final int READ_WRITE_CREATE_EXCLUSIVE = 2 | 0x40 | 0x80;
  private static final int OWNER_ONLY = 0b110_000_000;
  private static final int PROTECT_READ_WRITE = 3;
  private static final int MAP_SHARED = 1;

  /** The signatures are those of 64-bit Linux. */
  @SuppressWarnings("IdentifierName")
  interface Libc extends Library {
    int open(String path, int flags, int mode) throws LastErrorException;

    int posix_fallocate(int descriptor, long offset, long length);

    Pointer mmap(
        @Nullable Pointer address,
        long length,
        int protection,
        int flags,
        int descriptor,
        long offset);

    int munmap(Pointer address, long length);

    int close(int descriptor);

    int unlink(String path);
  }

  private final Libc libc = Native.load("c", Libc.class);
  private final String name = "hapax-" + Bytes.hex(Bytes.randomId());
  private final ByteBuffer bytes;

  SharedMemory(int size) {
    int descriptor;
    try {
      descriptor = libc.open(path(), READ_WRITE_CREATE_EXCLUSIVE, OWNER_ONLY);
    } catch (LastErrorException e) {
      throw Refusal.unavailable("cannot make shared memory in /dev/shm: " + e.getMessage());
    }
    // The space is reserved now, since touching a page of a full /dev/shm would kill the process.
    Pointer mapped =
        libc.posix_fallocate(descriptor, 0, size) == 0
            ? libc.mmap(null, size, PROTECT_READ_WRITE, MAP_SHARED, descriptor, 0)
            : new Pointer(-1);
    libc.close(descriptor);
    if (Pointer.nativeValue(mapped) == -1) {
      libc.unlink(path());
      throw Refusal.unavailable("/dev/shm has no room for " + (size >> 20) + " MiB");
    }
    bytes = mapped.getByteBuffer(0, size);
    // The memory is unmapped only when no lane can touch it any more.
    Libc unmapper = libc;
    CLEANER.register(bytes, () -> unmapper.munmap(mapped, size));
  }

  String name() {
    return name;
  }

  ByteBuffer bytes() {
    return bytes;
  }

  private String path() {
    return "/dev/shm/" + name;
  }

  /** Removes the name once both sides have mapped it. The memory goes when both have ended. */
  @Override
  public void close() {
    libc.unlink(path());
  }
}

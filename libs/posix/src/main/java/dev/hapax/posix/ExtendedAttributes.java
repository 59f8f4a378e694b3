package dev.hapax.posix;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The extended attributes of an open file. Linux keeps its ACLs among them. */
public record ExtendedAttributes(Descriptor file) {
  /** Linux's limit for a value, and for the list of names. */
  private static final int MAX_BYTES = 64 * 1024;

  /** Returns the names in byte order, or none on a file system without extended attributes. */
  public List<byte[]> names() throws IOException {
    List<byte[]> names = new ArrayList<>();
    try {
      // Most files have no attributes, and so need no buffer.
      if (file.callOnSelf("flistxattr", 0, 0, 0, 0) == 0) {
        return names;
      }
    } catch (ErrnoException e) {
      e.rethrowUnless(ErrnoException.EOPNOTSUPP);
      return names;
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment list = arena.allocate(MAX_BYTES);
      int length = file.callOnSelf("flistxattr", list.address(), MAX_BYTES, 0, 0);
      for (int at = 0; at < length; at += names.getLast().length + 1) {
        names.add(NativeLibrary.stringAt(list.address() + at));
      }
    }
    names.sort(Arrays::compareUnsigned);
    return names;
  }

  /** Returns the value, or empty if the attribute has been removed since it was listed. */
  public Optional<byte[]> get(byte[] name) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment value = arena.allocate(MAX_BYTES);
      int length =
          file.callOnSelf(
              "fgetxattr", NativeLibrary.newString(arena, name), value.address(), MAX_BYTES, 0);
      return Optional.of(value.asSlice(0, length).toArray(JAVA_BYTE));
    } catch (ErrnoException e) {
      e.rethrowUnless(ErrnoException.ENODATA);
      return Optional.empty();
    }
  }

  public void set(byte[] name, byte[] value) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      file.callOnSelf(
          "fsetxattr",
          NativeLibrary.newString(arena, name),
          NativeLibrary.newString(arena, value),
          value.length,
          0);
    }
  }

  public void remove(byte[] name) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      file.callOnSelf("fremovexattr", NativeLibrary.newString(arena, name), 0, 0, 0);
    }
  }
}

package dev.hapax.mount.fuse;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.hapax.posix.NativeLibrary;
import dev.hapax.protocol.Refusal;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * The system's libfuse 3. The mount uses its low-level API, which knows files by number: the other
 * one knows them by path, and so cannot serve an open file whose folder has been removed.
 */
@SuppressWarnings("restricted")
final class Libfuse {
  private static final String NAME = "libfuse3.so.3";

  private final NativeLibrary library;

  /** This function has its own handle, since it alone takes a floating-point number. */
  private final MethodHandle replyWithAttributes;

  Libfuse() {
    SymbolLookup symbols = SymbolLookup.libraryLookup(find(), Arena.global());
    library = new NativeLibrary(symbols);
    replyWithAttributes =
        Linker.nativeLinker()
            .downcallHandle(
                symbols.findOrThrow("fuse_reply_attr"),
                FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_DOUBLE));
  }

  static Path find() {
    String named = System.getenv("HAPAX_LIBFUSE");
    Stream<Path> places =
        named != null
            ? Stream.of(Path.of(named))
            : Stream.of(
                    "/usr/lib/x86_64-linux-gnu",
                    "/usr/lib/aarch64-linux-gnu",
                    "/lib/x86_64-linux-gnu",
                    "/lib/aarch64-linux-gnu",
                    "/usr/lib64",
                    "/usr/lib",
                    "/usr/local/lib")
                .map(it -> Path.of(it, NAME));
    return places
        .filter(Files::exists)
        .findFirst()
        .orElseThrow(() ->
            Refusal.invalid(
                NAME + " was not found; install fuse3, or set HAPAX_LIBFUSE to that file"));
  }

  long call(String function, long... arguments) {
    return library.call(function, arguments).value();
  }

  void replyWithAttributes(long request, long stat, double cachedSeconds) {
    try {
      replyWithAttributes.invokeExact(request, stat, cachedSeconds);
    } catch (Throwable e) {
      throw new LinkageError("fuse_reply_attr", e);
    }
  }
}

package dev.hapax.lab;

import static java.util.Objects.requireNonNull;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import picocli.CommandLine;

/** Something that went wrong, as one line for a person and one of the client's exit codes. */
record Failure(int exitCode, String reason) {
  private static final int FAILED = 1;
  private static final int USAGE = 2;
  private static final int NOT_FOUND = 3;

  static Failure of(Throwable cause) {
    String message = Objects.requireNonNullElse(cause.getMessage(), cause.toString());
    return switch (cause) {
      case Refusal e -> new Failure(e.reason() == Reason.INVALID ? USAGE : FAILED, message);
      case CommandLine.ParameterException _ ->
          new Failure(USAGE, message + "; see hapax lab --help");
      case UncheckedIOException e -> of(requireNonNull(e.getCause()));
      case NoSuchFileException _ -> new Failure(NOT_FOUND, message + ": no such file or folder");
      case AccessDeniedException _ -> new Failure(FAILED, message + ": permission denied");
      case IOException _ -> new Failure(FAILED, message);
      case OutOfMemoryError _ ->
          new Failure(
              FAILED,
              "out of memory at %s MiB; use less input or a smaller --sketch-width, or allow more"
                      .formatted(Runtime.getRuntime().maxMemory() >> 20)
                  + " with HAPAX_JAVA_OPTS=-Xmx<size>");
      default -> new Failure(FAILED, "internal error: " + cause);
    };
  }
}

package dev.hapax.cli;

import static java.util.Objects.requireNonNull;

import dev.hapax.protocol.Refusal;
import dev.hapax.sdk.HapaxException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.Objects;
import picocli.CommandLine;

/** Something that went wrong, as one line for a person and a code for a script. */
final class Failure extends RuntimeException {
  private final ExitCode code;

  Failure(ExitCode code, String reason) {
    super(reason);
    this.code = code;
  }

  static Failure usage(String reason) {
    return new Failure(ExitCode.USAGE, reason);
  }

  static Failure failed(String reason) {
    return new Failure(ExitCode.FAILED, reason);
  }

  static Failure of(Throwable cause) {
    String message =
        Objects.requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
    return switch (cause) {
      case Failure failure -> failure;
      // The SDK calls content that it could not read invalid, but the user typed nothing wrong.
      case HapaxException e
          when e.code().equals("invalid")
              && e.getCause() != null
              && e.getCause().getCause() instanceof IOException ->
          failed(message);
      case Refusal e -> of(new HapaxException(e));
      case HapaxException e -> new Failure(ExitCode.ofProblem(e.code()), message);
      case CommandLine.ParameterException e ->
          usage(
              message.replaceFirst("^Error: ", "")
                  + "; see "
                  + e.getCommandLine().getCommandSpec().qualifiedName()
                  + " --help");
      case UncheckedIOException e -> of(requireNonNull(e.getCause()));
      case NoSuchFileException _ ->
          new Failure(ExitCode.NOT_FOUND, message + ": no such file or folder");
      case FileAlreadyExistsException _ ->
          new Failure(ExitCode.PRECONDITION, message + " exists already");
      case AccessDeniedException _ -> failed(message + ": permission denied");
      case NotDirectoryException _ -> failed(message + " is not a folder");
      case IOException _, InvalidPathException _ -> failed(message);
      case OutOfMemoryError _ ->
          failed("out of memory; allow more, as with HAPAX_JAVA_OPTS=-Xmx2g");
      default -> failed("internal error: " + cause);
    };
  }

  ExitCode code() {
    return code;
  }

  String reason() {
    return requireNonNull(getMessage());
  }

  Failure about(String subject) {
    return new Failure(code, subject + ": " + reason());
  }
}

package dev.hapax.cli.output;

import static java.util.Objects.requireNonNull;

import dev.hapax.protocol.Refusal;
import dev.hapax.sdk.HapaxException;
import dev.hapax.sdk.transport.Failures;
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
public final class Failure extends RuntimeException {
  private final ExitCode code;

  public Failure(ExitCode code, String reason) {
    super(reason);
    this.code = code;
  }

  public static Failure usage(String reason) {
    return new Failure(ExitCode.USAGE, reason);
  }

  public static Failure failed(String reason) {
    return new Failure(ExitCode.FAILED, reason);
  }

  public static Failure of(Throwable cause) {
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
      case Refusal e -> of(Failures.of(e));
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

  public ExitCode code() {
    return code;
  }

  public String reason() {
    return requireNonNull(getMessage());
  }

  public Failure about(String subject) {
    return new Failure(code, subject + ": " + reason());
  }
}

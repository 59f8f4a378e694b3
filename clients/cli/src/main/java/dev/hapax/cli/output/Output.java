package dev.hapax.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.api.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Writes results to stdout and all else to stderr, and keeps the exit code. It is thread-safe. */
public final class Output {
  private static final int BUFFER_BYTES = 256 << 10;
  private static final String ERASE_LINE = "\r\033[K";

  private final OutputStream stdout;
  private final PrintStream stderr;
  private final BooleanSupplier json;
  private final BooleanSupplier quiet;
  private ExitCode exitCode = ExitCode.OK;
  private boolean barShown;

  /** The options are suppliers, because output is needed before they have been parsed. */
  public Output(
      OutputStream stdout, OutputStream stderr, BooleanSupplier json, BooleanSupplier quiet) {
    this.stdout = stdout;
    this.stderr = new PrintStream(stderr, true, UTF_8);
    this.json = json;
    this.quiet = quiet;
  }

  /** Builds an ordered map from alternating names and values. */
  public static Map<String, Object> fields(Object... pairs) {
    Map<String, Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < pairs.length; i += 2) {
      fields.put((String) pairs[i], pairs[i + 1]);
    }
    return fields;
  }

  /** Prints what the command was run to show. */
  public void result(Map<String, ?> fields, String... lines) {
    if (json.getAsBoolean()) {
      line(Json.write(fields));
    } else {
      Stream.of(lines).forEach(this::line);
    }
  }

  /** Prints a result with a line for each field. */
  public void table(Map<String, ?> fields) {
    result(
        fields,
        fields.entrySet().stream()
            .map(field -> field.getKey() + ": " + plain(field.getValue()))
            .toArray(String[]::new));
  }

  /** Prints what the command did. --quiet suppresses that, except with --json. */
  public void confirm(Map<String, ?> fields, String text) {
    if (json.getAsBoolean() || !quiet.getAsBoolean()) {
      result(fields, text);
    }
  }

  public void line(String text) {
    verbatim(Text.printable(text) + "\n");
  }

  public synchronized void verbatim(String text) {
    eraseBar();
    byte[] bytes = text.getBytes(UTF_8);
    write(bytes, bytes.length);
  }

  /** Copies an object's bytes to stdout. */
  public void data(InputStream source) throws IOException {
    byte[] buffer = new byte[BUFFER_BYTES];
    for (int length = source.read(buffer); length >= 0; length = source.read(buffer)) {
      write(buffer, length);
    }
  }

  public void notice(String text) {
    if (!quiet.getAsBoolean()) {
      warn(text);
    }
  }

  /** Prints a warning, even with --quiet. */
  public synchronized void warn(String text) {
    eraseBar();
    stderr.println("hapax: " + Text.printable(text));
  }

  /** Reports a failure. The command may go on, but will not exit with zero. */
  public synchronized void fail(Failure failure) {
    exitCode = exitCode.and(failure.code());
    warn(failure.reason());
  }

  public synchronized boolean hasFailed() {
    return exitCode != ExitCode.OK;
  }

  /** Java cannot ask whether stderr is a terminal, so the launcher says. */
  public boolean wantsProgress() {
    return !quiet.getAsBoolean() && Boolean.getBoolean("hapax.stderr.terminal");
  }

  public synchronized void showBar(String bar) {
    stderr.print(ERASE_LINE + bar);
    barShown = true;
  }

  public synchronized ExitCode finish() {
    eraseBar();
    return exitCode;
  }

  private void eraseBar() {
    if (barShown) {
      stderr.print(ERASE_LINE);
      barShown = false;
    }
  }

  private void write(byte[] bytes, int length) {
    try {
      stdout.write(bytes, 0, length);
    } catch (IOException e) {
      throw Failure.of(e).about("cannot write to standard output");
    }
  }

  private static String plain(Object value) {
    return switch (value) {
      case Optional<?> maybe -> maybe.map(Output::plain).orElse("none");
      case Map<?, ?> _, Collection<?> _ -> Json.write(value);
      default -> value.toString();
    };
  }
}

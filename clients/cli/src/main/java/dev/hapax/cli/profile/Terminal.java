package dev.hapax.cli.profile;

import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.Failure;
import dev.hapax.sdk.ClientKeys;
import java.io.Console;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;

/** Prompts on the terminal. A script is never prompted. */
public final class Terminal {
  private Terminal() {}

  static Optional<Console> console() {
    return Optional.ofNullable(System.console()).filter(Console::isTerminal);
  }

  /** Offers to make a key. Without an answer the command goes on, and fails if it needs a key. */
  public static void offerKey(Invocation invocation) throws IOException {
    var keys = new ClientKeys(invocation.settings());
    Optional<Console> terminal = console().filter(_ -> invocation.mayAsk() && !keys.exists());
    if (terminal.isEmpty()) {
      return;
    }
    String file =
        terminal
            .get()
            .readLine(
                "This profile has no key yet. Without it, nobody can open what it seals.%n"
                    + "To make one, name a new file for its backup (Enter makes none): ");
    if (file != null && !file.isBlank()) {
      // No shell has expanded ~ in the answer.
      String home = invocation.variables().getOrDefault("HOME", System.getProperty("user.home"));
      String name = file.strip();
      Path path = name.startsWith("~/") ? Path.of(home, name.substring(2)) : Path.of(name);
      KeyCommands.create(invocation, path, newPassphrase(terminal.get(), " (Enter sets none)"));
    }
  }

  static char[] newPassphrase(Console terminal, String hint) {
    char[] first = readSecret(terminal, "Passphrase" + hint + ": ");
    if (first.length > 0 && !Arrays.equals(first, readSecret(terminal, "Once more: "))) {
      throw Failure.usage("the two passphrases differ");
    }
    return first;
  }

  static char[] readSecret(Console terminal, String prompt) {
    char[] answer = terminal.readPassword("%s", prompt);
    if (answer == null) {
      throw Failure.usage("no passphrase was given");
    }
    return answer;
  }
}

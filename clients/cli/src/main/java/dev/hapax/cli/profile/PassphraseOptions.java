package dev.hapax.cli.profile;

import dev.hapax.cli.files.SecretFiles;
import dev.hapax.cli.output.Failure;
import dev.hapax.sdk.trust.TextFiles;
import java.io.Console;
import java.io.IOException;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The passphrase of a key file that is being written. */
public final class PassphraseOptions {
  @Option(
      names = "--passphrase",
      description = "Ask for a passphrase, and encrypt the file with it.")
  boolean asks;

  @Option(
      names = "--passphrase-file",
      paramLabel = "FILE|-",
      description = "Take it from this file's first line.")
  Optional<String> file = Optional.empty();

  /** Returns the passphrase, which is empty if none is wanted. */
  public char[] read() throws IOException {
    if (file.isPresent()) {
      return firstLineOf(file.get());
    }
    return asks ? nonEmpty(Terminal.newPassphrase(terminal(), "")) : new char[0];
  }

  static char[] firstLineOf(String file) throws IOException {
    return nonEmpty(
        TextFiles.decode(SecretFiles.read(file)).lines().findFirst().orElse("").toCharArray());
  }

  static Console terminal() {
    return Terminal.console()
        .orElseThrow(() -> Failure.usage("a passphrase needs a terminal, or --passphrase-file"));
  }

  private static char[] nonEmpty(char[] passphrase) {
    if (passphrase.length == 0) {
      throw Failure.usage("the passphrase is empty");
    }
    return passphrase;
  }
}

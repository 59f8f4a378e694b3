package dev.hapax.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A secret in a file of its own, which keeps it out of the process list. */
public final class SecretFile {
  private static final int MAX_BYTES = 16 * 1024;

  /** A secret that Hapax checks needs this length, since anyone who reaches a port may guess. */
  private static final int STRONG_LENGTH = 32;

  private SecretFile() {}

  /** Reads the secret, without any white space or byte order mark that an editor has added. */
  public static String read(Path file, String flag) {
    try (InputStream input = Files.newInputStream(file)) {
      String secret =
          new String(input.readNBytes(MAX_BYTES + 1), UTF_8).replace("\uFEFF", "").strip();
      Refusal.require(
          !secret.isEmpty()
              && secret.length() < MAX_BYTES
              && secret.chars().noneMatch(Character::isISOControl),
          flag + " " + file + " must hold one line of text");
      return secret;
    } catch (IOException e) {
      throw Refusal.invalid(flag + " " + file + " cannot be read: " + e.getClass().getSimpleName());
    }
  }

  public static ByteString readStrong(Path file, String flag) {
    String secret = read(file, flag);
    Refusal.require(
        secret.length() >= STRONG_LENGTH,
        flag
            + " "
            + file
            + " must hold "
            + STRONG_LENGTH
            + " or more characters; `openssl rand -hex 32` makes some");
    return ByteString.copyFromUtf8(secret);
  }
}

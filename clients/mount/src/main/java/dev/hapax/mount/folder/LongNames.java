package dev.hapax.mount.folder;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.ByteString;
import dev.hapax.mount.format.UnreadableException;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.sdk.trust.PrivateFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/**
 * Encrypted names that are too long for the storage. Such an entry is named by a hash, and a file
 * of that name in the mount's own folder holds the ciphertext. All entries of one name share that
 * file wherever they are moved, so it is never deleted.
 */
record LongNames(Path metadataFolder) {
  /** No ciphertext has a dot. The digit is the version. */
  private static final String PREFIX = "long1.";

  private static final int MAX_STORED_BYTES = 255;
  private static final int MAX_CIPHERTEXT_BYTES = 512;

  static String storedOf(String ciphertext) {
    return ciphertext.length() <= MAX_STORED_BYTES
        ? ciphertext
        : PREFIX + Bytes.hex(Bytes.sha256(ByteString.copyFromUtf8(ciphertext)));
  }

  /** Stores a long name durably, so that no crash leaves an entry without its name. */
  void store(String ciphertext) throws IOException {
    String stored = storedOf(ciphertext);
    try {
      var _ = ciphertextOf(stored);
    } catch (UnreadableException missing) {
      try {
        PrivateFiles.write(metadataFolder.resolve(stored), ByteString.copyFromUtf8(ciphertext));
      } catch (Refusal refusal) {
        // The cause has the error number for the program, such as that of a full disk.
        throw refusal.getCause() instanceof IOException cause ? cause : new IOException(refusal);
      }
    }
  }

  String ciphertextOf(String stored) throws UnreadableException {
    String ciphertext = stored.startsWith(PREFIX) ? read(stored) : stored;
    if (!storedOf(ciphertext).equals(stored)) {
      throw lost();
    }
    return ciphertext;
  }

  private String read(String stored) throws UnreadableException {
    Path file = metadataFolder.resolve(stored);
    if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
      throw lost();
    }
    try (InputStream input = Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
      return new String(input.readNBytes(MAX_CIPHERTEXT_BYTES), US_ASCII);
    } catch (IOException e) {
      throw new UnreadableException("its long name cannot be read: " + e);
    }
  }

  private static UnreadableException lost() {
    return new UnreadableException(
        "its long name is missing from " + BackingFolder.METADATA_FOLDER + ", or is damaged");
  }
}

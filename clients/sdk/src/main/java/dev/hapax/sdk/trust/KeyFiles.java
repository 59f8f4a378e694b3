package dev.hapax.sdk.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Armor;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.client.ProtectedKey;
import dev.hapax.protocol.failure.Reason;
import java.nio.CharBuffer;
import java.text.Normalizer;
import java.util.function.Supplier;
import org.bouncycastle.crypto.generators.Argon2BytesGenerator;
import org.bouncycastle.crypto.params.Argon2Parameters;

/** The line of text that holds an exported or a shared key, under a passphrase or in the clear. */
public final class KeyFiles {
  // These parameters are the second of the two choices that RFC 9106 recommends.
  private static final int MEMORY_KIB = 64 << 10;
  private static final int ITERATIONS = 3;
  private static final int LANES = 4;

  private KeyFiles() {}

  /** Encodes the key. An empty passphrase leaves it unencrypted. */
  public static String encode(Format format, MessageLite key, char[] passphrase) {
    if (passphrase.length == 0) {
      return Armor.encode(format, key);
    }
    ProtectedKey.Builder file =
        ProtectedKey.newBuilder()
            .setSalt(Bytes.randomId())
            .setMemoryKib(MEMORY_KIB)
            .setIterations(ITERATIONS)
            .setLanes(LANES);
    file.setBox(aeadOf(file.build(), passphrase).encrypt(Format.PROTECTED_BOX, format.encode(key)));
    return Armor.encode(Format.PROTECTED_KEY, file.build());
  }

  /**
   * Returns a {@code KeyExport} or a {@code SharedKey}, with its kind and version. It asks for the
   * passphrase only if the file has one.
   */
  public static ByteString decode(byte[] text, Supplier<char[]> passphrase) {
    ByteString content =
        Armor.decode(
            TextFiles.decode(text), Format.KEY_EXPORT, Format.SHARED_KEY, Format.PROTECTED_KEY);
    if (!Format.PROTECTED_KEY.isKindOf(content)) {
      return content;
    }
    ProtectedKey file = Format.PROTECTED_KEY.decode(content, ProtectedKey.parser());
    Refusal.require(
        file.getMemoryKib() > 0
            && file.getMemoryKib() <= 2 * MEMORY_KIB
            && file.getIterations() > 0
            && file.getIterations() <= 16
            && file.getLanes() > 0
            && file.getLanes() <= 16,
        "the file asks for more than 128 MiB, 16 passes or 16 lanes of Argon2id");
    Aead aead = aeadOf(file, passphrase.get());
    try {
      return Bytes.wrap(aead.decrypt(Format.PROTECTED_BOX, file.getBox()));
    } catch (Refusal refusal) {
      // The line's checksum has ruled out damage, so the passphrase is wrong.
      refusal.rethrowUnless(Reason.DAMAGED);
      throw new Refusal(Reason.FORBIDDEN, "that is not the file's passphrase");
    }
  }

  private static Aead aeadOf(ProtectedKey file, char[] passphrase) {
    var argon2 = new Argon2BytesGenerator();
    argon2.init(
        new Argon2Parameters.Builder(Argon2Parameters.ARGON2_id)
            .withSalt(file.getSalt().toByteArray())
            .withMemoryAsKB(file.getMemoryKib())
            .withIterations(file.getIterations())
            .withParallelism(file.getLanes())
            .build());
    byte[] key = new byte[Key.BYTES];
    // Keyboards differ in how they compose an accented letter.
    argon2.generateBytes(
        Normalizer.normalize(CharBuffer.wrap(passphrase), Normalizer.Form.NFC).getBytes(UTF_8),
        key);
    return Key.of(Bytes.wrap(key)).aead();
  }
}

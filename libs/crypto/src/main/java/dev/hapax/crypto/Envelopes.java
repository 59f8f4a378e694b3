package dev.hapax.crypto;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.keys.Envelope;
import dev.hapax.protocol.keys.KeyPair;
import java.security.GeneralSecurityException;
import java.security.ProviderException;
import javax.crypto.KEM;
import javax.crypto.SecretKey;

/** A box for the holder of an X25519 key, under a key from the JDK's DHKEM (RFC 9180). */
public final class Envelopes {
  private static final String ALGORITHM = "X25519";
  private static final ByteString PKCS8_PREFIX =
      ByteString.fromHex("302e020100300506032b656e04220420");

  private Envelopes() {}

  public static KeyPair generate() {
    return EncodedKeys.generate(ALGORITHM);
  }

  public static Envelope encrypt(ByteString publicKey, byte[] plaintext, ByteString context) {
    try {
      KEM.Encapsulated sent =
          KEM.getInstance("DHKEM")
              .newEncapsulator(EncodedKeys.publicKey(ALGORITHM, publicKey))
              .encapsulate();
      return Envelope.newBuilder()
          .setEncapsulation(Bytes.wrap(sent.encapsulation()))
          .setBox(aead(sent.key()).encrypt(Format.ENVELOPE, plaintext, context))
          .build();
    } catch (GeneralSecurityException | ProviderException e) {
      throw Refusal.invalid("that is not a usable X25519 public key");
    }
  }

  public static byte[] decrypt(ByteString privateKey, Envelope envelope, ByteString context) {
    try {
      SecretKey key =
          KEM.getInstance("DHKEM")
              .newDecapsulator(EncodedKeys.privateKey(ALGORITHM, privateKey))
              .decapsulate(envelope.getEncapsulation().toByteArray());
      return aead(key).decrypt(Format.ENVELOPE, envelope.getBox(), context);
    } catch (GeneralSecurityException e) {
      throw Refusal.damaged("the envelope does not open with this key");
    }
  }

  private static Aead aead(SecretKey shared) {
    return Key.of(Bytes.wrap(shared.getEncoded())).derive("envelope").aead();
  }

  /** Derives a key pair. The same seed always gives the same pair. */
  public static KeyPair derive(Key seed) {
    ByteString privateKey = PKCS8_PREFIX.concat(Bytes.wrap(seed.expand(Key.BYTES, "envelope key")));
    return KeyPair.newBuilder()
        .setPublicKey(ExchangeKey.publicKeyOf(privateKey))
        .setPrivateKey(privateKey)
        .build();
  }
}

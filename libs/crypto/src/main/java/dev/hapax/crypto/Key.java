package dev.hapax.crypto;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.security.GeneralSecurityException;
import javax.crypto.KDF;
import javax.crypto.spec.HKDFParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** An opaque 256-bit secret. Use each for one purpose, and {@link #derive} one for every other. */
public final class Key {
  public static final int BYTES = 32;

  private final byte[] bytes;

  private Key(byte[] bytes) {
    this.bytes = bytes;
  }

  public static Key random() {
    return of(Bytes.random(BYTES));
  }

  public static Key of(ByteString bytes) {
    Refusal.require(bytes.size() == BYTES, "a key has 32 bytes");
    return new Key(bytes.toByteArray());
  }

  public Key derive(String purpose, ByteString... context) {
    return new Key(expand(BYTES, purpose, context));
  }

  /** Derives bytes by HKDF-Expand with SHA-256. */
  public byte[] expand(int length, String purpose, ByteString... context) {
    byte[] info = FieldEncoding.encode(ByteString.copyFromUtf8("hapax " + purpose), context);
    try {
      return KDF.getInstance("HKDF-SHA256", Xaes.PROVIDER)
          .deriveData(HKDFParameterSpec.expandOnly(spec("Generic"), info, length));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  public Prf prf() {
    return new Prf(spec("HmacSHA256"));
  }

  public Aead aead() {
    return new Aead(new Xaes(spec("AES")));
  }

  SecretKeySpec spec(String algorithm) {
    return new SecretKeySpec(bytes, algorithm);
  }
}

package dev.hapax.simulation;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGeneratorSpi;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.Security;
import java.security.SignatureSpi;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.function.Supplier;

/**
 * Stands in for Ed25519, which would take a quarter of a seed's time. Both halves of a key are the
 * same bytes and a signature is a keyed hash, so a wrong key or message still fails.
 */
final class CheapSignatures extends Provider {
  private static final long serialVersionUID = 1;
  private static final String ALGORITHM = "Ed25519";
  private static final ByteString PUBLIC_PREFIX = ByteString.fromHex("302a300506032b6570032100");
  private static final ByteString PRIVATE_PREFIX =
      ByteString.fromHex("302e020100300506032b657004220420");

  private CheapSignatures() {
    super("CheapSignatures", "1", "signatures that protect nothing, for simulations");
    offer("KeyPairGenerator", Generator::new);
    offer("Signature", Signer::new);
  }

  static void install() {
    Security.insertProviderAt(new CheapSignatures(), 2);
  }

  private void offer(String type, Supplier<Object> maker) {
    putService(
        new Service(this, type, ALGORITHM, type, null, null) {
          @Override
          public Object newInstance(Object parameter) {
            return maker.get();
          }
        });
  }

  private static final class Generator extends KeyPairGeneratorSpi {
    @Override
    public void initialize(int size, SecureRandom random) {}

    @Override
    public KeyPair generateKeyPair() {
      ByteString secret = Bytes.random(Key.BYTES);
      try {
        KeyFactory keys = KeyFactory.getInstance(ALGORITHM);
        return new KeyPair(
            keys.generatePublic(new X509EncodedKeySpec(PUBLIC_PREFIX.concat(secret).toByteArray())),
            keys.generatePrivate(
                new PKCS8EncodedKeySpec(PRIVATE_PREFIX.concat(secret).toByteArray())));
      } catch (GeneralSecurityException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private static final class Signer extends SignatureSpi {
    private ByteString signed = ByteString.EMPTY;

    @Override
    protected void engineInitVerify(PublicKey key) {
      signed = Bytes.wrap(key.getEncoded()).substring(PUBLIC_PREFIX.size());
    }

    @Override
    protected void engineInitSign(PrivateKey key) {
      signed = Bytes.wrap(key.getEncoded()).substring(PRIVATE_PREFIX.size());
    }

    @Override
    protected void engineUpdate(byte next) {
      engineUpdate(new byte[] {next}, 0, 1);
    }

    @Override
    protected void engineUpdate(byte[] bytes, int offset, int length) {
      signed = signed.concat(ByteString.copyFrom(bytes, offset, length));
    }

    @Override
    protected byte[] engineSign() {
      ByteString hash = Bytes.sha256(signed);
      return hash.concat(hash).toByteArray();
    }

    @Override
    protected boolean engineVerify(byte[] signature) {
      return Arrays.equals(signature, engineSign());
    }

    @Deprecated
    @Override
    protected void engineSetParameter(String name, Object value) {
      throw new UnsupportedOperationException();
    }

    @Deprecated
    @Override
    protected Object engineGetParameter(String name) {
      throw new UnsupportedOperationException();
    }
  }
}

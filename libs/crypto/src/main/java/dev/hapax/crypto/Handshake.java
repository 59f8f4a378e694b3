package dev.hapax.crypto;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.KDF;
import javax.crypto.spec.HKDFParameterSpec;

/**
 * Noise_NN_25519_AESGCM_SHA256 with empty payloads, on the JDK's primitives. It authenticates
 * nobody: each side then proves itself over the channel's transcript. Use an instance once.
 */
public final class Handshake {
  public static final int REPLY_BYTES = ExchangeKey.BYTES + FrameCipher.TAG_BYTES;
  private static final String PROTOCOL = "Noise_NN_25519_AESGCM_SHA256";

  private final ExchangeKey ephemeral = new ExchangeKey();
  private byte[] chainingKey = Arrays.copyOf(PROTOCOL.getBytes(US_ASCII), Key.BYTES);
  private ByteString hash = ByteString.copyFrom(chainingKey);

  public record Response(ByteString reply, Channel channel) {}

  public Handshake(String prologue) {
    mixHash(ByteString.copyFromUtf8(prologue));
  }

  /** Returns the initiator's first message. */
  public ByteString initiate() {
    mixGreeting(ephemeral.publicKey());
    return ephemeral.publicKey();
  }

  public Response respond(ByteString greeting) {
    Refusal.require(greeting.size() == ExchangeKey.BYTES, "a handshake starts with 32 bytes");
    mixGreeting(greeting);
    mixHash(ephemeral.publicKey());
    ByteString tag = mixKey(ephemeral.agree(greeting)).encrypt(hash, ByteString.EMPTY);
    mixHash(tag);
    return new Response(ephemeral.publicKey().concat(tag), split(false));
  }

  /** Finishes the handshake on the initiator's side. */
  public Channel complete(ByteString reply) {
    Refusal.require(reply.size() == REPLY_BYTES, "a handshake's reply has 48 bytes");
    ByteString peer = reply.substring(0, ExchangeKey.BYTES);
    ByteString tag = reply.substring(ExchangeKey.BYTES);
    mixHash(peer);
    var _ = mixKey(ephemeral.agree(peer)).decrypt(hash, tag);
    mixHash(tag);
    return split(true);
  }

  private void mixGreeting(ByteString key) {
    mixHash(key);
    mixHash(ByteString.EMPTY); // The payload is empty.
  }

  private void mixHash(ByteString data) {
    hash = Bytes.sha256(hash.concat(data));
  }

  private FrameCipher mixKey(byte[] secret) {
    byte[] keys = twoKeys(secret);
    chainingKey = Arrays.copyOf(keys, Key.BYTES);
    return new FrameCipher(keys, Key.BYTES);
  }

  private Channel split(boolean initiator) {
    byte[] keys = twoKeys(new byte[0]);
    var first = new FrameCipher(keys, 0);
    var second = new FrameCipher(keys, Key.BYTES);
    return initiator ? new Channel(first, second, hash) : new Channel(second, first, hash);
  }

  private byte[] twoKeys(byte[] secret) {
    try {
      return KDF.getInstance("HKDF-SHA256")
          .deriveData(
              HKDFParameterSpec.ofExtract()
                  .addSalt(chainingKey)
                  .addIKM(secret)
                  .thenExpand(new byte[0], 2 * Key.BYTES));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}

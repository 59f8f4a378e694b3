package dev.hapax.enclave.keys;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The versions of one key, by number. The last is in use, and a retired version is empty. */
public record KeyVersions(String name, List<ByteString> keys) {
  public int latest() {
    return keys.size() - 1;
  }

  Key get(int keyVersion) {
    requireKnown(keyVersion);
    if (isRetired(keyVersion)) {
      throw Refusal.damaged("%s %d has been retired".formatted(name, keyVersion));
    }
    return Key.of(keys.get(keyVersion));
  }

  void requireKnown(int keyVersion) {
    if (Integer.toUnsignedLong(keyVersion) > latest()) {
      throw new Refusal(Reason.NEWER_KEY, "there is no %s %d".formatted(name, keyVersion));
    }
  }

  boolean isRetired(int keyVersion) {
    return keyVersion >= 0 && keyVersion <= latest() && keys.get(keyVersion).isEmpty();
  }

  /** Encrypts under the latest version. */
  public ByteString encrypt(Format format, byte[] plaintext, ByteString context) {
    return get(latest()).aead().encrypt(format, latest(), plaintext, context);
  }

  public byte[] decrypt(Format format, ByteString box, ByteString context) {
    return get(Aead.keyVersionOf(format, box)).aead().decrypt(format, box, context);
  }

  public KeyVersions rotated() {
    Refusal.require(
        keys.size() < Limits.MAX_KEY_VERSIONS,
        "a " + name + " has at most " + Limits.MAX_KEY_VERSIONS + " versions");
    return new KeyVersions(
        name, Stream.concat(keys.stream(), Stream.of(Bytes.random(Key.BYTES))).toList());
  }

  public KeyVersions retiredBelow(int keyVersion) {
    Refusal.require(
        keyVersion >= 0 && keyVersion <= latest(), "the latest " + name + " cannot be retired");
    return new KeyVersions(
        name,
        IntStream.range(0, keys.size())
            .mapToObj(it -> it < keyVersion ? ByteString.EMPTY : keys.get(it))
            .toList());
  }
}

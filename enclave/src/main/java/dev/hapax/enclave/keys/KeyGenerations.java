package dev.hapax.enclave.keys;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Sealer;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The generations of one key. Position is generation, the last is in use, and a retired one is
 * empty.
 */
public record KeyGenerations(String name, List<ByteString> keys) {
  public int latest() {
    return keys.size() - 1;
  }

  Key get(int generation) {
    requireKnown(generation);
    if (isRetired(generation)) {
      throw Refusal.damaged("%s %d has been retired".formatted(name, generation));
    }
    return Key.of(keys.get(generation));
  }

  void requireKnown(int generation) {
    if (Integer.toUnsignedLong(generation) > latest()) {
      throw new Refusal(Reason.NEWER_KEY, "there is no %s %d".formatted(name, generation));
    }
  }

  boolean isRetired(int generation) {
    return generation >= 0 && generation <= latest() && keys.get(generation).isEmpty();
  }

  /** Seals under the latest key. */
  public ByteString seal(Format format, byte[] plaintext, ByteString context) {
    return get(latest()).sealer().seal(format, latest(), plaintext, context);
  }

  public byte[] open(Format format, ByteString box, ByteString context) {
    return get(Sealer.generationOf(format, box)).sealer().open(format, box, context);
  }

  public KeyGenerations rotated() {
    Refusal.require(
        keys.size() < Limits.MAX_KEY_GENERATIONS,
        "a " + name + " has at most " + Limits.MAX_KEY_GENERATIONS + " generations");
    return new KeyGenerations(
        name, Stream.concat(keys.stream(), Stream.of(Bytes.random(Key.BYTES))).toList());
  }

  public KeyGenerations retiredBelow(int generation) {
    Refusal.require(
        generation >= 0 && generation <= latest(), "the latest " + name + " cannot be retired");
    return new KeyGenerations(
        name,
        IntStream.range(0, keys.size())
            .mapToObj(it -> it < generation ? ByteString.EMPTY : keys.get(it))
            .toList());
  }
}

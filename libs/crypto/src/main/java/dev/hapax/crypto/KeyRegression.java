package dev.hapax.crypto;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.util.Optional;

/**
 * Key regression over a hash chain (Fu, Kamara and Kohno, NDSS 2006). A version's state gives the
 * keys of the versions before it, and nothing about those after.
 */
public record KeyRegression(int version, ByteString state) {
  /** A chain has an end, so after this many versions a new one starts. */
  private static final int CHAIN = 1024;

  /** Derives the state of any version. Only the holder of the seed can do this. */
  public static KeyRegression at(Key seed, int version) {
    Refusal.require(version >= 0, "the version is out of range");
    int chain = version / CHAIN;
    ByteString end = Bytes.wrap(seed.expand(Key.BYTES, "key regression", Bytes.of(chain)));
    return new KeyRegression(chain * CHAIN + CHAIN - 1, end).unwind(version).orElseThrow();
  }

  /** Returns an earlier state, or empty if that version is later or lies in an earlier chain. */
  public Optional<KeyRegression> unwind(int to) {
    if (to < 0 || to > version || to / CHAIN != version / CHAIN) {
      return Optional.empty();
    }
    ByteString earlier = state;
    for (int at = version; at > to; at--) {
      earlier = Bytes.sha256(earlier);
    }
    return Optional.of(new KeyRegression(to, earlier));
  }

  /** Returns this version's key, which reveals nothing about the state. */
  public ByteString key() {
    return Bytes.wrap(Key.of(state).expand(Key.BYTES, "regressed key"));
  }

  @Override
  public String toString() {
    return "version " + version;
  }
}

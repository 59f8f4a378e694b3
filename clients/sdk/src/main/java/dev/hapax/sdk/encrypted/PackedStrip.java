package dev.hapax.sdk.encrypted;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.encrypted.KeyRecipe;
import java.util.List;

/** A strip whose chunks are compressed and hashed, but not yet encrypted. */
record PackedStrip(int length, KeyRecipe recipe, List<Chunk> chunks) {
  /** The fingerprint covers the exact bytes to be encrypted, so no key encrypts two plaintexts. */
  record Chunk(ByteString fingerprint, ByteString bytes) {
    static Chunk of(byte[] packed) {
      ByteString bytes = Bytes.wrap(packed);
      return new Chunk(Bytes.sha256(bytes), bytes);
    }
  }

  /** A tiny object needs no chunk, and so no key manager. */
  static PackedStrip literal(ByteString bytes) {
    return new PackedStrip(
        bytes.size(), KeyRecipe.newBuilder().setLiteral(bytes).build(), List.of());
  }
}

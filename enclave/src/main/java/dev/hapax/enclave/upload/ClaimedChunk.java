package dev.hapax.enclave.upload;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Prf;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.privacy.CountedAtSource;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.nio.ByteBuffer;

/** A client's ciphertext, named by its id. */
record ClaimedChunk(ByteString id, Chunk content) {

  /** Fingerprints claimed chunks. It is not thread-safe. */
  static final class Fingerprinter {
    private final Prf prf;
    private final boolean tuned;

    Fingerprinter(ZoneKeys zone) {
      prf = zone.claimFingerprinter();
      tuned = zone.privacy().hasTuned();
    }

    ClaimedChunk chunkOf(ByteString id, int length) {
      ByteString fingerprint = prf.ofFields(id, Bytes.ofInt(length));
      return new ClaimedChunk(
          id, new Chunk(tuned ? CountedAtSource.flag(fingerprint) : fingerprint, length, false));
    }
  }

  /** The hash is checked here, so no client can store other bytes under an id. */
  void supply(ByteString bytes) {
    Refusal.require(
        bytes.size() == content.length() && Bytes.sha256(bytes).equals(id),
        "a chunk is not the one that was claimed");
    content.fill(ByteBuffer.wrap(bytes.toByteArray()));
  }
}

package dev.hapax.enclave.upload;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Prf;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.privacy.SourceMarks;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.nio.ByteBuffer;

/** A client's ciphertext, named by its id. */
record ClaimedChunk(ByteString id, Chunk content) {

  /** Not for two threads at once. */
  static final class Namer {
    private final Prf prf;
    private final boolean tuned;

    Namer(ZoneKeys zone) {
      prf = zone.claimFingerprinter();
      tuned = zone.privacy().hasTuned();
    }

    ClaimedChunk name(ByteString id, int length) {
      ByteString fingerprint = prf.ofFields(id, Bytes.ofInt(length));
      return new ClaimedChunk(
          id, new Chunk(tuned ? SourceMarks.markChunk(fingerprint) : fingerprint, length, false));
    }
  }

  /** The id is computed here, so no client can put other bytes under it. */
  void supply(ByteString bytes) {
    Refusal.require(
        bytes.size() == content.length() && Bytes.sha256(bytes).equals(id),
        "a chunk is not the one that was claimed");
    content.fill(ByteBuffer.wrap(bytes.toByteArray()));
  }
}

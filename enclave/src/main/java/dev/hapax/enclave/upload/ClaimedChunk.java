package dev.hapax.enclave.upload;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Prf;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.privacy.SourceMarks;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.keys.Privacy;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * A client's ciphertext, named by its id, and the tenant's deed to it. A deed is a chunk of one
 * byte that only this tenant's pages point at. So the index says whether the tenant has sent the
 * ciphertext before, and collection takes the deed when the tenant lets go.
 */
record ClaimedChunk(ByteString id, Chunk content, Optional<Chunk> deed) {
  private static final ByteBuffer DEED = ByteBuffer.allocate(1);

  /** Not for two threads at once. */
  static final class Namer {
    private final Prf prf;
    private final ByteString tenantId;
    private final boolean tuned;
    private final boolean keepsDeeds;

    Namer(ZoneKeys zone, ByteString tenantId) {
      Privacy privacy = zone.privacy();
      prf = zone.claimFingerprinter();
      this.tenantId = tenantId;
      tuned = privacy.hasTuned();
      // Under the other policies, whether the index has a chunk depends on other tenants' writes.
      keepsDeeds = !privacy.getAlwaysWrite() && (privacy.hasExact() || tuned);
    }

    ClaimedChunk name(ByteString id, int length) {
      ByteString fingerprint = prf.ofFields(id, Bytes.ofInt(length));
      return new ClaimedChunk(
          id,
          new Chunk(tuned ? SourceMarks.markChunk(fingerprint) : fingerprint, length, false),
          keepsDeeds ? Optional.of(deedTo(fingerprint)) : Optional.empty());
    }

    /** In the content's slot, so that one epoch knows both or neither. */
    private Chunk deedTo(ByteString content) {
      byte[] fingerprint = prf.ofFields(ByteString.EMPTY, tenantId, content).toByteArray();
      fingerprint[0] = content.byteAt(0);
      ByteString name = Bytes.wrap(fingerprint);
      var deed = new Chunk(tuned ? SourceMarks.markDeed(name) : name, DEED.remaining(), true);
      deed.fill(DEED);
      return deed;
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

package dev.hapax.enclave.segment;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Aead;
import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.enclave.keys.Keyring;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Inspect;
import dev.hapax.protocol.calls.InspectResult;
import dev.hapax.protocol.recipe.References;
import dev.hapax.protocol.recipe.Segment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Checks a stored segment, and rewrites it for compaction, a new data key or a repair. A chunk
 * keeps its address, so no recipe changes. No plaintext leaves the enclave.
 */
public final class Inspector {
  private static final ByteBuffer ABSENT = ByteBuffer.allocate(0);

  private final Keyring keyring;

  public Inspector(Keyring keyring) {
    this.keyring = keyring;
  }

  public void register(Dispatcher calls) {
    calls.on(Calls.INSPECT, this::inspect);
  }

  private InspectResult inspect(Inspect request) {
    Refusal.require(request.getDonorsCount() <= Limits.MAX_DONORS, "there are too many donors");
    ZoneKeys zone = keyring.zone(request.getZoneId());
    zone.requireDataKeyVersion(request.getDataKey());
    var messages = new ShardMessages(zone);
    Segment segment = request.getSegment();
    if (Format.isPage(segment.getManifest())) {
      References references = messages.decryptReferences(segment.getId(), segment.getManifest());
      boolean intact = references.getBodyHash().equals(Bytes.sha256(segment.getBody()));
      return InspectResult.newBuilder().setReadable(intact).setDamaged(!intact).build();
    }
    SegmentContents stored =
        SegmentContents.decrypt(messages, segment.getId(), segment.getManifest());
    Map<ByteString, ByteBuffer> found = chunksIn(zone, stored, segment.getBody());
    int own = found.size();
    if (request.getRewrite()) {
      request.getDonorsList().forEach(donor -> takeFrom(zone, donor, stored, found));
    }
    SegmentContents now =
        stored.with(
            stored.chunks().stream()
                .map(it -> it.withLost(!found.containsKey(it.fingerprint())))
                .toList());
    InspectResult.Builder result =
        InspectResult.newBuilder().setReadable(own > 0).setDamaged(now.isDamaged());
    if (!now.equals(stored)) {
      result.setManifest(now.encrypt(messages));
    }
    // If the donors had none of the lost chunks, there is nothing new to write.
    if (request.getRewrite() && found.size() > (request.getDonorsCount() == 0 ? 0 : own)) {
      rewrite(zone, segment, now, own, byOrdinal(stored, found), result);
    }
    return result.build();
  }

  /**
   * The host chooses which chunks of a segment are left. The size of two chunks compressed together
   * would tell it whether they share text. The size of one would show where a sealed object is cut.
   */
  private static void rewrite(
      ZoneKeys zone,
      Segment old,
      SegmentContents now,
      int own,
      List<ByteBuffer> content,
      InspectResult.Builder result) {
    if (!now.sealed()) {
      result
          .setBody(
              SegmentCodec.encrypt(
                  zone, old.getId(), content, /* separately= */ false, Padding.USUAL))
          .setContentBytes(SegmentCodec.contentBytes(content, Padding.USUAL));
    } else if (now.isWhole() && own == now.chunks().size()) {
      // The body stays compressed and padded as its upload decided.
      result
          .setBody(SegmentCodec.reencrypt(zone, old.getId(), old.getBody()))
          .setContentBytes(old.getContentBytes());
    } else {
      // The old size is enough only if the old body has every chunk that is kept.
      boolean onlyShrinks = own == content.stream().filter(ByteBuffer::hasRemaining).count();
      int limit = onlyShrinks ? old.getBody().size() - Aead.OVERHEAD : SegmentCodec.FULL_BYTES;
      ByteString body = SegmentCodec.encryptThinned(zone, old.getId(), content, limit);
      // The estimate uses only sizes that the host knows.
      long estimate =
          onlyShrinks
              ? (long) old.getContentBytes() * body.size() / old.getBody().size()
              : body.size();
      result.setBody(body).setContentBytes(Math.clamp(estimate, 0, Limits.MAX_BODY_BYTES));
    }
  }

  /**
   * A donor's manifest and body are both bound to its id, so a fingerprint vouches for the bytes.
   */
  private static void takeFrom(
      ZoneKeys zone, Segment donor, SegmentContents wanting, Map<ByteString, ByteBuffer> found) {
    Map<ByteString, ByteBuffer> offered =
        chunksIn(
            zone,
            SegmentContents.decrypt(new ShardMessages(zone), donor.getId(), donor.getManifest()),
            donor.getBody());
    for (SegmentContents.Entry chunk : wanting.chunks()) {
      ByteBuffer bytes = offered.get(chunk.fingerprint());
      if (bytes != null) {
        found.putIfAbsent(chunk.fingerprint(), bytes);
      }
    }
  }

  /** Returns the body's chunks by fingerprint, even lost ones: a missing blob may be back. */
  private static Map<ByteString, ByteBuffer> chunksIn(
      ZoneKeys zone, SegmentContents contents, ByteString body) {
    Map<ByteString, ByteBuffer> found = new HashMap<>();
    List<ByteBuffer> chunks;
    try {
      chunks = SegmentCodec.decrypt(zone, contents.segmentId(), body);
    } catch (Refusal unreadable) {
      return found;
    }
    for (SegmentContents.Entry chunk : contents.chunks()) {
      int ordinal = chunk.address().ordinal();
      if (ordinal < chunks.size() && chunks.get(ordinal).hasRemaining()) {
        found.put(chunk.fingerprint(), chunks.get(ordinal));
      }
    }
    return found;
  }

  /** A dropped or lost chunk becomes an empty one, so that the others keep their ordinals. */
  private static List<ByteBuffer> byOrdinal(
      SegmentContents contents, Map<ByteString, ByteBuffer> found) {
    List<ByteBuffer> chunks = new ArrayList<>();
    for (SegmentContents.Entry chunk : contents.chunks()) {
      chunks.addAll(Collections.nCopies(chunk.address().ordinal() - chunks.size(), ABSENT));
      chunks.add(found.getOrDefault(chunk.fingerprint(), ABSENT));
    }
    return chunks;
  }
}

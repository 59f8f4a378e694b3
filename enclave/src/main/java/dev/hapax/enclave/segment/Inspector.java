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
 * keeps its address through all of these, so no recipe changes. No plaintext leaves.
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
    var exchange = new ShardMessages(zone);
    Segment segment = request.getSegment();
    if (Format.REFERENCES.isKindOf(segment.getManifest())) {
      References references = exchange.decryptReferences(segment.getId(), segment.getManifest());
      boolean sound = references.getBodyHash().equals(Bytes.sha256(segment.getBody()));
      return InspectResult.newBuilder().setReadable(sound).setDamaged(!sound).build();
    }
    Contents stored = Contents.decrypt(exchange, segment.getId(), segment.getManifest());
    Map<ByteString, ByteBuffer> found = chunksIn(zone, stored, segment.getBody());
    int own = found.size();
    if (request.getRewrite()) {
      request.getDonorsList().forEach(donor -> takeFrom(zone, donor, stored, found));
    }
    Contents now =
        stored.with(
            stored.chunks().stream()
                .map(it -> it.withLost(!found.containsKey(it.fingerprint())))
                .toList());
    InspectResult.Builder result =
        InspectResult.newBuilder().setReadable(own > 0).setDamaged(now.isDamaged());
    if (!now.equals(stored)) {
      result.setManifest(now.encrypt(exchange));
    }
    // Donors that had nothing to give are no reason to write.
    if (request.getRewrite() && found.size() > (request.getDonorsCount() == 0 ? 0 : own)) {
      rewrite(zone, segment, now, own, byOrdinal(stored, found), result);
    }
    return result.build();
  }

  /**
   * The host chooses which chunks of a segment are left. The size of any two compressed together
   * would tell it whether they share text, and that of one where a sealed object's chunks end.
   */
  private static void rewrite(
      ZoneKeys zone,
      Segment old,
      Contents now,
      int own,
      List<ByteBuffer> content,
      InspectResult.Builder result) {
    if (!now.sealed()) {
      result
          .setBody(
              SegmentCodec.encrypt(zone, old.getId(), content, /* apart= */ false, Padding.USUAL))
          .setContentBytes(SegmentCodec.contentBytes(content, Padding.USUAL));
    } else if (now.isWhole() && own == now.chunks().size()) {
      // It stays compressed and padded as its upload decided.
      result
          .setBody(SegmentCodec.reseal(zone, old.getId(), old.getBody()))
          .setContentBytes(old.getContentBytes());
    } else {
      // Only a body that opens, and that has every chunk that is kept, has a size that they fit in.
      boolean onlyShrinks = own == content.stream().filter(ByteBuffer::hasRemaining).count();
      int limit = onlyShrinks ? old.getBody().size() - Aead.OVERHEAD : SegmentCodec.FULL_BYTES;
      ByteString body = SegmentCodec.encryptThinned(zone, old.getId(), content, limit);
      // An estimate from sizes that the host has.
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
      ZoneKeys zone, Segment donor, Contents wanting, Map<ByteString, ByteBuffer> found) {
    Map<ByteString, ByteBuffer> offered =
        chunksIn(
            zone,
            Contents.decrypt(new ShardMessages(zone), donor.getId(), donor.getManifest()),
            donor.getBody());
    for (Contents.Entry chunk : wanting.chunks()) {
      ByteBuffer bytes = offered.get(chunk.fingerprint());
      if (bytes != null) {
        found.putIfAbsent(chunk.fingerprint(), bytes);
      }
    }
  }

  /** By fingerprint. It asks the body, not the manifest: a blob that was missing may be back. */
  private static Map<ByteString, ByteBuffer> chunksIn(
      ZoneKeys zone, Contents contents, ByteString body) {
    Map<ByteString, ByteBuffer> found = new HashMap<>();
    List<ByteBuffer> chunks;
    try {
      chunks = SegmentCodec.decrypt(zone, contents.segmentId(), body);
    } catch (Refusal unreadable) {
      return found;
    }
    for (Contents.Entry chunk : contents.chunks()) {
      int ordinal = chunk.address().ordinal();
      if (ordinal < chunks.size() && chunks.get(ordinal).hasRemaining()) {
        found.put(chunk.fingerprint(), chunks.get(ordinal));
      }
    }
    return found;
  }

  /** What is dropped or lost stays as an empty chunk, so that the others keep their ordinals. */
  private static List<ByteBuffer> byOrdinal(Contents contents, Map<ByteString, ByteBuffer> found) {
    List<ByteBuffer> chunks = new ArrayList<>();
    for (Contents.Entry chunk : contents.chunks()) {
      chunks.addAll(Collections.nCopies(chunk.address().ordinal() - chunks.size(), ABSENT));
      chunks.add(found.getOrDefault(chunk.fingerprint(), ABSENT));
    }
    return chunks;
  }
}

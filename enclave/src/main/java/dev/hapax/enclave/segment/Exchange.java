package dev.hapax.enclave.segment;

import com.google.protobuf.ByteString;
import dev.hapax.chunking.Packing;
import dev.hapax.crypto.Prf;
import dev.hapax.crypto.Sealer;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.recipe.Manifest;
import dev.hapax.protocol.recipe.References;
import dev.hapax.protocol.shard.Answer;
import dev.hapax.protocol.shard.Marks;
import dev.hapax.protocol.shard.Offer;
import dev.hapax.protocol.shard.Receipt;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The boxes that ingest and dedup enclaves send each other. Not for two threads at once. */
public final class Exchange {
  /** What an offer holds. */
  public record Question(long sender, List<ByteString> fingerprints) {}

  private final ByteString zoneId;
  private final Sealer sealer;

  public Exchange(ZoneKeys zone) {
    zoneId = zone.id();
    sealer = zone.exchangeKey().sealer();
  }

  public Offer sealOffer(long sender, List<ByteString> fingerprints) {
    ByteString id = Bytes.randomId();
    byte[] plain = Bytes.of(sender).concat(Bytes.join(fingerprints)).toByteArray();
    return Offer.newBuilder()
        .setZoneId(zoneId)
        .setId(id)
        .setBox(sealer.seal(Format.OFFER, plain, id))
        .build();
  }

  public Question openOffer(Offer offer) {
    ByteString plain = Bytes.wrap(sealer.open(Format.OFFER, offer.getBox(), offer.getId()));
    return new Question(
        plain.asReadOnlyByteBuffer().getLong(),
        Bytes.split(plain.substring(Long.BYTES), Prf.BYTES));
  }

  public Answer sealAnswer(ByteString offerId, long generation, Answered answered) {
    return Answer.newBuilder()
        .setGeneration(generation)
        .setBox(sealer.seal(Format.ANSWER, answered.encode(), offerId, Bytes.of(generation)))
        .build();
  }

  public Answered openAnswer(ByteString offerId, Answer answer) {
    return Answered.decode(
        sealer.open(Format.ANSWER, answer.getBox(), offerId, Bytes.of(answer.getGeneration())));
  }

  public ByteString sealManifest(ByteString segmentId, Manifest manifest) {
    return sealer.seal(Format.MANIFEST, manifest.toByteArray(), segmentId);
  }

  public Manifest openManifest(ByteString segmentId, ByteString box) {
    return sealer.open(Format.MANIFEST, Manifest.parser(), box, segmentId);
  }

  public Receipt sealReceipt(ByteString segmentId, long generation, List<Address> addresses) {
    return Receipt.newBuilder()
        .setSegmentId(segmentId)
        .setGeneration(generation)
        .setBox(
            sealer.seal(Format.RECEIPT, Address.encode(addresses), segmentId, Bytes.of(generation)))
        .build();
  }

  public List<Address> openReceipt(Receipt receipt) {
    return Address.decode(
        sealer.open(
            Format.RECEIPT,
            receipt.getBox(),
            receipt.getSegmentId(),
            Bytes.of(receipt.getGeneration())));
  }

  public ByteString sealReferences(ByteString pageId, References references) {
    return sealer.seal(Format.REFERENCES, Packing.pack(references.toByteArray()), pageId);
  }

  public References openReferences(ByteString pageId, ByteString box) {
    ByteBuffer plain = Packing.unpack(sealer.open(Format.REFERENCES, box, pageId));
    return Format.REFERENCES.parse(ByteString.copyFrom(plain), References.parser());
  }

  /** Takes the bits of each {@link AddressWord} by its key. */
  public Marks sealMarks(Map<Long, Long> words) {
    ByteBuffer plain = ByteBuffer.allocate(words.size() * Limits.SURVEY_SLOT_BYTES);
    words.forEach((key, bits) -> plain.putLong(key).putLong(bits));
    return Marks.newBuilder()
        .setZoneId(zoneId)
        .setBox(sealer.seal(Format.MARKS, Packing.padOnly(plain.array())))
        .build();
  }

  public List<AddressWord> openMarks(ByteString box) {
    List<AddressWord> words = new ArrayList<>();
    for (ByteBuffer plain = Packing.unpack(sealer.open(Format.MARKS, box));
        plain.hasRemaining(); ) {
      words.add(new AddressWord(plain.getLong(), plain.getLong()));
    }
    return words;
  }
}

package dev.hapax.enclave.segment;

import com.google.protobuf.ByteString;
import dev.hapax.chunking.Packing;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Prf;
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

/** The boxes that ingest and dedup enclaves send each other. This class is not thread-safe. */
public final class ShardMessages {
  public record OfferContent(long sender, List<ByteString> fingerprints) {}

  private final ByteString zoneId;
  private final Aead aead;

  public ShardMessages(ZoneKeys zone) {
    zoneId = zone.id();
    aead = zone.exchangeKey().aead();
  }

  public Offer encryptOffer(long sender, List<ByteString> fingerprints) {
    ByteString id = Bytes.randomId();
    byte[] plain = Bytes.of(sender).concat(Bytes.join(fingerprints)).toByteArray();
    return Offer.newBuilder()
        .setZoneId(zoneId)
        .setId(id)
        .setBox(aead.encrypt(Format.OFFER, plain, id))
        .build();
  }

  public OfferContent decryptOffer(Offer offer) {
    ByteString plain = Bytes.wrap(aead.decrypt(Format.OFFER, offer.getBox(), offer.getId()));
    return new OfferContent(
        plain.asReadOnlyByteBuffer().getLong(),
        Bytes.split(plain.substring(Long.BYTES), Prf.BYTES));
  }

  public Answer encryptAnswer(ByteString offerId, long generation, OfferAnswer answered) {
    return Answer.newBuilder()
        .setGeneration(generation)
        .setBox(aead.encrypt(Format.ANSWER, answered.encode(), offerId, Bytes.of(generation)))
        .build();
  }

  public OfferAnswer decryptAnswer(ByteString offerId, Answer answer) {
    return OfferAnswer.decode(
        aead.decrypt(Format.ANSWER, answer.getBox(), offerId, Bytes.of(answer.getGeneration())));
  }

  public ByteString encryptManifest(ByteString segmentId, Manifest manifest) {
    return aead.encrypt(Format.MANIFEST, manifest.toByteArray(), segmentId);
  }

  public Manifest decryptManifest(ByteString segmentId, ByteString box) {
    return aead.decrypt(Format.MANIFEST, Manifest.parser(), box, segmentId);
  }

  public Receipt encryptReceipt(ByteString segmentId, long generation, List<Address> addresses) {
    return Receipt.newBuilder()
        .setSegmentId(segmentId)
        .setGeneration(generation)
        .setBox(
            aead.encrypt(
                Format.RECEIPT, Address.encode(addresses), segmentId, Bytes.of(generation)))
        .build();
  }

  public List<Address> decryptReceipt(Receipt receipt) {
    return Address.decode(
        aead.decrypt(
            Format.RECEIPT,
            receipt.getBox(),
            receipt.getSegmentId(),
            Bytes.of(receipt.getGeneration())));
  }

  public ByteString encryptReferences(ByteString pageId, References references) {
    return aead.encrypt(Format.REFERENCES, Packing.pack(references.toByteArray()), pageId);
  }

  public References decryptReferences(ByteString pageId, ByteString box) {
    ByteBuffer plain = Packing.unpack(aead.decrypt(Format.REFERENCES, box, pageId));
    return Format.REFERENCES.parse(ByteString.copyFrom(plain), References.parser());
  }

  /** Takes the bits of each {@link AddressWord} by its key. */
  public Marks encryptMarks(Map<Long, Long> words) {
    ByteBuffer plain = ByteBuffer.allocate(words.size() * Limits.MARK_SET_ENTRY_BYTES);
    words.forEach((key, bits) -> plain.putLong(key).putLong(bits));
    return Marks.newBuilder()
        .setZoneId(zoneId)
        .setBox(aead.encrypt(Format.MARKS, Packing.padOnly(plain.array())))
        .build();
  }

  public List<AddressWord> decryptMarks(ByteString box) {
    List<AddressWord> words = new ArrayList<>();
    for (ByteBuffer plain = Packing.unpack(aead.decrypt(Format.MARKS, box));
        plain.hasRemaining(); ) {
      words.add(new AddressWord(plain.getLong(), plain.getLong()));
    }
    return words;
  }
}

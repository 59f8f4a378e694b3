package dev.hapax.enclave.shard;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Prf;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.segment.IndexedAddress;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.LookupResult;
import java.nio.ByteBuffer;

/** The full index as the host sees it: tags, and values of one length that are bound to them. */
final class IndexCodec {
  static final int TAG_BYTES = 16;

  /**
   * A chunk's shared entry names its first sender. Every other sender has a private entry, under a
   * fingerprint that derives from the sender and the chunk.
   */
  record Value(ByteString fingerprint, IndexedAddress indexed, boolean isPrivate) {
    static Value decrypt(Aead values, ByteString tag, ByteString box) {
      ByteBuffer plain = ByteBuffer.wrap(values.decrypt(Format.INDEX_VALUE, box, tag));
      return new Value(
          ByteString.copyFrom(plain, Prf.BYTES),
          IndexedAddress.read(plain),
          plain.hasRemaining() && plain.get() != 0);
    }

    /** The value includes the fingerprint, which a later epoch needs to retag it. */
    LookupResult.Entry encrypt(Aead values, ByteString tag) {
      ByteBuffer plain = ByteBuffer.allocate(Prf.BYTES + IndexedAddress.BYTES + 1);
      fingerprint.copyTo(plain);
      indexed.write(plain);
      plain.put((byte) (isPrivate ? 1 : 0));
      return LookupResult.Entry.newBuilder()
          .setTag(tag)
          .setValue(values.encrypt(Format.INDEX_VALUE, plain.array(), tag))
          .build();
    }
  }

  private final Prf tagger;
  private final Prf bySender;
  private final Aead aead;

  IndexCodec(ZoneKeys zone, Key tagKey) {
    tagger = tagKey.prf();
    bySender = zone.epochKey().derive("private entry").prf();
    aead = valueAead(zone);
  }

  /** This key is the same in every epoch, so a sweep needs no tag key. */
  static Aead valueAead(ZoneKeys zone) {
    return zone.epochKey().derive("index value").aead();
  }

  /** Returns the name under which the sender's private entry for the copy is indexed. */
  Copy privateTo(long sender, Copy copy) {
    return new Copy(bySender.of(Bytes.of(sender).concat(copy.fingerprint())), copy.number());
  }

  ByteString tag(Copy copy) {
    return Bytes.detach(
        tagger.of(copy.fingerprint().concat(Bytes.ofInt(copy.number()))).substring(0, TAG_BYTES));
  }

  /**
   * Gives an entry of the previous epoch this epoch's tag, in a zone with one copy of each chunk.
   * An entry that no look-up could reach counts as damaged: it may have outlived its chunk.
   */
  LookupResult.Entry retag(IndexCodec before, LookupResult.Entry old) {
    Value value = Value.decrypt(aead, old.getTag(), old.getValue());
    var copy = new Copy(value.fingerprint(), 0);
    if (!before.tag(copy).equals(old.getTag())) {
      throw Refusal.damaged("index value is of another epoch");
    }
    return encrypt(tag(copy), value);
  }

  LookupResult.Entry encrypt(ByteString tag, Value value) {
    return value.encrypt(aead, tag);
  }

  IndexedAddress decrypt(ByteString tag, ByteString fingerprint, ByteString box) {
    Value value = Value.decrypt(aead, tag, box);
    if (!value.fingerprint().equals(fingerprint)) {
      throw Refusal.damaged("index value is for another chunk");
    }
    return value.indexed();
  }
}

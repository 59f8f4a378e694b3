package dev.hapax.enclave.shard;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Prf;
import dev.hapax.crypto.Sealer;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.segment.Address;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.LookupResult;
import java.nio.ByteBuffer;

/** The full index as the host sees it: tags, and values of one length that are bound to them. */
final class IndexCodec {
  static final int TAG_BYTES = 16;

  private final Prf tagger;
  private final Sealer sealer;

  IndexCodec(ZoneKeys zone, Key tagKey) {
    tagger = tagKey.prf();
    sealer = valueSealer(zone);
  }

  /** The same in every epoch, so a sweep needs no tag key. */
  static Sealer valueSealer(ZoneKeys zone) {
    return zone.epochKey().derive("index value").sealer();
  }

  static Address addressIn(Sealer values, ByteString tag, ByteString value) {
    return Address.read(
        ByteBuffer.wrap(values.open(Format.INDEX_VALUE, value, tag), Prf.BYTES, Address.BYTES));
  }

  ByteString tag(Copy copy) {
    return Bytes.detach(
        tagger.of(copy.fingerprint().concat(Bytes.ofInt(copy.number()))).substring(0, TAG_BYTES));
  }

  /**
   * An entry of the epoch before, under this one's tag, in a zone with one copy of a chunk. One
   * that no look-up could reach counts as damaged: it may have outlived its chunk.
   */
  LookupResult.Entry retag(IndexCodec before, LookupResult.Entry old) {
    byte[] plain = sealer.open(Format.INDEX_VALUE, old.getValue(), old.getTag());
    var copy = new Copy(ByteString.copyFrom(plain, 0, Prf.BYTES), 0);
    if (!before.tag(copy).equals(old.getTag())) {
      throw Refusal.damaged("index value is of another epoch");
    }
    ByteString tag = tag(copy);
    return LookupResult.Entry.newBuilder()
        .setTag(tag)
        .setValue(sealer.seal(Format.INDEX_VALUE, plain, tag))
        .build();
  }

  /** The value holds the fingerprint, which is what a later epoch needs to tag it again. */
  ByteString seal(ByteString tag, ByteString fingerprint, Address address) {
    ByteBuffer plain = ByteBuffer.allocate(Prf.BYTES + Address.BYTES);
    fingerprint.copyTo(plain);
    address.write(plain);
    return sealer.seal(Format.INDEX_VALUE, plain.array(), tag);
  }

  Address open(ByteString tag, ByteString fingerprint, ByteString value) {
    ByteBuffer plain = ByteBuffer.wrap(sealer.open(Format.INDEX_VALUE, value, tag));
    if (!ByteString.copyFrom(plain, Prf.BYTES).equals(fingerprint)) {
      throw Refusal.damaged("index value is for another chunk");
    }
    return Address.read(plain);
  }
}

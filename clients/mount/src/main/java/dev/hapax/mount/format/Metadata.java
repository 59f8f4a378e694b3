package dev.hapax.mount.format;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A decrypted metadata block.
 *
 * @param size the file's size, which only segment 0 has
 * @param keys the key of each of the segment's blocks
 * @param oldKeys the previous keys of the blocks that are being overwritten, by slot
 */
record Metadata(
    ByteString fileId,
    Layout layout,
    long size,
    List<ByteString> keys,
    SortedMap<Integer, ByteString> oldKeys) {
  private static final int BOX_BYTES = Layout.BLOCK - OuterKey.ID_BYTES;
  private static final int BITMAP_BYTES = 16;
  private static final int KEYS_AT = 48;

  static Metadata empty(ByteString fileId, Layout layout) {
    return new Metadata(
        fileId,
        layout,
        0,
        Collections.nCopies(layout.blocksPerSegment(), BlockCipher.NO_KEY),
        Collections.emptySortedMap());
  }

  static ByteString outerKeyIdIn(byte[] block) {
    return ByteString.copyFrom(block, BOX_BYTES, OuterKey.ID_BYTES);
  }

  static Metadata decrypt(byte[] block, long segment, OuterKey key) throws UnreadableException {
    ByteString box = Bytes.wrap(block).substring(0, BOX_BYTES);
    if (segment == 0 && !Format.MOUNT_METADATA.isKindOf(box)) {
      throw new UnreadableException(
          "it is not a file of this format, or its first block is damaged");
    }
    if (segment == 0 && !outerKeyIdIn(block).equals(key.id())) {
      throw new UnreadableException(
          "it is under another outer key, " + Bytes.hex(outerKeyIdIn(block)));
    }
    ByteBuffer plain;
    try {
      plain =
          ByteBuffer.wrap(
              key.boxes()
                  .aead()
                  .decrypt(Format.MOUNT_METADATA, box, Bytes.of(segment), outerKeyIdIn(block)));
    } catch (Refusal refusal) {
      throw new UnreadableException(
          "the metadata of segment " + segment + ": " + refusal.getMessage());
    }
    ByteString fileId = ByteString.copyFrom(plain, Limits.ID_BYTES);
    long size = plain.getLong();
    var layout = new Layout(plain.get());
    BitSet overwritten = BitSet.valueOf(plain.slice(KEYS_AT - BITMAP_BYTES, BITMAP_BYTES));
    Iterator<ByteString> slots =
        Bytes.split(
                Bytes.wrap(plain.array()).substring(KEYS_AT, KEYS_AT + Layout.SLOTS * Key.BYTES),
                Key.BYTES)
            .iterator();
    List<ByteString> keys = Stream.generate(slots::next).limit(layout.blocksPerSegment()).toList();
    SortedMap<Integer, ByteString> oldKeys = new TreeMap<>();
    overwritten.stream().forEach(slot -> oldKeys.put(slot, slots.next()));
    return new Metadata(fileId, layout, size, keys, oldKeys);
  }

  byte[] encrypt(long segment, OuterKey key) {
    ByteBuffer plain = ByteBuffer.allocate(BOX_BYTES - Aead.OVERHEAD);
    fileId.copyTo(plain);
    var overwritten = new BitSet();
    oldKeys.keySet().forEach(overwritten::set);
    plain
        .putLong(size)
        .put((byte) layout.reservedSlots())
        .put(KEYS_AT - BITMAP_BYTES, overwritten.toByteArray())
        .position(KEYS_AT);
    keys.forEach(it -> it.copyTo(plain));
    oldKeys.values().forEach(it -> it.copyTo(plain));
    return key.boxes()
        .aead()
        .encrypt(Format.MOUNT_METADATA, plain.array(), Bytes.of(segment), key.id())
        .concat(key.id())
        .toByteArray();
  }

  Metadata withSize(long bytes) {
    return new Metadata(fileId, layout, bytes, keys, oldKeys);
  }

  /** Returns this metadata with the changed keys and no old keys. */
  Metadata with(Map<Integer, ByteString> changed) {
    List<ByteString> all = new ArrayList<>(keys);
    changed.forEach(all::set);
    return new Metadata(fileId, layout, size, all, Collections.emptySortedMap());
  }

  /** Also keeps the old keys. Either key of a block is valid until the next metadata is written. */
  Metadata withPendingKeys(Map<Integer, ByteString> changed) {
    SortedMap<Integer, ByteString> old = new TreeMap<>();
    changed.keySet().forEach(slot -> old.put(slot, keys.get(slot)));
    return new Metadata(fileId, layout, size, with(changed).keys(), old);
  }
}

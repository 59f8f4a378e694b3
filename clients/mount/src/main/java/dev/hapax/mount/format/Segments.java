package dev.hapax.mount.format;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads a backing file's metadata and blocks, and checks them. Reads may run side by side; a write
 * runs alone.
 */
final class Segments {
  private static final int CACHED = 64;

  /**
   * A segment's metadata. It is not stored in a hole, and not settled after an interrupted commit.
   */
  record Segment(Metadata metadata, boolean isStored, boolean isSettled) {}

  final Backing backing;
  final Layout layout;

  private final FileKeys keys;
  private final List<Key> hashKeys;
  private final ByteString fileId;

  /** The references are soft, since any number of files may be open. */
  private final LinkedHashMap<Long, SoftReference<Segment>> byLastUse =
      new LinkedHashMap<>(16, 0.75f, true);

  /** The size that segment 0 records. Whatever lies past it does not count after a crash. */
  private long publishedSize;

  Segments(Backing backing, FileKeys keys) throws IOException {
    this.backing = backing;
    this.keys = keys;
    hashKeys = BlockCipher.hashKeysOf(keys.inner());
    Metadata first = firstOf(backing, keys);
    fileId = first.fileId();
    layout = first.layout();
    publishedSize = first.size();
  }

  /** A file of no bytes, or whose first block a crash has left as zeros, is an empty one. */
  static Metadata firstOf(Backing backing, FileKeys keys) throws IOException {
    byte[] block = new byte[Layout.BLOCK];
    ByteBuffer read = ByteBuffer.wrap(block);
    backing.read(0, read);
    boolean isNew =
        read.position() == 0
            || (!read.hasRemaining()
                && Layout.isZeros(block, 0, Layout.BLOCK)
                && backing.size() == Layout.BLOCK);
    return isNew
        ? Metadata.empty(Bytes.randomId(), keys.layout())
        : Metadata.decrypt(block, 0, keys.outer());
  }

  long publishedSize() {
    return publishedSize;
  }

  /** Nothing in such a segment is part of the file yet, so it may be written in any order. */
  boolean isPastPublished(long segment) {
    return segment > layout.lastSegmentOf(publishedSize);
  }

  BlockCipher newCipher() {
    return new BlockCipher(hashKeys);
  }

  Segment get(long segment) throws IOException {
    synchronized (byLastUse) {
      SoftReference<Segment> kept = byLastUse.get(segment);
      Segment known = kept == null ? null : kept.get();
      if (known != null) {
        return known;
      }
    }
    return keep(segment, load(segment));
  }

  void put(long segment, Metadata metadata) throws IOException {
    backing.write(
        layout.metadataAt(segment), ByteBuffer.wrap(metadata.encrypt(segment, keys.outer())));
    keep(segment, new Segment(metadata, true, metadata.oldKeys().isEmpty()));
    if (segment == 0) {
      publishedSize = metadata.size();
    }
  }

  /** Clears the cache, since after a failed write or a truncation the file may differ from it. */
  void clearCache() {
    synchronized (byLastUse) {
      byLastUse.clear();
    }
  }

  /** Reads and decrypts blocks that lie in one segment. The ciphertext array is scratch space. */
  void read(long first, int count, byte[] ciphertext, byte[] plain, BlockCipher cipher)
      throws IOException {
    List<ByteString> own =
        get(layout.segmentOf(first))
            .metadata()
            .keys()
            .subList(layout.slotOf(first), layout.slotOf(first) + count);
    ByteBuffer read = ByteBuffer.wrap(ciphertext, 0, count * Layout.BLOCK);
    if (!own.stream().allMatch(BlockCipher.NO_KEY::equals)) {
      backing.read(layout.blockAt(first), read);
    }
    for (int i = 0; i < count; i++) {
      int at = i * Layout.BLOCK;
      ByteString key = own.get(i);
      cipher.apply(key, ciphertext, at, plain, at);
      if (!key.equals(BlockCipher.NO_KEY)
          && (read.position() < at + Layout.BLOCK
              || (keys.checksData() && !cipher.matches(key, plain, at)))) {
        throw new UnreadableException(
            "the block at byte " + (first + i) * Layout.BLOCK + " was changed, moved or cut off");
      }
    }
  }

  private Segment keep(long number, Segment segment) {
    synchronized (byLastUse) {
      byLastUse.put(number, new SoftReference<>(segment));
      if (byLastUse.size() > CACHED) {
        byLastUse.pollFirstEntry();
      }
    }
    return segment;
  }

  private Segment load(long segment) throws IOException {
    byte[] block = new byte[Layout.BLOCK];
    ByteBuffer read = ByteBuffer.wrap(block);
    backing.read(layout.metadataAt(segment), read);
    if (Layout.isZeros(block, 0, Layout.BLOCK)) {
      if (publishedSize > 0 && !isPastPublished(segment)) {
        requireHole(segment, read);
      }
      return new Segment(Metadata.empty(fileId, layout), false, true);
    }
    Metadata metadata = Metadata.decrypt(block, segment, keys.outer());
    if (!metadata.fileId().equals(fileId)) {
      throw new UnreadableException("the metadata of segment " + segment + " is another file's");
    }
    return new Segment(recovered(segment, metadata), true, metadata.oldKeys().isEmpty());
  }

  /**
   * A segment's metadata is durable before its first block, and the last segment always has some.
   */
  private void requireHole(long segment, ByteBuffer metadata) throws IOException {
    ByteBuffer data = ByteBuffer.allocate(layout.blocksPerSegment() * Layout.BLOCK);
    backing.read(layout.metadataAt(segment) + Layout.BLOCK, data);
    if (metadata.hasRemaining()
        || data.hasRemaining()
        || segment == 0
        || isPastPublished(segment + 1)
        || !Layout.isZeros(data.array(), 0, data.capacity())) {
      throw new UnreadableException("the metadata of segment " + segment + " is missing");
    }
  }

  /**
   * Each block that was being overwritten keeps its old key if that is the one that it is under.
   */
  private Metadata recovered(long segment, Metadata metadata) throws IOException {
    Map<Integer, ByteString> unchanged = new HashMap<>();
    for (Map.Entry<Integer, ByteString> old : metadata.oldKeys().entrySet()) {
      byte[] ciphertext = new byte[Layout.BLOCK];
      byte[] plain = new byte[Layout.BLOCK];
      backing.read(
          layout.blockAt(layout.firstBlockOf(segment) + old.getKey()), ByteBuffer.wrap(ciphertext));
      BlockCipher cipher = newCipher();
      cipher.apply(old.getValue(), ciphertext, 0, plain, 0);
      if (cipher.matches(old.getValue(), plain, 0)) {
        unchanged.put(old.getKey(), old.getValue());
      }
    }
    return metadata.with(unchanged);
  }
}

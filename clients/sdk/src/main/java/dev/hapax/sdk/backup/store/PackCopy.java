package dev.hapax.sdk.backup.store;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.backup.Block;
import dev.hapax.protocol.backup.PackMap;
import dev.hapax.sdk.VersionInfo;
import dev.hapax.sdk.transport.Hint;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * An object that holds a pack. A rewritten copy holds only some ranges of it, and starts with their
 * map. So blocks keep their offsets, and no tree has to change.
 */
public final class PackCopy {
  private static final int MAP_AT = Format.HEADER_BYTES + Integer.BYTES;

  /** This exceeds the map of a pack that has lost every second block. */
  private static final int MAX_MAP_BYTES = 512 * 1024;

  /** Nearly every map fits in a first read of this size. */
  private static final int FIRST_READ_BYTES = 16 * 1024;

  /** A range of the pack, and where it lies in this object. */
  private record Part(int length, long position) {}

  private final BackupBucket bucket;
  private final VersionInfo object;
  private final boolean isRewritten;
  private @Nullable NavigableMap<Integer, Part> parts;

  PackCopy(BackupBucket bucket, VersionInfo object, boolean isRewritten) {
    this.bucket = bucket;
    this.object = object;
    this.isRewritten = isRewritten;
  }

  public VersionInfo object() {
    return object;
  }

  /** Returns where a range of the pack starts in this object, or empty if part of it is missing. */
  public OptionalLong positionOf(int offset, long length) {
    if (offset < 0 || length < 0) {
      return OptionalLong.empty();
    }
    long position = offset;
    if (isRewritten) {
      Map.Entry<Integer, Part> part = parts().floorEntry(offset);
      if (part == null || length > part.getValue().length() - (offset - part.getKey())) {
        return OptionalLong.empty();
      }
      position = part.getValue().position() + offset - part.getKey();
    }
    return length <= object.size() - position ? OptionalLong.of(position) : OptionalLong.empty();
  }

  Hint hintFor(Edit edit) {
    Block earlier = edit.earlier();
    long position =
        positionOf(earlier.getOffset(), earlier.getLength()).orElseThrow(PackCopy::lacksPart);
    return new Hint(
        edit.offset(), edit.length(), object.key(), (int) position, (int) earlier.getLength());
  }

  /** Returns the header of a copy that holds these ranges. */
  public static byte[] headerFor(PackMap map) {
    return Format.PACK_MAP.encode(map, Bytes.ofInt(map.getSerializedSize()).toByteArray());
  }

  private synchronized NavigableMap<Integer, Part> parts() {
    if (parts == null) {
      parts = readParts();
    }
    return parts;
  }

  private NavigableMap<Integer, Part> readParts() {
    ByteString start =
        Bytes.wrap(bucket.read(object, 0, (int) Math.min(object.size(), FIRST_READ_BYTES)));
    ByteBuffer body = Format.PACK_MAP.body(start).asReadOnlyByteBuffer();
    int length = body.remaining() < Integer.BYTES ? -1 : body.getInt();
    if (length < 0 || length > MAX_MAP_BYTES) {
      throw malformed();
    }
    ByteString bytes =
        length <= body.remaining()
            ? start.substring(MAP_AT, MAP_AT + length)
            : Bytes.wrap(bucket.read(object, MAP_AT, length));
    PackMap map = Format.PACK_MAP.parse(bytes, PackMap.parser());
    if (map.getOffsetsCount() != map.getLengthsCount()
        || map.getLengthsList().stream().anyMatch(it -> it < 0)) {
      throw malformed();
    }
    NavigableMap<Integer, Part> found = new TreeMap<>();
    long position = (long) MAP_AT + length;
    for (int i = 0; i < map.getOffsetsCount(); i++) {
      found.put(map.getOffsets(i), new Part(map.getLengths(i), position));
      position += map.getLengths(i);
    }
    return found;
  }

  static Refusal lacksPart() {
    return Refusal.damaged("its pack lacks a part of it");
  }

  private static Refusal malformed() {
    return Refusal.damaged("the map of a rewritten pack is malformed");
  }
}

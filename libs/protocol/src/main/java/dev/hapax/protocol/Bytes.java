package dev.hapax.protocol;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.random.RandomGenerator;

/** Small operations on byte strings. */
public final class Bytes {
  private static final SecureRandom RANDOM = new SecureRandom();

  private Bytes() {}

  /** Takes the array over without a copy, so the caller must not change it afterwards. */
  public static ByteString wrap(byte[] bytes) {
    return UnsafeByteOperations.unsafeWrap(bytes);
  }

  /** Returns a copy, so that the larger buffer that a parsed field points into can be freed. */
  public static ByteString detach(ByteString bytes) {
    return wrap(bytes.toByteArray());
  }

  /** Returns the array under the bytes for reading, or a copy if they lie in several arrays. */
  public static ByteBuffer viewOf(ByteString bytes) {
    var view = new ArrayView();
    try {
      UnsafeByteOperations.unsafeWriteTo(bytes, view);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return view.ofLength(bytes.size()).orElseGet(() -> ByteBuffer.wrap(bytes.toByteArray()));
  }

  public static ByteString random(int length) {
    byte[] bytes = new byte[length];
    RANDOM.nextBytes(bytes);
    return wrap(bytes);
  }

  /** Returns a cryptographically secure generator. */
  public static RandomGenerator randomness() {
    return RANDOM;
  }

  public static ByteString randomId() {
    return random(Limits.ID_BYTES);
  }

  /** Encodes big-endian, so that byte order is number order. */
  public static ByteString of(long value) {
    return wrap(ByteBuffer.allocate(Long.BYTES).putLong(value).array());
  }

  public static ByteString ofInt(int value) {
    return wrap(ByteBuffer.allocate(Integer.BYTES).putInt(value).array());
  }

  /** Returns the first key after this one in byte order. */
  public static ByteString successor(ByteString key) {
    return key.concat(wrap(new byte[1]));
  }

  public static int compare(ByteString one, ByteString other) {
    // Protobuf's own comparator makes two iterators each time, and a look-up sorts thousands of
    // tags.
    int common = Math.min(one.size(), other.size());
    for (int i = 0; i < common; i++) {
      if (one.byteAt(i) != other.byteAt(i)) {
        return Byte.compareUnsigned(one.byteAt(i), other.byteAt(i));
      }
    }
    return Integer.compare(one.size(), other.size());
  }

  public static String hex(ByteString bytes) {
    return HexFormat.of().formatHex(bytes.toByteArray());
  }

  public static ByteString sha256(ByteString bytes) {
    MessageDigest digest = newSha256();
    digest.update(bytes.asReadOnlyByteBuffer());
    return wrap(digest.digest());
  }

  public static MessageDigest newSha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Compares secrets in a time that does not depend on where they differ. */
  public static boolean sameSecret(ByteString one, ByteString other) {
    return MessageDigest.isEqual(one.toByteArray(), other.toByteArray());
  }

  /** Changes the target, which must be no longer than the source. */
  public static void xorInto(byte[] target, byte[] source) {
    for (int i = 0; i < target.length; i++) {
      target[i] ^= source[i];
    }
  }

  /** Splits into pieces of one length, without a copy. */
  public static List<ByteString> split(ByteString joined, int each) {
    Refusal.require(joined.size() % each == 0, "a list of hashes or keys is cut short");
    List<ByteString> pieces = new ArrayList<>(joined.size() / each);
    for (int at = 0; at < joined.size(); at += each) {
      pieces.add(joined.substring(at, at + each));
    }
    return pieces;
  }

  /** Copies the pieces into one array. */
  public static ByteString join(List<ByteString> pieces) {
    ByteBuffer joined = ByteBuffer.allocate(pieces.stream().mapToInt(ByteString::size).sum());
    pieces.forEach(piece -> piece.copyTo(joined));
    return wrap(joined.array());
  }
}

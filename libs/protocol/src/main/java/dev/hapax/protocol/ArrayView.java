package dev.hapax.protocol;

import com.google.protobuf.ByteOutput;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Catches the array that a byte string lends when it is written. Protobuf has no other way to it.
 */
final class ArrayView extends ByteOutput {
  private @Nullable ByteBuffer lent;

  /** Empty unless all the bytes came in one array. */
  Optional<ByteBuffer> ofLength(int length) {
    return Optional.ofNullable(lent).filter(it -> it.remaining() == length);
  }

  @Override
  public void writeLazy(byte[] value, int offset, int length) {
    lent = ByteBuffer.wrap(value, offset, length);
  }

  @Override
  public void writeLazy(ByteBuffer value) {}

  @Override
  public void write(byte value) {}

  @Override
  public void write(byte[] value, int offset, int length) {}

  @Override
  public void write(ByteBuffer value) {}
}

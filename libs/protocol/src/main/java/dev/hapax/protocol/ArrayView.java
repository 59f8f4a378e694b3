package dev.hapax.protocol;

import com.google.protobuf.ByteOutput;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Captures the array that a byte string passes on when written. Protobuf has no getter for it. */
final class ArrayView extends ByteOutput {
  private @Nullable ByteBuffer array;

  /** Returns nothing unless all the bytes came in one array. */
  Optional<ByteBuffer> ofLength(int length) {
    return Optional.ofNullable(array).filter(it -> it.remaining() == length);
  }

  @Override
  public void writeLazy(byte[] value, int offset, int length) {
    array = ByteBuffer.wrap(value, offset, length);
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

package dev.hapax.load.client;

import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Compares one response's body, piece by piece, with a range of an object. */
final class Verifier implements Consumer<byte[]> {
  private final StoredObject object;
  private final long end;
  private long position;
  private @Nullable String fault;

  Verifier(StoredObject object, long offset, long length) {
    this.object = object;
    this.position = offset;
    this.end = offset + length;
  }

  @Override
  public synchronized void accept(byte[] piece) {
    if (fault != null) {
      return;
    }
    if (piece.length > end - position) {
      fault = "the body goes on past byte " + end;
      return;
    }
    byte[] expected = new byte[piece.length];
    object.content().fill(position, expected, 0, expected.length);
    int index = Arrays.mismatch(piece, expected);
    if (index >= 0) {
      fault = "byte " + (position + index) + " is wrong";
    }
    position += piece.length;
  }

  synchronized void requireRightSoFar() {
    if (fault != null) {
      throw new Failure(Failure.Kind.WRONG, object.path(), fault);
    }
  }

  synchronized void requireRightAndWhole() {
    requireRightSoFar();
    if (position < end) {
      String cause = "a complete answer ends at byte " + position + " of " + end;
      throw new Failure(Failure.Kind.WRONG, object.path(), cause);
    }
  }
}

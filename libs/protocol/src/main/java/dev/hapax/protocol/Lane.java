package dev.hapax.protocol;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/**
 * One channel between a host and an enclave process, for one message at a time. Lengths and short
 * messages go through the socket; long ones go through shared memory, a piece at a time.
 */
public final class Lane {
  public static final int SHARED_BYTES = 2 << 20;

  /**
   * This fits a whole window's segments for one shard: 65 MiB, a sixteenth more of padding, and
   * their manifests. The bodies of the largest read step take less.
   */
  public static final int MAX_MESSAGE_BYTES = 72 << 20;

  private static final int INLINE_BYTES = 4096;

  private final DataInputStream input;
  private final DataOutputStream output;
  private final ByteBuffer shared;

  public Lane(InputStream input, OutputStream output, ByteBuffer allShared, int number) {
    this.input = new DataInputStream(new BufferedInputStream(input));
    this.output = new DataOutputStream(new BufferedOutputStream(output));
    shared = allShared.slice(number * SHARED_BYTES, SHARED_BYTES);
  }

  public void send(byte[] message) throws IOException {
    output.writeInt(message.length);
    if (message.length <= INLINE_BYTES) {
      output.write(message);
      output.flush();
      return;
    }
    for (int at = 0; at < message.length; at += SHARED_BYTES) {
      if (at > 0) {
        awaitSignal();
      }
      shared.put(0, message, at, Math.min(SHARED_BYTES, message.length - at));
      signal();
    }
  }

  /**
   * Waits for the next message. {@link #receive(byte[])} must follow, with an array of that length.
   */
  public int nextLength() throws IOException {
    int length = input.readInt();
    if (length < 0 || length > MAX_MESSAGE_BYTES) {
      throw new IOException(
          "a message of " + Integer.toUnsignedString(length) + " bytes is too large");
    }
    return length;
  }

  /** Copies the message before anything reads it, since the other side can still write there. */
  public byte[] receive(byte[] message) throws IOException {
    int length = message.length;
    if (length <= INLINE_BYTES) {
      input.readFully(message);
      return message;
    }
    for (int at = 0; at < length; at += SHARED_BYTES) {
      if (at > 0) {
        signal();
      }
      awaitSignal();
      shared.get(0, message, at, Math.min(SHARED_BYTES, length - at));
    }
    return message;
  }

  public byte[] receive() throws IOException {
    return receive(new byte[nextLength()]);
  }

  private void signal() throws IOException {
    output.write(1);
    output.flush();
  }

  private void awaitSignal() throws IOException {
    var _ = input.readByte();
  }
}

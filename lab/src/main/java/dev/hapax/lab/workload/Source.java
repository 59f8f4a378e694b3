package dev.hapax.lab.workload;

import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.input.XmlStreamReader;

/** A stream with any gzip undone, whose start can be seen before it is read. It may be a pipe. */
record Source(InputStream bytes, boolean gzipped, byte[] head) implements Closeable {
  private static final int HEAD_BYTES = 16 * 1024;

  static Source of(InputStream raw) throws IOException {
    Source source = withoutGunzip(raw);
    if (source.head.length < 2 || source.head[0] != 0x1f || source.head[1] != (byte) 0x8b) {
      return source;
    }
    var unpacked = new BufferedInputStream(new GZIPInputStream(source.bytes, 1 << 16));
    return new Source(unpacked, true, peek(unpacked));
  }

  /** Wraps the stream without undoing gzip. */
  static Source withoutGunzip(InputStream raw) throws IOException {
    var stream = new BufferedInputStream(raw);
    return new Source(stream, false, peek(stream));
  }

  String headText() throws IOException {
    return textOf(new ByteArrayInputStream(head)).readAllAsString();
  }

  boolean isText() throws IOException {
    return headText().indexOf('\0') < 0;
  }

  BufferedReader text() throws IOException {
    return new BufferedReader(textOf(bytes));
  }

  @Override
  public void close() throws IOException {
    bytes.close();
  }

  /** The reader follows a byte order mark, which PowerShell writes, and else takes UTF-8. */
  private static Reader textOf(InputStream stream) throws IOException {
    return XmlStreamReader.builder().setInputStream(stream).get();
  }

  private static byte[] peek(BufferedInputStream stream) throws IOException {
    stream.mark(HEAD_BYTES);
    byte[] head = stream.readNBytes(HEAD_BYTES);
    stream.reset();
    return head;
  }
}

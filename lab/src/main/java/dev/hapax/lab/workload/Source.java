package dev.hapax.lab.workload;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.util.zip.GZIPInputStream;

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

  String headText() {
    return new String(head, charset());
  }

  boolean isText() {
    return headText().indexOf('\0') < 0;
  }

  BufferedReader text() {
    return new BufferedReader(new InputStreamReader(bytes, charset()));
  }

  @Override
  public void close() throws IOException {
    bytes.close();
  }

  /** A byte order mark tells UTF-16, which PowerShell writes, from UTF-8. */
  private Charset charset() {
    return head.length >= 2 && (head[0] & head[1] & 0xfe) == 0xfe ? UTF_16 : UTF_8;
  }

  private static byte[] peek(BufferedInputStream stream) throws IOException {
    stream.mark(HEAD_BYTES);
    byte[] head = stream.readNBytes(HEAD_BYTES);
    stream.reset();
    return head;
  }
}

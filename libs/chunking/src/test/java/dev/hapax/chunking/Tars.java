package dev.hapax.chunking;

import static dev.hapax.chunking.Pieces.randomBytes;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

/** Archives from a tar library that shares no code with the cutter. */
final class Tars {
  enum Dialect {
    USTAR,
    GNU,
    PAX
  }

  private Tars() {}

  /** Sizes around a block, a chunk and the cutter's limits, and any between. */
  static List<byte[]> files(int seed, int count) {
    var random = new Random(seed);
    int[] edges = {0, 1, 127, 128, 511, 512, 513, 1024, 4096, 16_384, 65_536, 65_537, 200_000};
    return IntStream.range(0, count)
        .map(_ ->
            random.nextBoolean() ? edges[random.nextInt(edges.length)] : random.nextInt(30_000))
        .mapToObj(size -> randomBytes(random.nextInt(), size))
        .toList();
  }

  /** Between the files lie folders and links, and unless it is ustar, some names are long. */
  static byte[] of(Dialect dialect, long modifiedSeconds, List<byte[]> files) {
    var bytes = new ByteArrayOutputStream();
    try (TarArchiveOutputStream tar = writer(dialect, bytes)) {
      for (int i = 0; i < files.size(); i++) {
        String longer = dialect != Dialect.USTAR && i % 3 == 0 ? "-long".repeat(30 + i) : "";
        if (i % 4 == 1) {
          add(tar, new TarArchiveEntry("folder" + i + longer + "/"), modifiedSeconds, new byte[0]);
          var link = new TarArchiveEntry("link" + i, TarConstants.LF_SYMLINK);
          link.setLinkName("x".repeat(99) + longer);
          add(tar, link, modifiedSeconds, new byte[0]);
        }
        add(tar, new TarArchiveEntry("fïle" + i + longer), modifiedSeconds, files.get(i));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** All that comes before the content of a member of this size. */
  static byte[] headersFor(Dialect dialect, long size) throws IOException {
    var bytes = new ByteArrayOutputStream();
    var entry = new TarArchiveEntry("disk.img");
    entry.setSize(size);
    writer(dialect, bytes).putArchiveEntry(entry);
    return bytes.toByteArray();
  }

  /** After a change to a header's fields. */
  static void mendChecksum(byte[] tar, int at) {
    Arrays.fill(tar, at + 148, at + 156, (byte) ' ');
    int sum = IntStream.range(at, at + 512).map(i -> tar[i] & 0xff).sum();
    System.arraycopy("%06o\0".formatted(sum).getBytes(UTF_8), 0, tar, at + 148, 7);
  }

  private static TarArchiveOutputStream writer(Dialect dialect, OutputStream to) {
    var tar = new TarArchiveOutputStream(to, "UTF-8");
    if (dialect == Dialect.GNU) {
      tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_GNU);
      tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_STAR);
    } else if (dialect == Dialect.PAX) {
      tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
      tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
      tar.setAddPaxHeadersForNonAsciiNames(true);
    }
    return tar;
  }

  private static void add(
      TarArchiveOutputStream tar, TarArchiveEntry entry, long modifiedSeconds, byte[] content)
      throws IOException {
    entry.setSize(content.length);
    entry.setModTime(modifiedSeconds * 1000);
    tar.putArchiveEntry(entry);
    tar.write(content);
    tar.closeArchiveEntry();
  }
}

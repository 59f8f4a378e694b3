package dev.hapax.bench.data;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;

/** What a store that deduplicates blocks of 4 KiB sees in a file. */
public record BlockCount(long all, long distinct) {
  public static BlockCount of(Path file) throws IOException {
    Set<ByteString> hashes = new HashSet<>();
    long all = 0;
    try (InputStream in = new BufferedInputStream(Files.newInputStream(file), 1 << 20)) {
      for (byte[] block = in.readNBytes(4096);
          block.length > 0;
          block = in.readNBytes(4096), all++) {
        hashes.add(Bytes.sha256(Bytes.wrap(block)));
      }
    }
    return new BlockCount(all, hashes.size());
  }
}

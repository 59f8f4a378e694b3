package dev.hapax.standalone.enclave;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Searches all that a child of this process can write to: heap, stacks, buffers and shared memory.
 */
final class ProcessMemory {
  private static final int BLOCK_BYTES = 4 << 20;
  private static final int OVERLAP = 256;

  private ProcessMemory() {}

  static boolean holds(ProcessHandle child, String text) throws IOException {
    Path proc = Path.of("/proc", Long.toString(child.pid()));
    byte[] block = new byte[BLOCK_BYTES + OVERLAP];
    try (var memory = new RandomAccessFile(proc.resolve("mem").toFile(), "r")) {
      for (String mapping : Files.readAllLines(proc.resolve("maps"))) {
        String[] fields = mapping.split("[- ]", 4);
        if (!fields[2].startsWith("rw")) {
          continue;
        }
        long end = Long.parseUnsignedLong(fields[1], 16);
        for (long at = Long.parseUnsignedLong(fields[0], 16); at < end; at += BLOCK_BYTES) {
          int length = read(memory, at, block, (int) Math.min(block.length, end - at));
          if (new String(block, 0, length, ISO_8859_1).contains(text)) {
            return true;
          }
        }
      }
    }
    return false;
  }

  private static int read(RandomAccessFile memory, long at, byte[] block, int length) {
    try {
      memory.seek(at);
      return Math.max(0, memory.read(block, 0, length));
    } catch (IOException unmappedMeanwhile) {
      return 0;
    }
  }
}

package dev.hapax.mount.format;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Puts a backing file's metadata under another outer key, a block at a time. It can be repeated.
 */
public final class MetadataRekey {
  private MetadataRekey() {}

  /** Returns a message for each damaged metadata block, which is left as it is. */
  public static List<String> run(Backing file, FileKeys old, OuterKey next) throws IOException {
    byte[] block = new byte[Layout.BLOCK];
    file.read(0, ByteBuffer.wrap(block));
    FileKeys ofFirst =
        Metadata.outerKeyIdIn(block).equals(next.id())
            ? new FileKeys(next, old.inner(), old.layout(), true)
            : old;
    Layout layout = Segments.firstOf(file, ofFirst).layout();
    List<String> damaged = new ArrayList<>();
    for (long segment = 0; layout.metadataAt(segment) + Layout.BLOCK <= file.size(); segment++) {
      file.read(layout.metadataAt(segment), ByteBuffer.wrap(block));
      if (Metadata.outerKeyIdIn(block).equals(old.outer().id())) {
        try {
          file.write(
              layout.metadataAt(segment),
              ByteBuffer.wrap(
                  Metadata.decrypt(block, segment, old.outer()).encrypt(segment, next)));
        } catch (UnreadableException damage) {
          damaged.add(String.valueOf(damage.getMessage()));
        }
      }
    }
    file.sync();
    return damaged;
  }
}

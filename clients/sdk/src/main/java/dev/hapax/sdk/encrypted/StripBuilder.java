package dev.hapax.sdk.encrypted;

import dev.hapax.chunking.Packing;
import dev.hapax.protocol.encrypted.KeyRecipe;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A strip's plaintext chunks, and the pieces of them that make up its bytes. */
final class StripBuilder {
  static final int ZEROS = 0;

  /** Stands for the framing until the strip is complete and the framing becomes its last chunk. */
  private static final int FRAMING = -1;

  private final KeyRecipe.Builder recipe = KeyRecipe.newBuilder();
  private final List<byte[]> chunks = new ArrayList<>();
  private final ByteArrayOutputStream framing = new ByteArrayOutputStream();
  private int length;

  StripBuilder(long position) {
    recipe.setPosition(position);
  }

  int length() {
    return length;
  }

  long end() {
    return recipe.getPosition() + length;
  }

  int chunks() {
    return chunks.size();
  }

  int framingBytes() {
    return framing.size();
  }

  void addChunk(byte[] bytes) {
    chunks.add(bytes);
    add(chunks.size(), 0, bytes.length);
  }

  void addFraming(byte[] buffer, int offset, int bytes) {
    add(FRAMING, framing.size(), bytes);
    framing.write(buffer, offset, bytes);
  }

  void addZeros(int bytes) {
    add(ZEROS, 0, bytes);
  }

  /** Compresses, pads and hashes each chunk. It may be called only once. */
  PackedStrip pack(int level) {
    if (framing.size() > 0) {
      chunks.add(framing.toByteArray());
      for (int piece = 0; piece < recipe.getChunksCount(); piece++) {
        if (recipe.getChunks(piece) == FRAMING) {
          recipe.setChunks(piece, chunks.size());
        }
      }
    }
    return new PackedStrip(
        length,
        recipe.build(),
        chunks.stream()
            .map(it -> PackedStrip.Chunk.of(Packing.pack(List.of(ByteBuffer.wrap(it)), level)))
            .toList());
  }

  private void add(int chunk, int offset, int bytes) {
    int last = recipe.getChunksCount() - 1;
    if (last >= 0 && recipe.getChunks(last) == chunk) {
      recipe.setLengths(last, recipe.getLengths(last) + bytes);
    } else {
      recipe.addChunks(chunk).addOffsets(offset).addLengths(bytes);
    }
    length += bytes;
  }
}

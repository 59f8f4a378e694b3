package dev.hapax.sdk.encrypted;

import com.github.luben.zstd.ZstdException;
import com.google.protobuf.ByteString;
import dev.hapax.chunking.Packing;
import dev.hapax.crypto.ChunkCipher;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.ClientEncryptionLimits;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.encrypted.KeyRecipe;
import dev.hapax.protocol.encrypted.ServedStrips;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.Strip;
import dev.hapax.sdk.transport.SessionTransfers;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decrypts the strips of one read, and checks that each lies where its key recipe says. */
final class StripDecoder implements SessionTransfers.Decoder {
  /** A strip's decrypted key recipe, and the strip's place in the object. */
  private record PlacedStrip(KeyRecipe recipe, long start, int length) {}

  private final RecipeBoxes boxes;
  private final long size;
  private @Nullable PlacedStrip previous;

  StripDecoder(RecipeBoxes boxes, long size) {
    this.boxes = boxes;
    this.size = size;
  }

  @Override
  public ByteBuffer decode(byte[] content, long position) {
    try {
      return decodeUnchecked(content, position);
    } catch (IndexOutOfBoundsException
        | NegativeArraySizeException
        | IllegalArgumentException
        | BufferUnderflowException
        | ZstdException e) {
      // Whoever has the bucket's key can write any recipe, which must only damage that object.
      throw new Refusal(Reason.DAMAGED, "the object's key recipes do not fit its chunks", e);
    }
  }

  private ByteBuffer decodeUnchecked(byte[] content, long position) {
    ServedStrips served = Format.SERVED_STRIPS.decode(content, ServedStrips.parser());
    List<PlacedStrip> strips = new ArrayList<>();
    long end = served.getStart();
    for (Strip strip : served.getStripsList()) {
      KeyRecipe recipe = boxes.decrypt(strip.getBox());
      var placed =
          new PlacedStrip(
              recipe,
              end,
              recipe.getLiteral().size()
                  + recipe.getLengthsList().stream().mapToInt(it -> it).sum());
      strips.add(placed);
      end += placed.length();
      // A step may start with strips before its position. None of their bytes is returned.
      if (end > position) {
        requireInPlace(placed);
      }
    }
    require(
        served.getStart() <= position
            && served.getLength() > 0
            && position + served.getLength() <= end
            && end - served.getStart()
                <= Limits.MAX_STEP_BYTES + 2L * ClientEncryptionLimits.MAX_STRIP_BYTES);
    byte[] bytes = new byte[(int) (end - served.getStart())];
    IntStream.range(0, strips.size())
        .parallel()
        .forEach(i -> decrypt(strips.get(i), served.getStrips(i), served, bytes));
    return ByteBuffer.wrap(bytes, (int) (position - served.getStart()), served.getLength());
  }

  private void requireInPlace(PlacedStrip strip) {
    KeyRecipe recipe = strip.recipe();
    boolean endsObject = strip.start() + strip.length() == size;
    require(
        recipe.getPart() == 0
            ? recipe.getPosition() == strip.start() && recipe.getLast() == endsObject
            : recipe.getLast() || !endsObject);
    PlacedStrip before = previous;
    // If a step ended within a strip, the next step starts with that strip again.
    if (before != null && !before.equals(strip)) {
      KeyRecipe last = before.recipe();
      require(
          strip.start() == before.start() + before.length()
              && (last.getLast()
                  ? recipe.getPart() > last.getPart() && recipe.getPosition() == 0
                  : recipe.getPart() == last.getPart()
                      && recipe.getPosition() == last.getPosition() + before.length()));
    }
    previous = strip;
  }

  private static void decrypt(PlacedStrip placed, Strip strip, ServedStrips served, byte[] into) {
    KeyRecipe recipe = placed.recipe();
    List<ByteString> keys = Bytes.split(recipe.getKeys(), Key.BYTES);
    require(
        keys.size() == strip.getChunksCount()
            && strip.getChunksList().stream()
                .allMatch(it -> it >= 0 && it < served.getChunksCount()));
    List<ByteBuffer> chunks =
        IntStream.range(0, keys.size())
            .mapToObj(i -> decryptChunk(keys.get(i), served.getChunks(strip.getChunks(i))))
            .toList();
    int at = (int) (placed.start() - served.getStart());
    recipe.getLiteral().copyTo(into, at);
    for (int piece = 0; piece < recipe.getChunksCount(); piece++) {
      if (recipe.getChunks(piece) != StripBuilder.ZEROS) {
        chunks
            .get(recipe.getChunks(piece) - 1)
            .get(recipe.getOffsets(piece), into, at, recipe.getLengths(piece));
      }
      at += recipe.getLengths(piece);
    }
  }

  private static ByteBuffer decryptChunk(ByteString key, ByteString chunk) {
    return Packing.unpack(ChunkCipher.decrypt(key, chunk));
  }

  private static void require(boolean inPlace) {
    if (!inPlace) {
      throw Refusal.damaged("the server sent strips that are not this part of the object");
    }
  }
}

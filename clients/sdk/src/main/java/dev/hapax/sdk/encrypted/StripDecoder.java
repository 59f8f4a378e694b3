package dev.hapax.sdk.encrypted;

import com.github.luben.zstd.ZstdException;
import com.google.protobuf.ByteString;
import dev.hapax.chunking.Packing;
import dev.hapax.crypto.ChunkCipher;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.SourceLimits;
import dev.hapax.protocol.encrypted.KeyRecipe;
import dev.hapax.protocol.encrypted.Served;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.Strip;
import dev.hapax.sdk.transport.SessionTransfers;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Opens the strips of one read. Their key recipes say where they belong, and it holds the server to
 * that.
 */
final class StripDecoder implements SessionTransfers.Decoder {
  /** A strip that has been opened, and where it started in the object. */
  private record Seen(KeyRecipe recipe, long start, int length) {}

  private final RecipeBoxes boxes;
  private final long size;
  private @Nullable Seen previous;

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
      // Whoever has the bucket's key can seal any recipe, and that must only spoil its own object.
      throw new Refusal(Reason.DAMAGED, "the object's key recipes do not fit its chunks", e);
    }
  }

  private ByteBuffer decodeUnchecked(byte[] content, long position) {
    Served served = Format.SERVED_STRIPS.decode(content, Served.parser());
    List<Seen> strips = new ArrayList<>();
    long end = served.getStart();
    for (Strip strip : served.getStripsList()) {
      KeyRecipe recipe = boxes.decrypt(strip.getBox());
      var seen =
          new Seen(
              recipe,
              end,
              recipe.getLiteral().size()
                  + recipe.getLengthsList().stream().mapToInt(it -> it).sum());
      strips.add(seen);
      end += seen.length();
      // A step may start with strips that lie before its position, of which no byte is returned.
      if (end > position) {
        requireInPlace(seen);
      }
    }
    require(
        served.getStart() <= position
            && served.getLength() > 0
            && position + served.getLength() <= end
            && end - served.getStart()
                <= Limits.MAX_STEP_BYTES + 2L * SourceLimits.MAX_STRIP_BYTES);
    byte[] bytes = new byte[(int) (end - served.getStart())];
    IntStream.range(0, strips.size())
        .parallel()
        .forEach(i -> open(strips.get(i), served.getStrips(i), served, bytes));
    return ByteBuffer.wrap(bytes, (int) (position - served.getStart()), served.getLength());
  }

  private void requireInPlace(Seen strip) {
    KeyRecipe recipe = strip.recipe();
    boolean endsObject = strip.start() + strip.length() == size;
    require(
        recipe.getPart() == 0
            ? recipe.getPosition() == strip.start() && recipe.getLast() == endsObject
            : recipe.getLast() || !endsObject);
    Seen before = previous;
    // A step that ended within a strip is followed by that strip again.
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

  private static void open(Seen seen, Strip strip, Served served, byte[] into) {
    KeyRecipe recipe = seen.recipe();
    List<ByteString> keys = Bytes.split(recipe.getKeys(), Key.BYTES);
    require(
        keys.size() == strip.getChunksCount()
            && strip.getChunksList().stream()
                .allMatch(it -> it >= 0 && it < served.getChunksCount()));
    List<ByteBuffer> chunks =
        IntStream.range(0, keys.size())
            .mapToObj(i -> openChunk(keys.get(i), served.getChunks(strip.getChunks(i))))
            .toList();
    int at = (int) (seen.start() - served.getStart());
    recipe.getLiteral().copyTo(into, at);
    for (int piece = 0; piece < recipe.getChunksCount(); piece++) {
      if (recipe.getChunks(piece) != CutStrip.ZEROS) {
        chunks
            .get(recipe.getChunks(piece) - 1)
            .get(recipe.getOffsets(piece), into, at, recipe.getLengths(piece));
      }
      at += recipe.getLengths(piece);
    }
  }

  private static ByteBuffer openChunk(ByteString key, ByteString chunk) {
    return Packing.unpack(ChunkCipher.decrypt(key, chunk));
  }

  private static void require(boolean inPlace) {
    if (!inPlace) {
      throw Refusal.damaged("the server sent strips that are not this part of the object");
    }
  }
}

package dev.hapax.s3.body;

import dev.hapax.http.Source;
import dev.hapax.protocol.object.Checksum;
import dev.hapax.s3.auth.ChunkChain;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.S3Request;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes the content out of an aws-chunked body, and checks its signatures if it has them. */
final class AwsChunks implements Source {
  private static final Pattern HEAD =
      Pattern.compile("(\\p{XDigit}{1,15})(?:;chunk-signature=(\\w+))?");
  private static final String TRAILER_SIGNATURE = "x-amz-trailer-signature";
  private static final int MAX_TRAILER_LINES = 16;

  private enum Next {
    HEAD,
    DATA,
    END_OF_DATA,
    TRAILER,
    NOTHING
  }

  private final Input input;
  private final Optional<ChunkChain> chain;
  private final Hasher hash;
  private final SortedMap<String, String> trailer = new TreeMap<>();
  private Next next = Next.HEAD;
  private String signature = "";
  private long left;
  private int trailerLines;

  AwsChunks(Source body, Optional<ChunkChain> chain) {
    input = new Input(body);
    this.chain = chain;
    hash = Hasher.of(chain.isPresent() ? Checksum.Algorithm.SHA256 : Checksum.Algorithm.NONE);
  }

  /** Returns the trailer, which is known once the body's end has been read. */
  Map<String, String> trailer() {
    return trailer;
  }

  @Override
  public int read(byte[] buffer, int offset, int length, Duration patience) {
    while (next != Next.DATA) {
      if (next == Next.NOTHING) {
        return -1;
      }
      Optional<String> line = input.line(patience);
      if (line.isPresent()) {
        take(line.get());
      } else if (input.isOver()) {
        finish();
      } else {
        return 0;
      }
    }
    int read = input.read(buffer, offset, (int) Math.min(length, left), patience);
    if (read < 0) {
      throw Input.incomplete();
    }
    hash.update(buffer, offset, read);
    left -= read;
    next = left == 0 ? Next.END_OF_DATA : next;
    return read;
  }

  private void take(String line) {
    switch (next) {
      case HEAD -> begin(line);
      case END_OF_DATA -> {
        if (!line.isEmpty()) {
          throw S3Error.badRequest("a chunk is longer than it says");
        }
        checkChunk();
        next = Next.HEAD;
      }
      default -> addToTrailer(line);
    }
  }

  private void begin(String line) {
    Matcher head = HEAD.matcher(line);
    if (!head.matches()) {
      throw S3Error.badRequest("a chunk must start with its size in hex");
    }
    left = Long.parseLong(head.group(1), 16);
    signature = Objects.requireNonNullElse(head.group(2), "");
    next = left > 0 ? Next.DATA : Next.TRAILER;
    if (left == 0) {
      checkChunk();
    }
  }

  /** Clients differ in where they put empty lines. */
  private void addToTrailer(String line) {
    String[] parts = line.split(":", 2);
    if (++trailerLines > MAX_TRAILER_LINES
        || (!line.isEmpty()
            && (parts.length < 2
                || trailer.put(S3Request.lower(parts[0]), parts[1].strip()) != null))) {
      throw malformedTrailer("the trailer is malformed");
    }
  }

  private void finish() {
    if (next != Next.TRAILER) {
      throw Input.incomplete();
    }
    String signed = Objects.requireNonNullElse(trailer.remove(TRAILER_SIGNATURE), "");
    if (!trailer.isEmpty()) {
      chain.ifPresent(it -> it.checkTrailer(trailer, signed));
    }
    next = Next.NOTHING;
  }

  private void checkChunk() {
    chain.ifPresent(it -> it.checkChunk(hash.finish().toByteArray(), signature));
  }

  static S3Error malformedTrailer(String why) {
    return new S3Error(400, "MalformedTrailerError", why + "; nothing was stored");
  }
}

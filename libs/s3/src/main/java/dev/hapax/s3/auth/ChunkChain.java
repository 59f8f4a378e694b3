package dev.hapax.s3.auth;

import java.util.HexFormat;
import java.util.SortedMap;

/** The signatures of a body's chunks and trailer. Each covers the one before it. */
public final class ChunkChain {
  private static final String NO_HEADERS = SignatureV4.hash("");

  private final byte[] key;
  private final String timeAndScope;
  private String previous;

  ChunkChain(byte[] key, String timeAndScope, String seed) {
    this.key = key;
    this.timeAndScope = timeAndScope;
    previous = seed;
  }

  public void checkChunk(byte[] sha256, String signature) {
    check("-PAYLOAD", NO_HEADERS + "\n" + HexFormat.of().formatHex(sha256), signature);
  }

  public void checkTrailer(SortedMap<String, String> trailer, String signature) {
    var lines = new StringBuilder();
    trailer.forEach((name, value) -> lines.append(name).append(':').append(value).append('\n'));
    check("-TRAILER", SignatureV4.hash(lines.toString()), signature);
  }

  private void check(String kind, String hashes, String signature) {
    String text = String.join("\n", SignatureV4.ALGORITHM + kind, timeAndScope, previous, hashes);
    if (!Signatures.same(SignatureV4.sign(key, text), signature)) {
      throw Signatures.mismatch();
    }
    previous = signature;
  }
}

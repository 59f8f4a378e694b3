package dev.hapax.protocol;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.recipe.PartVersion;
import java.util.List;

/** Lets a client name up to 10,000 parts inside one frame, by a digest of their list. */
public final class PartLists {
  private PartLists() {}

  /** Returns the digest of a list that has no parts yet. */
  public static ByteString empty() {
    return ByteString.EMPTY;
  }

  public static ByteString extend(ByteString digest, int number, ByteString version) {
    return Bytes.sha256(Bytes.sha256(digest).concat(Bytes.ofInt(number)).concat(version));
  }

  public static ByteString digest(List<PartVersion> parts) {
    ByteString digest = empty();
    for (PartVersion part : parts) {
      digest = extend(digest, part.getNumber(), part.getVersion());
    }
    return digest;
  }
}

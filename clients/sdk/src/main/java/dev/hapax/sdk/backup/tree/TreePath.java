package dev.hapax.sdk.backup.tree;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A path in a snapshot, relative to the root, whose own path is empty. Its names are bytes. */
public final class TreePath {
  public static final TreePath ROOT = new TreePath(null, ByteString.EMPTY);

  private static final ByteString SLASH = ByteString.copyFromUtf8("/");

  private final @Nullable TreePath parent;
  private final ByteString name;

  private TreePath(@Nullable TreePath parent, ByteString name) {
    this.parent = parent;
    this.name = name;
  }

  public TreePath resolve(ByteString child) {
    return new TreePath(this, child);
  }

  /** Returns the names from the top down. */
  public List<ByteString> names() {
    List<ByteString> names = new ArrayList<>();
    for (TreePath path = this; path.parent != null; path = path.parent) {
      names.add(path.name);
    }
    return names.reversed();
  }

  public ByteString bytes() {
    return Bytes.join(names().stream().flatMap(it -> Stream.of(SLASH, it)).skip(1).toList());
  }

  /** Decodes UTF-8, and writes {@code \xNN} for each byte that is not part of a character. */
  public static String textOf(ByteString bytes) {
    if (bytes.isValidUtf8()) {
      return bytes.toStringUtf8();
    }
    ByteBuffer rest = bytes.asReadOnlyByteBuffer();
    CharBuffer text = CharBuffer.allocate(4 * bytes.size());
    CharsetDecoder decoder = UTF_8.newDecoder();
    while (decoder.decode(rest, text, true).isError()) {
      text.put("\\x" + HexFormat.of().toHexDigits(rest.get()));
    }
    return text.flip().toString();
  }

  @Override
  public String toString() {
    return parent == null ? "." : textOf(bytes());
  }
}

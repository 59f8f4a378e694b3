package dev.hapax.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.protocol.Refusal;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/** UTF-8 in URLs and headers, where Netty gives and takes each byte as one char. */
public final class WireText {
  private WireText() {}

  public static String decode(String bytes, String what) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes.getBytes(ISO_8859_1))).toString();
    } catch (CharacterCodingException e) {
      throw Refusal.invalid(what + " is not valid UTF-8");
    }
  }

  public static String encode(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }
}

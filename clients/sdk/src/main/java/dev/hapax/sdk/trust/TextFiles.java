package dev.hapax.sdk.trust;

import dev.hapax.protocol.Refusal;
import java.io.IOException;
import java.io.Reader;
import org.apache.commons.io.input.XmlStreamReader;

/** Files that people save from an editor. */
public final class TextFiles {
  private TextFiles() {}

  /** The reader follows a byte order mark, which some Windows tools save, and else takes UTF-8. */
  public static String decode(byte[] file) {
    try (Reader text = XmlStreamReader.builder().setByteArray(file).get()) {
      return text.readAllAsString();
    } catch (IOException e) {
      throw Refusal.invalid("this file is not text: " + e.getMessage());
    }
  }
}

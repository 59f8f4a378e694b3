package dev.hapax.http;

import dev.hapax.protocol.Refusal;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.regex.Pattern;

/** A request's path and query, exactly as sent: nothing is normalised, since keys are not paths. */
public record Target(String path, String query) {
  private static final Pattern ORIGIN = Pattern.compile("^https?://[^/?]*");

  static Target of(String requestTarget) {
    String target = ORIGIN.matcher(requestTarget).replaceFirst("");
    int mark = target.indexOf('?');
    return mark < 0
        ? new Target(target, "")
        : new Target(target.substring(0, mark), target.substring(mark + 1));
  }

  public Map<String, String> parameters() {
    Map<String, String> parameters = new HashMap<>();
    for (String pair : query.replace('+', ' ').split("&", -1)) {
      if (!pair.isEmpty()) {
        String[] parts = pair.split("=", 2);
        String name = decode(parts[0]);
        if (parameters.put(name, parts.length == 2 ? decode(parts[1]) : "") != null) {
          throw Refusal.invalid("the query has " + name + " twice");
        }
      }
    }
    return parameters;
  }

  /** Undoes percent-encoding. Netty gives each byte of the request as one char. */
  static String decode(String encoded) {
    StringBuilder bytes = new StringBuilder();
    for (int i = 0; i < encoded.length(); i++) {
      char next = encoded.charAt(i);
      if (next == '%') {
        Refusal.require(
            i + 2 < encoded.length()
                && HexFormat.isHexDigit(encoded.charAt(i + 1))
                && HexFormat.isHexDigit(encoded.charAt(i + 2)),
            "the URL has a % without two hex digits after it; write a percent sign as %25");
        next = (char) HexFormat.fromHexDigits(encoded, i + 1, i + 3);
        i += 2;
      }
      bytes.append(next);
    }
    return WireText.decode(bytes.toString(), "the URL");
  }
}

package dev.hapax.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.hapax.protocol.Refusal;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.HashMap;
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
    String bytes;
    try {
      bytes = QueryStringDecoder.decodeComponent(encoded.replace("+", "%2B"), ISO_8859_1);
    } catch (IllegalArgumentException e) {
      throw Refusal.invalid(
          "the URL has a % without two hex digits after it; write a percent sign as %25");
    }
    return WireText.decode(bytes, "the URL");
  }
}

package dev.hapax.s3;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** An HTTP response. The map of headers ignores case. */
record Reply(int status, Map<String, String> headers, String text) {
  String header(String name) {
    return headers.getOrDefault(name, "");
  }

  Reply expect(int expected) {
    assertThat(status).as("status of: %s", text).isEqualTo(expected);
    return this;
  }

  /** Returns the texts of the XML elements of one name, as they were written. */
  List<String> texts(String element) {
    return Pattern.compile("<" + element + ">([^<]*)<")
        .matcher(expect(200).text)
        .results()
        .map(it -> it.group(1))
        .toList();
  }

  static void assertError(Reply reply, int status, String code) {
    assertThat(reply.expect(status).text).contains("<Code>" + code + "</Code>");
  }
}

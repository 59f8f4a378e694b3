package dev.hapax.s3.body;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hapax.http.Source;
import dev.hapax.s3.wire.S3Error;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Content comes out of its framing the same, however the network splits it, or fails if it is cut.
 */
class FramingTest {
  /** Made of what framing is made of. */
  private static final List<String> WORDS =
      List.of("\r\n", "--", "cu", "\r\n--cu", "0", "\r", "x".repeat(5000));

  private final Random random = new Random(1);

  @Test
  void chunks() {
    for (int round = 0; round < 200; round++) {
      List<String> chunks =
          Stream.generate(this::content)
              .limit(random.nextInt(5))
              .filter(it -> !it.isEmpty())
              .toList();
      String data =
          chunks.stream()
              .map(it -> "%x\r\n%s\r\n".formatted(it.length(), it))
              .collect(Collectors.joining());
      var decoder = new AwsChunks(trickle(data + "0\r\nName: value\r\n\r\n"), Optional.empty());

      assertThat(all(decoder)).isEqualTo(String.join("", chunks));
      assertThat(decoder.trailer()).isEqualTo(Map.of("name", "value"));
      assertThatThrownBy(() ->
              all(
                  new AwsChunks(
                      trickle(data.substring(0, random.nextInt(data.length() + 1))),
                      Optional.empty())))
          .isInstanceOf(S3Error.class);
    }
  }

  @Test
  void forms() {
    for (int round = 0; round < 200; round++) {
      String file = content();
      String body =
          "--cut\r\nContent-Disposition: form-data; name=\"Key\"\r\n\r\na\r\nb\r\n--cut\r\nContent-Disposition: form-data; name=file; filename=\"f\"\r\n\r\n"
              + file
              + "\r\n--cut";
      var form = new Form("multipart/form-data; boundary=cut", trickle(body + "--\r\n"));

      assertThat(form.fields()).isEqualTo(Map.of("key", "a\r\nb"));
      assertThat(all(form.file())).isEqualTo(file);
      assertThatThrownBy(() ->
              all(
                  new Form(
                          "multipart/form-data; boundary=cut",
                          trickle(body.substring(0, random.nextInt(body.length()))))
                      .file()))
          .isInstanceOf(S3Error.class);
    }
  }

  private String content() {
    return Stream.generate(() -> WORDS.get(random.nextInt(WORDS.size())))
        .limit(random.nextInt(40))
        .collect(Collectors.joining());
  }

  /** It also returns nothing now and then, as a body does whose client is slow. */
  private Source trickle(String text) {
    ByteBuffer bytes = ByteBuffer.wrap(text.getBytes(ISO_8859_1));
    return (buffer, offset, length, _) -> {
      if (!bytes.hasRemaining()) {
        return -1;
      }
      int taken =
          Math.min(Math.min(length, bytes.remaining()), random.nextInt(1 << random.nextInt(16)));
      bytes.get(buffer, offset, taken);
      return taken;
    };
  }

  private static String all(Source source) {
    var text = new StringBuilder();
    byte[] buffer = new byte[3000];
    for (int read = 0; read >= 0; read = source.read(buffer, 0, buffer.length, Duration.ZERO)) {
      text.append(new String(buffer, 0, read, ISO_8859_1));
    }
    return text.toString();
  }
}

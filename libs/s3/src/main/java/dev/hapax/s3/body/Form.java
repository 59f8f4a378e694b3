package dev.hapax.s3.body;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.hapax.http.Source;
import dev.hapax.http.WireText;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.S3Request;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A multipart/form-data body: its fields, and then its file as a stream. What follows that is not
 * read.
 */
public final class Form {
  private static final int MAX_FIELD_BYTES = 64 * 1024;

  /** They are read before anyone is known, so they get little time. */
  private static final Duration MAX_FIELD_TIME = Duration.ofSeconds(60);

  private static final Duration POLL = Duration.ofSeconds(1);
  private static final Pattern BOUNDARY =
      Pattern.compile("(?i)multipart/form-data;.*\\bboundary=\"?([^\";]{1,70})\"?.*");
  private static final Pattern NAME = Pattern.compile("(?i); *name=(?:\"([^\"]*)\"|([^; ]+))");
  private static final Pattern FILE_NAME = Pattern.compile("(?i); *filename=\"([^\"]*)\"");

  private final Input input;
  private final byte[] separator;
  private final Map<String, String> fields = new HashMap<>();
  private final long deadline = System.nanoTime() + MAX_FIELD_TIME.toNanos();
  private String fileName = "";
  private int bytes;
  private boolean ended;

  /** Reads up to the start of the file. */
  public Form(String contentType, Source body) {
    Matcher type = BOUNDARY.matcher(contentType);
    if (!type.matches()) {
      throw malformed("a POST to a bucket must be multipart/form-data");
    }
    input = new Input(body);
    separator = ("\r\n--" + type.group(1)).getBytes(ISO_8859_1);
    while (!line().equals("--" + type.group(1))) {
      // What stands before the first boundary means nothing.
    }
    for (String name = nextName(); !name.equals("file"); name = nextName()) {
      if (fields.put(name, value()) != null) {
        throw S3Error.badArgument("the form has the field " + name + " twice");
      }
      if (!line().isEmpty()) {
        throw S3Error.badArgument("the form needs a field named file, after all the others");
      }
    }
  }

  /** Returns the fields by their lower-case names. */
  public Map<String, String> fields() {
    return fields;
  }

  public String fileName() {
    return fileName;
  }

  public Source file() {
    return (buffer, offset, length, patience) -> {
      int read = ended ? -1 : input.readUntil(separator, buffer, offset, length, patience);
      ended = read < 0;
      return read;
    };
  }

  private String nextName() {
    Optional<String> name = Optional.empty();
    for (String line = line(); !line.isEmpty(); line = line()) {
      Matcher named = NAME.matcher(line);
      if (S3Request.lower(line).startsWith("content-disposition:") && named.find()) {
        name = Optional.of(Objects.requireNonNullElse(named.group(1), named.group(2)));
        Matcher file = FILE_NAME.matcher(line);
        fileName = file.find() ? WireText.decode(file.group(1), "the file's name") : "";
      }
    }
    return S3Request.lower(name.orElseThrow(() -> malformed("a field of the form has no name")));
  }

  private String value() {
    var value = new ByteArrayOutputStream();
    byte[] buffer = new byte[1024];
    for (int read = 0;
        read >= 0;
        read = input.readUntil(separator, buffer, 0, buffer.length, POLL)) {
      charge(read);
      value.write(buffer, 0, read);
    }
    return WireText.decode(value.toString(ISO_8859_1), "a field of the form");
  }

  private String line() {
    while (!input.isOver()) {
      Optional<String> line = input.line(POLL);
      charge(line.map(it -> it.length() + 1).orElse(0));
      if (line.isPresent()) {
        return line.get();
      }
    }
    throw malformed("the form ends before its file");
  }

  private void charge(int read) {
    bytes += read;
    if (bytes > MAX_FIELD_BYTES) {
      throw new S3Error(
          400, "MaxPostPreDataLengthExceededError", "a form's fields have at most 64 KiB");
    }
    if (System.nanoTime() - deadline > 0) {
      throw new S3Error(400, "RequestTimeout", "a form's fields must come within a minute");
    }
  }

  private static S3Error malformed(String why) {
    return new S3Error(400, "MalformedPOSTRequest", why);
  }
}

package dev.hapax.standalone.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.DurableFiles;
import dev.hapax.ingest.operations.access.Accounts;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * {@code admin.env} and {@code tenant.env}. Deleting one gets new credentials at the next start.
 */
public final class EnvFiles {
  private static final String ADMIN_TOKEN = "HAPAX_ADMIN_TOKEN";
  private static final int SHORTEST_ADMIN_TOKEN = 16;

  /** People edit these files: allow a byte order mark, {@code export}, quotes and CRLF. */
  private static final Pattern ADMIN_LINE =
      Pattern.compile(
          "(?m)^\\uFEFF?\\h*(?:export\\h+)?" + ADMIN_TOKEN + "\\h*=\\h*['\"]?([^\\s'\"]+)");

  private EnvFiles() {}

  /** Quotes a path for a shell. */
  public static String quoted(Path path) {
    return "'" + path.toString().replace("'", "'\\''") + "'";
  }

  public static String adminToken(Path file) throws IOException {
    if (!Files.exists(file)) {
      write(file, ADMIN_TOKEN + "=hpxadmin_" + Bytes.hex(Bytes.random(24)) + "\n");
    }
    Matcher line = ADMIN_LINE.matcher(read(file));
    Refusal.require(
        line.find() && line.group(1).length() >= SHORTEST_ADMIN_TOKEN,
        file
            + " has no "
            + ADMIN_TOKEN
            + " of 16 or more characters; delete the file to get a new one");
    return line.group(1);
  }

  /** Writes the file if it is missing, and otherwise keeps its addresses up to date. */
  public static void writeTenant(
      Path file, String url, String s3Url, String trustLine, Supplier<Accounts.Access> newAccess)
      throws IOException {
    if (Files.exists(file)) {
      String old = read(file);
      String updated = withValue(withValue(old, "HAPAX_URL", url), "AWS_ENDPOINT_URL", s3Url);
      if (!updated.equals(old)) {
        write(file, updated);
      }
      return;
    }
    Accounts.Access access = newAccess.get();
    write(
        file,
        """
        HAPAX_URL=%s
        HAPAX_TOKEN=%s
        AWS_ENDPOINT_URL=%s
        AWS_ACCESS_KEY_ID=%s
        AWS_SECRET_ACCESS_KEY=%s
        %s
        """
            .formatted(
                url,
                access.token(),
                s3Url,
                access.accessKeyId(),
                access.secretAccessKey(),
                trustLine));
  }

  private static String withValue(String text, String name, String value) {
    return text.replaceAll(
        "(?m)^" + name + "=[^\\r\\n]*", Matcher.quoteReplacement(name + "=" + value));
  }

  private static String read(Path file) throws IOException {
    return new String(Files.readAllBytes(file), UTF_8);
  }

  private static void write(Path file, String text) throws IOException {
    DurableFiles.write(file, ByteString.copyFromUtf8(text));
  }
}

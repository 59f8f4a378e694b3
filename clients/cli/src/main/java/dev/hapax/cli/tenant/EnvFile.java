package dev.hapax.cli.tenant;

import dev.hapax.sdk.ClientSettings;
import dev.hapax.sdk.settings.Setting;
import java.util.List;
import java.util.stream.Stream;

/** A key's secrets as {@code NAME=value} lines, for a shell or for {@code hapax profile save}. */
public final class EnvFile {
  static final EnvFile SECRETS_ONLY = new EnvFile(List.of());

  private final List<String> firstLines;

  private EnvFile(List<String> firstLines) {
    this.firstLines = firstLines;
  }

  /**
   * The file also says where the server is and which one to accept. That comes from the operator's
   * own settings, since a server must not vouch for itself.
   */
  public static EnvFile forServerOf(ClientSettings operator) {
    return new EnvFile(
        Stream.of(Setting.HAPAX_URL, Setting.HAPAX_CLUSTER_ID, Setting.HAPAX_ALLOW_SIMULATED)
            .map(Setting::name)
            .flatMap(name -> operator.get(name).map(value -> line(name, value)).stream())
            .toList());
  }

  public String[] linesWith(String token, String accessKeyId, String secretAccessKey) {
    return Stream.concat(
            firstLines.stream(),
            Stream.of(
                line("HAPAX_TOKEN", token),
                line("AWS_ACCESS_KEY_ID", accessKeyId),
                line("AWS_SECRET_ACCESS_KEY", secretAccessKey)))
        .toArray(String[]::new);
  }

  /** Quotes the value, because a shell that reads the file must take it as text. */
  private static String line(String name, String value) {
    boolean isPlain = value.matches("[\\w.:/@%+=,-]*");
    return name + "=" + (isPlain ? value : "'" + value.replace("'", "'\\''") + "'");
  }
}

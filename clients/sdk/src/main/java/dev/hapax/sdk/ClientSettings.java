package dev.hapax.sdk;

import com.google.protobuf.ByteString;
import dev.hapax.api.Units;
import dev.hapax.attestation.VerifierSettings;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.sdk.prover.ProverLauncher;
import dev.hapax.sdk.settings.Setting;
import dev.hapax.sdk.settings.SettingsFile;
import dev.hapax.sdk.transport.Rest;
import dev.hapax.sdk.transport.Retries;
import dev.hapax.sdk.trust.Keystore;
import dev.hapax.sdk.trust.PrivateFiles;
import dev.hapax.sdk.trust.ServerTrust;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Where a server is, and what a client accepts of it. Each setting is named as its variable. */
public final class ClientSettings {
  private static final Pattern PROFILE = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,62}");

  /** These settings belong to one server: they hold its tokens, or widen what is trusted. */
  private static final Set<String> FOR_ONE_SERVER =
      Stream.of(
              Setting.HAPAX_TOKEN,
              Setting.HAPAX_ADMIN_TOKEN,
              Setting.HAPAX_CA_FILE,
              Setting.HAPAX_ALLOW_SIMULATED,
              Setting.HAPAX_SGX_ROOT,
              Setting.HAPAX_SGX_TCB_STATUSES)
          .map(Setting::name)
          .collect(Collectors.toUnmodifiableSet());

  private final Map<String, String> values;

  /** The names of the values that come from the profile, and belong to its saved URL. */
  private final Set<String> savedForUrl;

  private final Path folder;
  private final Consumer<String> notices;

  private ClientSettings(
      Map<String, String> values, Set<String> savedForUrl, Path folder, Consumer<String> notices) {
    this.values = Map.copyOf(values);
    this.savedForUrl = Set.copyOf(savedForUrl);
    this.folder = folder;
    this.notices = notices;
  }

  public static ClientSettings fromEnvironment() {
    return from(System.getenv());
  }

  /**
   * Joins the variables with {@code settings.env} in the folder of the profile {@code
   * HAPAX_PROFILE}. A profile that is named wins over the variables; the default one only fills
   * their gaps. If the two name different servers, only the winner's tokens and consent count.
   */
  public static ClientSettings from(Map<String, String> variables) {
    return Retries.once(() -> {
      String named = variables.getOrDefault("HAPAX_PROFILE", "");

      Path folder =
          configHome(variables)
              .resolve("hapax")
              .resolve(named.isEmpty() ? "default" : checkedProfile(named));
      Map<String, String> saved = savedIn(folder);
      Map<String, String> winner = named.isEmpty() ? variables : saved;
      Map<String, String> values = new HashMap<>(named.isEmpty() ? saved : variables);
      if (nameDifferentServers(winner, values)) {
        values.keySet().removeAll(FOR_ONE_SERVER);
      }
      // An empty variable is a gap too: it must not lift a saved pin or HAPAX_SEALED_ONLY.
      winner.forEach((name, value) ->
          values.merge(
              name, value, (other, _) -> named.isEmpty() && value.isBlank() ? other : value));
      Set<String> savedForUrl = new HashSet<>(FOR_ONE_SERVER);
      savedForUrl.removeIf(name ->
          !saved.containsKey(name)
              || (named.isEmpty() && !variables.getOrDefault(name, "").isBlank()));
      return new ClientSettings(values, savedForUrl, folder, _ -> {});
    });
  }

  /** With another {@code HAPAX_URL}, the profile's saved tokens and consent no longer count. */
  public ClientSettings with(String name, String value) {
    Map<String, String> changed = new HashMap<>(values);
    Set<String> stillSaved = new HashSet<>(savedForUrl);
    stillSaved.remove(name);
    changed.put(name, value);
    if (nameDifferentServers(values, changed)) {
      changed.keySet().removeAll(stillSaved);
    }
    return new ClientSettings(changed, stillSaved, folder, notices);
  }

  /** Sets a listener that is told of retries and new pins, each as a sentence for a person. */
  public ClientSettings withNotices(Consumer<String> listener) {
    return new ClientSettings(values, savedForUrl, folder, listener);
  }

  /** Returns the profile's folder, with its settings, key and pins. */
  public Path folder() {
    return folder;
  }

  public Optional<String> get(String name) {
    return Optional.ofNullable(values.get(name))
        .map(String::strip)
        .filter(value -> !value.isEmpty());
  }

  /** Returns another profile's settings without the variables, since it is for another server. */
  ClientSettings ofProfile(String name) {
    Path other = folder.resolveSibling(checkedProfile(name));
    return new ClientSettings(savedIn(other), FOR_ONE_SERVER, other, notices);
  }

  ProverLauncher prover() {
    return new ProverLauncher(
        get("HAPAX_PROVER").map(ProverLauncher.Kind::named),
        get("HAPAX_PROVER_IMAGE").map(Path::of),
        get("HAPAX_PCCS"));
  }

  Consumer<String> notices() {
    return notices;
  }

  Rest rest(String tokenName) {
    return new Rest(url(), require(tokenName), get("HAPAX_CA_FILE").map(Path::of));
  }

  Retries retries() {
    String count = valueOf(Setting.HAPAX_RETRIES);
    Refusal.require(count.matches("\\d{1,4}"), "HAPAX_RETRIES must be a whole number");
    return new Retries(Integer.parseInt(count), notices);
  }

  long partBytes() {
    long bytes = Units.size(valueOf(Setting.HAPAX_PART_SIZE)).orElse(0);
    Refusal.require(bytes >= 1 << 20, "HAPAX_PART_SIZE must be a size of 1M or more, such as 256M");
    return bytes;
  }

  ServerTrust trust() {
    List<ByteString> measurements =
        get("HAPAX_MEASUREMENTS").stream()
            .flatMap(list -> Stream.of(list.split("\\s*,\\s*", -1)))
            .map(text -> hash(text, "each of HAPAX_MEASUREMENTS"))
            .toList();
    return new ServerTrust(
        new Keystore(folder).pinsOf(url()),
        VerifierSettings.read(values, flag(Setting.HAPAX_ALLOW_SIMULATED)),
        get("HAPAX_CLUSTER_ID").map(text -> hash(text, "HAPAX_CLUSTER_ID")),
        measurements,
        notices);
  }

  String require(String name) {
    return get(name)
        .orElseThrow(() ->
            Refusal.invalid(
                name
                    + " is not set, in the environment or in "
                    + folder.resolve(SettingsFile.NAME)
                    + (FOR_ONE_SERVER.contains(name) ? ", for this HAPAX_URL" : "")));
  }

  boolean flag(Setting setting) {
    String value = valueOf(setting).toLowerCase(Locale.ROOT);
    Refusal.require(
        value.equals("true") || value.equals("false"), setting + " must be true or false");
    return value.equals("true");
  }

  static ByteString hash(String text, String what) {
    Refusal.require(text.matches("\\p{XDigit}{64}"), what + " must be 64 hex digits");
    return Bytes.wrap(HexFormat.of().parseHex(text));
  }

  private static boolean nameDifferentServers(Map<String, String> one, Map<String, String> other) {
    return Stream.of(one, other)
            .map(it -> it.getOrDefault("HAPAX_URL", "").strip().replaceAll("/+$", ""))
            .filter(url -> !url.isEmpty())
            .map(url -> url.toLowerCase(Locale.ROOT))
            .distinct()
            .count()
        > 1;
  }

  private static String checkedProfile(String name) {
    Refusal.require(
        PROFILE.matcher(name).matches(), "a profile's name has letters, digits, '.', '_' and '-'");
    return name;
  }

  private String valueOf(Setting setting) {
    return get(setting.name()).orElse(setting.fallback());
  }

  private URI url() {
    String url = require("HAPAX_URL").replaceAll("/+$", "");
    try {
      URI parsed = new URI(url);
      if (url.matches("https?://[^?#]+") && parsed.getHost() != null) {
        return parsed;
      }
    } catch (URISyntaxException e) {
      // The message below says it better.
    }
    throw Refusal.invalid("HAPAX_URL must look like https://host:port, not " + url);
  }

  private static Path configHome(Map<String, String> variables) {
    String home = variables.getOrDefault("XDG_CONFIG_HOME", "");
    return home.isEmpty()
        ? Path.of(variables.getOrDefault("HOME", System.getProperty("user.home")), ".config")
        : Path.of(home);
  }

  private static Map<String, String> savedIn(Path profile) {
    Path file = profile.resolve(SettingsFile.NAME);
    return SettingsFile.parse(
        file.toString(), PrivateFiles.read(file).map(ByteString::toStringUtf8).orElse(""));
  }
}

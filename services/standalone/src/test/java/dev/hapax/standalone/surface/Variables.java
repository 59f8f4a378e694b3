package dev.hapax.standalone.surface;

import dev.hapax.sdk.settings.Setting;
import dev.hapax.standalone.fixture.Checkout;
import dev.hapax.standalone.fixture.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The environment variables that the programs and their launcher read, found in their sources. */
public final class Variables {
  private static final Pattern IN_JAVA = Pattern.compile("\"((?:HAPAX|XDG)_[A-Z0-9_]+)\"");
  private static final Pattern IN_SHELL = Pattern.compile("\\$\\{((?:HAPAX|XDG)_\\w+):?[-+]");

  /** Between a host and the enclave that it starts, or for the tests alone. */
  private static final Set<String> INTERNAL =
      Set.of("HAPAX_BRIDGE", "HAPAX_ATTESTATION_FOLDER", "HAPAX_CHROMIUM");

  private Variables() {}

  /** Each with its default, which is empty unless it is a client's {@link Setting}. */
  public static SortedMap<String, String> read() throws IOException {
    SortedMap<String, String> variables = in(Checkout.ROOT);
    Stream.of(Setting.values()).forEach(it -> variables.put(it.name(), it.fallback()));
    return variables;
  }

  static SortedMap<String, String> in(Path root) throws IOException {
    List<String> names = new ArrayList<>(find(IN_SHELL, root.resolve("bin/hapax")));
    for (Path script : children(root.resolve("bin/lib"))) {
      names.addAll(find(IN_SHELL, script));
    }
    List<Path> modules = new ArrayList<>(List.of(root.resolve("enclave"), root.resolve("lab")));
    for (String group : List.of("libs", "services", "clients")) {
      modules.addAll(children(root.resolve(group)));
    }
    for (Path module : modules) {
      Path sources = module.resolve("src/main/java");
      for (Path file : Files.isDirectory(sources) ? Folders.files(sources) : List.<Path>of()) {
        names.addAll(find(IN_JAVA, file));
      }
    }
    SortedMap<String, String> variables = new TreeMap<>();
    names.stream().filter(it -> !INTERNAL.contains(it)).forEach(it -> variables.put(it, ""));
    return variables;
  }

  static Surface surfaceOf(SortedMap<String, String> variables) {
    var surface = new Surface();
    variables.forEach((name, fallback) -> {
      surface.has(name);
      if (!fallback.isEmpty()) {
        surface.offers(name, "defaults to " + fallback);
      }
    });
    return surface;
  }

  private static List<String> find(Pattern name, Path file) throws IOException {
    return Files.isRegularFile(file)
        ? name.matcher(Files.readString(file)).results().map(it -> it.group(1)).toList()
        : List.of();
  }

  private static List<Path> children(Path folder) throws IOException {
    try (Stream<Path> paths = Files.isDirectory(folder) ? Files.list(folder) : Stream.empty()) {
      return paths.toList();
    }
  }
}

package dev.hapax.standalone.surface;

import dev.hapax.cli.Main;
import dev.hapax.cli.invocation.Invocation;
import java.io.OutputStream;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;

/**
 * Every command behind {@code bin/hapax}, as picocli sees it. Most of their classes are not public.
 */
public final class Commands {
  private static final List<String> PROGRAMS =
      List.of(
          "ingest.IngestProgram",
          "dedup.DedupProgram",
          "catalog.CatalogProgram",
          "keymgr.KeymgrProgram",
          "lab.LabCommand");

  /**
   * By name, such as {@code hapax admin gc}. The servers come first, and {@code hapax} is the
   * client.
   */
  public static final Map<String, CommandSpec> ALL = load();

  private Commands() {}

  /** Empty if it has none, or works one out later. */
  public static Optional<String> defaultOf(ArgSpec argument) {
    Object value =
        argument.defaultValue() != null ? argument.defaultValue() : argument.initialValue();
    return (value instanceof Optional<?> optional ? optional : Optional.ofNullable(value))
        .filter(it -> !argument.required() && !it.equals(false))
        .filter(it -> !(it instanceof Collection || it instanceof Map))
        .map(Object::toString)
        .filter(it -> !it.isEmpty());
  }

  static Map<String, CommandSpec> treeOf(CommandSpec command) {
    Map<String, CommandSpec> tree = new LinkedHashMap<>();
    tree.put(command.qualifiedName(), command);
    command
        .subcommands()
        .forEach((name, it) -> {
          tree.putAll(treeOf(it.getCommandSpec()));
          // It may be an alias.
          tree.put(command.qualifiedName() + " " + name, it.getCommandSpec());
        });
    return tree;
  }

  private static Map<String, CommandSpec> load() {
    try {
      Map<String, CommandSpec> all = treeOf(program("standalone.Main"));
      all.remove("hapax");
      for (String program : PROGRAMS) {
        all.putAll(treeOf(program(program)));
      }
      all.putAll(treeOf(client()));
      return Collections.unmodifiableMap(all);
    } catch (Exception e) {
      throw new IllegalStateException("a program has moved", e);
    }
  }

  private static CommandSpec program(String name) throws Exception {
    Object program = CommandLine.defaultFactory().create(Class.forName("dev.hapax." + name));
    return new CommandLine(program).getCommandSpec();
  }

  private static CommandSpec client() throws ReflectiveOperationException {
    Method commandLine =
        Main.class.getDeclaredMethod("commandLine", Invocation.class, String[].class);
    commandLine.setAccessible(true);
    OutputStream none = OutputStream.nullOutputStream();
    Object line = commandLine.invoke(null, new Invocation(Map.of(), none, none), new String[0]);
    return ((CommandLine) line).getCommandSpec();
  }
}

package dev.hapax.standalone.surface;

import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ScopeType;

/** Commands, with their flags and arguments. */
final class CommandSurface {
  private static final Set<Class<?>> WHOLE =
      Set.of(int.class, Integer.class, long.class, Long.class);
  private static final Set<Class<?>> DECIMAL = Set.of(double.class, Double.class);

  private final Surface surface = new Surface();

  private CommandSurface() {}

  static Surface of(Map<String, CommandSpec> commands) {
    var all = new CommandSurface();
    commands.forEach((name, command) -> {
      all.surface.has(name);
      command.options().stream().filter(it -> !it.inherited()).forEach(it -> all.addFlag(name, it));
      command.positionalParameters().forEach(it -> all.addArgument(name, it));
    });
    return all.surface;
  }

  private void addFlag(String command, OptionSpec flag) {
    if (flag.required()) {
      surface.needs(command, flag.longestName());
    }
    for (String name : flag.names()) {
      String part = command + " " + name;
      if (flag.arity().min() == 0) {
        surface.offers(part, "stands alone");
      }
      if (flag.scopeType() == ScopeType.INHERIT) {
        surface.offers(part, "holds for the commands below");
      }
      if (flag.arity().max() > 0) {
        addValue(part, flag);
      }
    }
  }

  private void addArgument(String command, PositionalParamSpec argument) {
    int first = argument.index().min() + 1;
    for (int i = 0; i < argument.arity().min(); i++) {
      surface.needs(command, "argument " + (first + i));
    }
    addValue(command + " argument " + first, argument);
  }

  private void addValue(String part, ArgSpec value) {
    kindsOf(value).forEach(kind -> surface.offers(part, "takes " + kind));
    Commands.defaultOf(value).ifPresent(it -> surface.offers(part, "defaults to " + it));
    if (value.isMultiValue()) {
      surface.offers(part, "repeats");
    }
    if (!value.splitRegex().isEmpty()) {
      surface.offers(part, "splits at " + value.splitRegex());
    }
  }

  /** A kind includes the narrower ones, so a number may become text. */
  private static Stream<String> kindsOf(ArgSpec value) {
    Class<?> type = value.auxiliaryTypes()[0];
    if (value.converters().length > 0) {
      return Stream.of(value.paramLabel());
    } else if (type.isEnum()) {
      return Stream.of(type.getEnumConstants()).map(Object::toString);
    } else if (type == boolean.class || type == Boolean.class) {
      return Stream.of("true", "false");
    }
    return Stream.of("whole numbers", "decimals", "text")
        .limit(WHOLE.contains(type) ? 1 : DECIMAL.contains(type) ? 2 : 3);
  }
}

package dev.hapax.standalone.surface;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Each check names a break, and lets an addition pass. */
public class BreaksTest {
  private static final String API =
      """
      {"paths": {"/a": {"post": {
         "operationId": "make",
         "parameters": [{"name": "n", "in": "query", "schema": {"type": "integer", "maximum": 9}}],
         "requestBody": {"content": {"application/json": {"schema": {"$ref": "#/In"}}}},
         "responses": {"200": {"content": {"application/json": {"schema": {"$ref": "#/Out"}}}}}}}},
       "In": {"allOf": [{"properties": {"mode": {"enum": ["x", "y"]}, "in": {"$ref": "#/In"}}}]},
       "Out": {"properties": {"size": {"type": "integer"}}, "required": ["size"]}}
      """;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /paths/~1a                          | post        |                   | POST /a: is gone
          /paths/~1a/post                     | security    | [{"admin": []}]   | POST /a: now needs a token
          /paths/~1a/post/parameters/0        | required    | true              | POST /a: now needs query n
          /paths/~1a/post/parameters/0/schema | type        | "boolean"         | POST /a query n: no longer may be integer
          /paths/~1a/post/parameters/0/schema | maximum     | 8                 | POST /a query n: now needs maximum 8
          /paths/~1a/post/parameters/0/schema | maximum     | 10                |
          /paths/~1a/post/requestBody         | required    | true              | POST /a: now needs a body
          /In/allOf/0/properties/mode         | enum        | ["x"]             | POST /a body json.mode: no longer may be "y"
          /In/allOf/0/properties/mode         | enum        | ["x", "y", "z"]   |
          /In/allOf/0/properties/mode         | description | "Words."          |
          /In/allOf/0/properties              | more        | {"required": ["a"]} |
          /Out                                | required    | []                | POST /a answer 200 json: no longer always has size
          /Out                                | required    | ["size", "more"]  |
          /Out/properties                     | size        |                   | POST /a answer 200 json.size: is gone
          /Out/properties/size                | type        | ["integer", "null"] | POST /a answer 200 json.size: no longer is integer
          """)
  void ofTheRestApi(String at, String field, String value, String expected) {
    assertThat(afterEdit(JsonMapper.shared().readTree(API), RestSurface::of, at, field, value))
        .isEqualTo(Stream.ofNullable(expected).toList());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /properties                      | log      |             | values.log: is gone
          /properties                      | more     | {}          |
          /properties/kafka                | required | ["user"]    | values.kafka: now needs user
          /properties/disruptionBudgets    | type     | "object"    | values.disruptionBudgets: no longer may be boolean
          /properties/image/properties/tag | pattern  | "^v"        | values.image.tag: now needs pattern "^v"
          /properties/keymgr | patternProperties | {"^(?!heap)": {}} | values.keymgr.heap: is gone
          """)
  void ofTheChart(String at, String field, String value, String expected) {
    assertThat(
            afterEdit(Interface.json(Interface.VALUES), SchemaSurface::ofChart, at, field, value))
        .isEqualTo(Stream.ofNullable(expected).toList());
  }

  @Test
  void ofCommands() {
    CommandSpec before =
        CommandSpec.create()
            .name("tool")
            .addSubcommand("old", CommandSpec.create().addOption(flag("--x", int.class).build()))
            .addOption(flag("--dropped", int.class).build())
            .addOption(flag("--narrowed", double.class).build())
            .addOption(flag("--widened", int.class).build())
            .addOption(flag("--port", int.class).initialValue(80).build())
            .addOption(flag("--switch", boolean.class).build());
    CommandSpec after =
        CommandSpec.create()
            .name("tool")
            .addSubcommand("new", CommandSpec.create())
            .addOption(flag("--added", int.class).build())
            .addOption(flag("--must", int.class).required(true).build())
            .addOption(flag("--narrowed", int.class).build())
            .addOption(flag("--widened", String.class).build())
            .addOption(flag("--port", int.class).initialValue(81).build())
            .addOption(flag("--switch", String.class).build())
            .addPositional(PositionalParamSpec.builder().index("0").arity("1").build());

    assertThat(
            breaks(
                CommandSurface.of(Commands.treeOf(before)),
                CommandSurface.of(Commands.treeOf(after))))
        .containsExactly(
            "tool: now needs --must",
            "tool: now needs argument 1",
            "tool --dropped: is gone",
            "tool --narrowed: no longer takes decimals",
            "tool --port: no longer defaults to 80",
            "tool --switch: no longer stands alone",
            "tool old: is gone");
  }

  @Test
  void ofVariables(@TempDir Path root) throws IOException {
    Path java = Files.createDirectories(root.resolve("libs/a/src/main/java")).resolve("A.java");
    Path script = Files.createDirectories(root.resolve("bin")).resolve("hapax");
    Files.writeString(java, "getenv(\"HAPAX_A\"); getenv(\"HAPAX_B\");");
    Files.writeString(script, "${HAPAX_C:-}");
    SortedMap<String, String> before = Variables.in(root);
    before.put("HAPAX_B", "5");
    Files.writeString(java, "getenv(\"HAPAX_B\"); getenv(\"HAPAX_NEW\"); // was HAPAX_A");
    Files.writeString(script, "");

    assertThat(breaks(Variables.surfaceOf(before), Variables.surfaceOf(Variables.in(root))))
        .containsExactly(
            "HAPAX_A: is gone", "HAPAX_B: no longer defaults to 5", "HAPAX_C: is gone");
  }

  @Test
  void ofTheSdk() {
    assertThat(breaks(surfaceOf(Before.class), surfaceOf(After.class)))
        .containsExactly(
            "Client: no longer extends AutoCloseable",
            "Client: now needs an implementation of more()",
            "Client.list(): no longer returns java.util.List<String>",
            "Client.put(String): now needs a catch of java.io.IOException",
            "Info new(long): is gone",
            "Mode.OLD: is gone");
  }

  public interface Before {
    interface Client extends AutoCloseable {
      List<String> list();

      void put(String key);
    }

    record Info(long size) {}

    enum Mode {
      OLD
    }
  }

  public interface After {
    interface Client {
      List<Integer> list();

      void put(String key) throws IOException;

      void more();

      default void optional() {}
    }

    record Info(long size, String name) {}

    enum Mode {
      NEW
    }
  }

  private static Surface surfaceOf(Class<?> holder) {
    return JavaSurface.of(holder.getName() + "$", List.of(holder.getClasses()));
  }

  private static OptionSpec.Builder flag(String name, Class<?> type) {
    return OptionSpec.builder(name).type(type);
  }

  /** Without a value, the field is removed. */
  private static List<String> afterEdit(
      JsonNode document, Function<JsonNode, Surface> read, String at, String field, String value) {
    Surface before = read.apply(document);
    var node = (ObjectNode) document.requiredAt(at);
    if (value == null) {
      node.remove(field);
    } else {
      node.set(field, JsonMapper.shared().readTree(value));
    }
    return breaks(before, read.apply(document));
  }

  private static List<String> breaks(Surface before, Surface after) {
    return Surface.parse(before.text()).breaksIn(after);
  }
}

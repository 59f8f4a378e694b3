package dev.hapax.standalone.surface;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The facts of JSON schemas. A schema's input may become looser, and its output must not. */
final class SchemaSurface {
  enum Way {
    IN,
    OUT
  }

  /** Those that say nothing of a value, and those that are followed to other schemas. */
  private static final Set<String> NO_FACTS =
      Set.of(
          "$schema",
          "$comment",
          "title",
          "description",
          "example",
          "examples",
          "deprecated",
          "definitions",
          "$defs",
          "$ref",
          "allOf",
          "properties",
          "patternProperties",
          "items");

  private final Surface surface;
  private final JsonNode document;
  private final Way way;

  /** Those on the way to the current one, so that a schema may hold itself. */
  private final Set<JsonNode> open = Collections.newSetFromMap(new IdentityHashMap<>());

  SchemaSurface(Surface surface, JsonNode document, Way way) {
    this.surface = surface;
    this.document = document;
    this.way = way;
  }

  static Surface ofChart(JsonNode schema) {
    var surface = new Surface();
    new SchemaSurface(surface, schema, Way.IN).add("values", schema);
    return surface;
  }

  static JsonNode follow(JsonNode document, JsonNode node) {
    return node.has("$ref")
        ? document.requiredAt(node.required("$ref").stringValue().substring(1))
        : node;
  }

  void add(String part, JsonNode schema) {
    surface.has(part);
    if (!open.add(follow(document, schema))) {
      return;
    }
    List<JsonNode> all = branches(schema).toList();
    Map<String, List<JsonNode>> fields = new TreeMap<>();
    for (JsonNode branch : all) {
      branch.forEachEntry((keyword, value) -> addKeyword(part, keyword, value));
      branch
          .path("properties")
          .forEachEntry((name, it) -> fields.computeIfAbsent(name, _ -> new ArrayList<>()).add(it));
      if (branch.has("items")) {
        add(part + ".[]", branch.required("items"));
      }
    }
    fields.keySet().removeIf(name -> all.stream().anyMatch(branch -> shutsOut(branch, name)));
    fields.forEach((name, schemas) -> schemas.forEach(it -> add(part + "." + name, it)));
    open.remove(follow(document, schema));
  }

  private Stream<JsonNode> branches(JsonNode schema) {
    Stream<JsonNode> others =
        Stream.concat(
            schema.has("$ref") ? Stream.of(follow(document, schema)) : Stream.empty(),
            schema.path("allOf").valueStream());
    return Stream.concat(Stream.of(schema), others.flatMap(this::branches));
  }

  private static boolean shutsOut(JsonNode branch, String name) {
    JsonNode others = branch.path("additionalProperties");
    return others.isBoolean()
        && !others.booleanValue()
        && !branch.path("properties").has(name)
        && branch.path("patternProperties").propertyNames().stream()
            .noneMatch(pattern -> Pattern.compile(pattern).matcher(name).find());
  }

  private void addKeyword(String part, String keyword, JsonNode value) {
    switch (keyword) {
      case "type" -> {
        if (way == Way.IN) {
          addChoices(part, "a type", texts(value));
        } else {
          surface.offers(part, "is " + String.join(" or ", new TreeSet<>(texts(value))));
        }
      }
      case "enum" ->
          addChoices(part, "a listed value", value.valueStream().map(JsonNode::toString).toList());
      case "required" -> {
        for (String name : texts(value)) {
          if (way == Way.IN) {
            surface.needs(part, name);
          } else {
            surface.offers(part, "always has " + name);
          }
        }
      }
      case "format", "default" -> surface.offers(part, "has the " + keyword + " " + value);
      case "additionalProperties", "unevaluatedProperties" -> {
        if (value.isObject()) {
          add(part + ".*", value);
        } else if (way == Way.IN && !value.booleanValue()) {
          surface.needs(part, "known fields only");
        }
      }
      default -> {
        // Bounds, patterns, and whatever is too intricate to judge: a change is a break.
        if (NO_FACTS.contains(keyword)) {
          return;
        } else if (way == Way.IN) {
          surface.needs(part, keyword + " " + value);
        } else if (value.isContainer()) {
          surface.offers(part, "is " + keyword + " " + value);
        }
      }
    }
  }

  private void addChoices(String part, String what, List<String> choices) {
    choices.forEach(it -> surface.offers(part, "may be " + it));
    if (way == Way.IN) {
      surface.needs(part, what);
    }
  }

  private static List<String> texts(JsonNode oneOrMore) {
    return oneOrMore.isArray()
        ? oneOrMore.valueStream().map(JsonNode::stringValue).toList()
        : List.of(oneOrMore.stringValue());
  }
}

package dev.hapax.standalone.surface;

import dev.hapax.standalone.surface.SchemaSurface.Way;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The operations of an OpenAPI document. */
final class RestSurface {
  private static final Set<String> METHODS =
      Set.of("get", "put", "post", "delete", "options", "head", "patch", "trace");

  private final Surface surface = new Surface();
  private final JsonNode document;
  private final SchemaSurface requests;
  private final SchemaSurface answers;

  private RestSurface(JsonNode document) {
    this.document = document;
    requests = new SchemaSurface(surface, document, Way.IN);
    answers = new SchemaSurface(surface, document, Way.OUT);
  }

  static Surface of(JsonNode document) {
    var rest = new RestSurface(document);
    document.required("paths").forEachEntry(rest::addPath);
    return rest.surface;
  }

  private void addPath(String path, JsonNode item) {
    for (String method : METHODS) {
      if (item.has(method)) {
        String part = method.toUpperCase(Locale.ROOT) + " " + path;
        JsonNode operation = item.required(method);
        // Generated clients name their methods by it.
        surface.offers(part, "is called " + operation.required("operationId").stringValue());
        addSecurity(part, (operation.has("security") ? operation : document).path("security"));
        Stream.of(item, operation)
            .flatMap(it -> it.path("parameters").valueStream())
            .forEach(it -> addParameter(part, SchemaSurface.follow(document, it)));
        addBody(part, SchemaSurface.follow(document, operation.path("requestBody")));
        operation.path("responses").forEachEntry((status, it) -> addAnswer(part, status, it));
      }
    }
  }

  private void addSecurity(String part, JsonNode choices) {
    choices.forEach(it -> it.propertyNames().forEach(who -> surface.offers(part, "admits " + who)));
    if (!choices.isEmpty() && choices.valueStream().noneMatch(JsonNode::isEmpty)) {
      surface.needs(part, "a token");
    }
  }

  private void addParameter(String part, JsonNode parameter) {
    String name =
        parameter.required("in").stringValue() + " " + parameter.required("name").stringValue();
    requests.add(part + " " + name, parameter.path("schema"));
    if (parameter.path("required").asBoolean(false)) {
      surface.needs(part, name);
    }
  }

  private void addBody(String part, JsonNode body) {
    addContent(part + " body", body, requests);
    if (body.path("required").asBoolean(false)) {
      surface.needs(part, "a body");
    }
  }

  private void addAnswer(String operation, String status, JsonNode listed) {
    surface.offers(operation, "answers " + status);
    String part = operation + " answer " + status;
    // Every operation has the same problem, which is written out once.
    if (listed.has("$ref")) {
      part = listed.required("$ref").stringValue().replaceFirst(".*/", "answer ");
      surface.offers(operation, "has for " + status + " the " + part);
    }
    JsonNode answer = SchemaSurface.follow(document, listed);
    for (var header : answer.path("headers").properties()) {
      answers.add(
          part + " header " + header.getKey(),
          SchemaSurface.follow(document, header.getValue()).path("schema"));
    }
    addContent(part, answer, answers);
  }

  private static void addContent(String part, JsonNode message, SchemaSurface schemas) {
    message
        .path("content")
        .forEachEntry((type, it) ->
            schemas.add(part + " " + type.replace("application/", ""), it.path("schema")));
  }
}

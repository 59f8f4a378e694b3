package dev.hapax.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Makes the OpenAPI document from the endpoints. {@code bin/openapi} runs it. */
final class OpenApiDocument {
  /** The path is relative to this module's folder. */
  static final Path FILE = Path.of("src/main/resources/openapi.json");

  private static final JsonMapper JSON = JsonMapper.shared();
  private static final List<Class<?>> GROUPS =
      List.of(
          NodeApi.class,
          BucketApi.class,
          ObjectApi.class,
          VolumeApi.class,
          AccessKeyApi.class,
          TenantApi.class,
          ZoneApi.class,
          StatsApi.class,
          JobApi.class);
  private static final Map<Integer, String> STATUSES =
      Map.of(
          101,
          "Switching Protocols",
          200,
          "OK",
          201,
          "Created",
          202,
          "Accepted",
          204,
          "No Content",
          206,
          "Partial Content",
          304,
          "Not Modified");
  private static final String FRAME =
      """
      {"openapi": "3.1.0",
       "info": {"title": "Hapax", "version": "1",
                "description": "bin/openapi generates this document from the code.",
                "license": {"name": "Apache-2.0", "identifier": "Apache-2.0"}},
       "paths": {},
       "components": {
         "securitySchemes": {
           "tenant": {"type": "http", "scheme": "bearer",
                      "description": "HAPAX_TOKEN, or an OIDC token that names the tenant"},
           "admin": {"type": "http", "scheme": "bearer",
                     "description": "HAPAX_ADMIN_TOKEN, or an OIDC token with the operators' role"}},
         "responses": {"Problem": {"description": "An RFC 9457 problem."}}}}
      """;
  private static final String TOKEN_FORM =
      """
      {"description": "Without an Authorization header, the token is the one field of the form.",
       "content": {"application/x-www-form-urlencoded": {"schema": {
         "type": "object", "required": ["access_token"],
         "properties": {"access_token": {"type": "string"}}}}}}
      """;

  private final Map<String, Endpoint<?, ?>> endpoints = endpointsByOperationId();
  private final Schemas schemas =
      new Schemas(endpoints.values().stream().<Type>map(Endpoint::body).toList());

  private OpenApiDocument() {}

  public static void main(String[] arguments) throws IOException {
    Files.writeString(FILE, text());
  }

  static String text() {
    return JSON.writerWithDefaultPrettyPrinter().writeValueAsString(new OpenApiDocument().build())
        + "\n";
  }

  private ObjectNode build() {
    var document = (ObjectNode) JSON.readTree(FRAME);
    endpoints.forEach((id, endpoint) ->
        document
            .withObjectProperty("paths")
            .withObjectProperty(endpoint.path())
            .set(endpoint.method().toLowerCase(Locale.ROOT), operation(id, endpoint)));
    document
        .withObject("/components/responses/Problem/content")
        .putObject("application/problem+json")
        .set("schema", schemas.of(NodeApi.Problem.class));
    document.withObjectProperty("components").set("schemas", schemas.definitions());
    return document;
  }

  private ObjectNode operation(String id, Endpoint<?, ?> endpoint) {
    ObjectNode operation =
        JSON.createObjectNode().put("operationId", id).put("summary", endpoint.summary());
    ArrayNode security = operation.putArray("security");
    tokensOf(endpoint.access()).forEach(it -> security.addObject().putArray(it));
    for (String segment : endpoint.path().split("/", -1)) {
      if (segment.startsWith("{")) {
        addParameter(operation, Param.ofSegment(segment), "path").put("required", true);
      }
    }
    endpoint
        .parameters()
        .forEach(it -> addParameter(operation, it, it.isHeader() ? "header" : "query"));

    Class<?> body = endpoint.body();
    if (endpoint.access() == Endpoint.Access.TENANT_FORM) {
      operation.set("requestBody", JSON.readTree(TOKEN_FORM));
    } else if (body != Void.class && body != Endpoint.NoFields.class) {
      addContent(
          operation
              .putObject("requestBody")
              .put("required", body == byte[].class || schemas.hasRequiredField(body)),
          body);
    }

    ObjectNode responses = operation.putObject("responses");
    for (int status : endpoint.statuses()) {
      ObjectNode response =
          responses.putObject(Integer.toString(status)).put("description", STATUSES.get(status));
      endpoint
          .answerHeaders()
          .forEach(
              it -> describe(response.withObjectProperty("headers").putObject(it.wireName()), it));
      if (endpoint.answer() != Void.class && status != 304) {
        addContent(response, endpoint.answer());
      }
    }
    responses.putObject("default").put("$ref", "#/components/responses/Problem");
    return operation;
  }

  private static List<String> tokensOf(Endpoint.Access access) {
    return switch (access) {
      case ANYONE -> List.of();
      case ANY_TOKEN -> List.of("tenant", "admin");
      case TENANT, TENANT_FORM -> List.of("tenant");
      case ADMIN -> List.of("admin");
    };
  }

  private ObjectNode addParameter(ObjectNode operation, Param param, String place) {
    return describe(
        operation
            .withArrayProperty("parameters")
            .addObject()
            .put("name", param.wireName())
            .put("in", place),
        param);
  }

  private ObjectNode describe(ObjectNode node, Param param) {
    return node.put("description", param.description).set("schema", schemas.of(param));
  }

  private void addContent(ObjectNode message, Class<?> type) {
    ObjectNode content = message.putObject("content");
    if (type.isRecord()) {
      content.putObject("application/json").set("schema", schemas.of(type));
    } else if (type == Object.class) {
      content.putObject("application/json").putObject("schema").put("type", "object");
    } else if (type == String.class) {
      content.putObject("text/plain").putObject("schema").put("type", "string");
    } else {
      content
          .putObject(type == byte[].class ? "application/octet-stream" : "*/*")
          .putObject("schema")
          .put("type", "string")
          .put("format", "binary");
    }
  }

  /** The constant {@code LIST_BUCKETS} is the operation {@code listBuckets}. */
  private static Map<String, Endpoint<?, ?>> endpointsByOperationId() {
    Map<String, Endpoint<?, ?>> endpoints = new LinkedHashMap<>();
    for (Class<?> group : GROUPS) {
      for (var constant : group.getFields()) {
        if (constant.getType() == Endpoint.class) {
          String id =
              Pattern.compile("_(.)")
                  .matcher(constant.getName().toLowerCase(Locale.ROOT))
                  .replaceAll(it -> it.group(1).toUpperCase(Locale.ROOT));
          try {
            assertThat(endpoints.put(id, (Endpoint<?, ?>) constant.get(null)))
                .as("another %s", id)
                .isNull();
          } catch (IllegalAccessException e) {
            throw new LinkageError(id, e);
          }
        }
      }
    }
    return endpoints;
  }
}

package dev.hapax.ingest.front.rest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.api.Endpoint;
import dev.hapax.api.Param;
import dev.hapax.ingest.front.rest.node.ConsoleRoutes;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.core.type.filter.AssignableTypeFilter;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class OpenApiTest {
  @Test
  void itListsExactlyTheRoutesAndTheirQueryParameters() throws Exception {
    JsonNode api;
    try (InputStream file = getClass().getResourceAsStream("/openapi.json")) {
      api = JsonMapper.shared().readTree(file);
    }
    // A set, as the router serves HEAD by the route for GET.
    Set<String> described = new HashSet<>();
    api.required("paths")
        .forEachEntry((path, item) ->
            item.forEachEntry((method, operation) -> {
              if (!method.equals("parameters")) {
                String query =
                    Stream.of(item, operation)
                        .flatMap(it -> it.path("parameters").valueStream())
                        .map(it ->
                            it.has("$ref")
                                ? api.at(it.required("$ref").stringValue().substring(1))
                                : it)
                        .filter(it -> it.required("in").stringValue().equals("query"))
                        .map(it -> it.required("name").stringValue())
                        .collect(Collectors.joining("&"));
                described.add(
                    method.replace("head", "get").toUpperCase(Locale.ROOT)
                        + " "
                        + path
                        + (query.isEmpty() ? "" : "?" + query));
              }
            }));

    assertThat(described)
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(
            new Router(null, null, apiFeatures())
                .bindings().stream().map(it -> routeOf(it.endpoint())).toList());
  }

  private static String routeOf(Endpoint<?, ?> endpoint) {
    String query =
        endpoint.parameters().stream()
            .filter(it -> !it.isHeader())
            .map(Param::wireName)
            .collect(Collectors.joining("&"));
    return endpoint.method() + " " + endpoint.path() + (query.isEmpty() ? "" : "?" + query);
  }

  /**
   * Found by type, so that a new one cannot be left out. Adding routes needs none of their parts.
   */
  private static List<Router.Routes> apiFeatures() throws ReflectiveOperationException {
    var scanner = new ClassPathScanningCandidateComponentProvider(false);
    scanner.addIncludeFilter(new AssignableTypeFilter(Router.Routes.class));
    scanner.addExcludeFilter(new AssignableTypeFilter(ConsoleRoutes.class));
    List<Router.Routes> features = new ArrayList<>();
    for (BeanDefinition found : scanner.findCandidateComponents("dev.hapax.ingest")) {
      Constructor<?> constructor = Class.forName(found.getBeanClassName()).getConstructors()[0];
      features.add(
          (Router.Routes) constructor.newInstance(new Object[constructor.getParameterCount()]));
    }
    return features;
  }
}

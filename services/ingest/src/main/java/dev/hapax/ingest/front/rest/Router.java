package dev.hapax.ingest.front.rest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.hapax.http.Exchange;
import dev.hapax.http.Target;
import dev.hapax.ingest.front.common.Admission;
import dev.hapax.ingest.operations.access.Authenticator;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The table of routes. A route is written as {@code "GET /a/{name}?one&two"}: its method, path and
 * query parameters. Each is added with who may call it, so none can forget to check.
 */
public final class Router {
  private static final Pattern VARIABLE = Pattern.compile("\\{(\\w+)}");
  private static final Pattern BEARER = Pattern.compile("(?i)Bearer +(\\S+)");

  /** A feature's routes. */
  public interface Routes {
    void addTo(Router router);
  }

  /** The gate checks the token and returns what to run. */
  record Endpoint(
      String method,
      String path,
      Pattern pattern,
      List<String> parameters,
      Function<Exchange, Runnable> gate) {
    boolean serves(String requested) {
      return method.equals(requested) || (method.equals("GET") && requested.equals("HEAD"));
    }

    void serve(Exchange exchange) {
      Runnable handler = gate.apply(exchange);
      for (String name : exchange.target().parameters().keySet()) {
        Refusal.require(
            parameters.contains(name),
            "unknown query parameter " + name + "; known here are " + parameters);
      }
      handler.run();
    }
  }

  private final Authenticator tokens;
  private final Admission admission;
  private final List<Endpoint> endpoints = new ArrayList<>();

  public Router(Authenticator tokens, Admission admission, List<Routes> features) {
    this.admission = admission;
    this.tokens = tokens;
    features.forEach(feature -> feature.addTo(this));
  }

  public void forAnyone(String route, Consumer<Exchange> handler) {
    add(route, exchange -> () -> handler.accept(exchange));
  }

  public void forTenant(String route, BiConsumer<Exchange, Caller> handler) {
    addForTenant(route, Router::bearer, handler);
  }

  /** A browser's form cannot set a header, so the token may be its field, as RFC 6750 allows. */
  public void forTenantsForm(String route, BiConsumer<Exchange, Caller> handler) {
    addForTenant(route, Router::bearerInForm, handler);
  }

  public void forAnyToken(String route, BiConsumer<Exchange, Authenticator.Bearer> handler) {
    add(
        route,
        exchange -> {
          Authenticator.Bearer bearer = tokens.bearerOf(bearer(exchange));
          if (!bearer.isOperator()) {
            admission.admit(exchange, bearer.caller().orElseThrow());
          }
          return () -> handler.accept(exchange, bearer);
        });
  }

  public void forAdmin(String route, Consumer<Exchange> handler) {
    add(
        route,
        exchange -> {
          exchange.note("actor", tokens.admin(bearer(exchange)));
          return () -> handler.accept(exchange);
        });
  }

  /** Every route, in the form in which it was added. */
  public List<String> routes() {
    return endpoints.stream()
        .map(it ->
            it.method
                + " "
                + it.path
                + (it.parameters.isEmpty() ? "" : "?" + String.join("&", it.parameters)))
        .toList();
  }

  Endpoint match(Exchange exchange) {
    List<String> allowed = new ArrayList<>();
    for (Endpoint endpoint : endpoints) {
      Matcher path = endpoint.pattern().matcher(exchange.target().path());
      if (!path.matches()) {
        continue;
      }
      if (endpoint.serves(exchange.method())) {
        exchange.matched(
            path.namedGroups().keySet().stream().collect(Collectors.toMap(it -> it, path::group)));
        return endpoint;
      }
      allowed.add(endpoint.method().equals("GET") ? "GET, HEAD" : endpoint.method());
    }
    if (allowed.isEmpty()) {
      throw new Refusal(Reason.NOT_FOUND, "there is no such route; /v1/openapi.json lists them");
    }
    exchange.setHeader("Allow", String.join(", ", allowed));
    throw new Refusal(Reason.METHOD_NOT_ALLOWED, "this route takes " + String.join(", ", allowed));
  }

  private void addForTenant(
      String route, Function<Exchange, String> token, BiConsumer<Exchange, Caller> handler) {
    add(
        route,
        exchange -> {
          Caller caller = tokens.tenant(token.apply(exchange));
          admission.admit(exchange, caller);
          return () -> handler.accept(exchange, caller);
        });
  }

  private void add(String route, Function<Exchange, Runnable> gate) {
    String[] parts = route.split("[ ?&]", -1);
    // A key may hold slashes, so it takes the rest of the path.
    String pattern =
        VARIABLE
            .matcher(parts[1].replace(".", "\\."))
            .replaceAll(it -> it.group(1).equals("key") ? "(?<key>.*)" : "(?<$1>[^/]+)");
    endpoints.add(
        new Endpoint(
            parts[0],
            parts[1],
            Pattern.compile(pattern, Pattern.DOTALL),
            List.of(parts).subList(2, parts.length),
            gate));
  }

  private static String bearerInForm(Exchange exchange) {
    if (exchange.header("Authorization").isPresent()) {
      return bearer(exchange);
    }
    Map<String, String> form =
        new Target("", new String(exchange.shortBody(), ISO_8859_1)).parameters();
    String token = form.get("access_token");
    if (token == null || form.size() > 1) {
      throw new Refusal(
          Reason.UNAUTHENTICATED,
          "this route needs a form with the one field access_token, or an Authorization header");
    }
    return token;
  }

  private static String bearer(Exchange exchange) {
    Matcher header = BEARER.matcher(exchange.header("Authorization").orElse(""));
    if (!header.matches()) {
      throw new Refusal(
          Reason.UNAUTHENTICATED, "this route needs the header Authorization: Bearer TOKEN");
    }
    return header.group(1);
  }
}

package dev.hapax.ingest.front.rest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.api.Endpoint;
import dev.hapax.api.Param;
import dev.hapax.api.json.Json;
import dev.hapax.http.Exchange;
import dev.hapax.http.Target;
import dev.hapax.ingest.front.common.Admission;
import dev.hapax.ingest.operations.access.Authenticator;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the handler of each request. It checks the token that the endpoint declares before the
 * handler runs, so no handler can forget to.
 */
public final class Router {
  private static final Pattern VARIABLE = Pattern.compile("\\{(\\w+)}");
  private static final Pattern BEARER = Pattern.compile("(?i)Bearer +(\\S+)");

  /** A feature's handlers. */
  public interface Routes {
    void addTo(Router router);
  }

  record Binding<B>(Endpoint<B, ?> endpoint, Pattern path, Consumer<RestRequest<B>> handler) {}

  private final Authenticator tokens;
  private final Admission admission;
  private final List<Binding<?>> bindings = new ArrayList<>();

  public Router(Authenticator tokens, Admission admission, List<Routes> features) {
    this.admission = admission;
    this.tokens = tokens;
    features.forEach(feature -> feature.addTo(this));
  }

  /** Adds a handler whose result is sent as JSON. */
  public <B, A extends Record> void json(
      Endpoint<B, A> endpoint, Function<RestRequest<B>, A> handler) {
    raw(
        endpoint,
        request -> {
          byte[] answer = bytesOf(handler.apply(request));
          request.exchange().send(request.status().get(), "application/json", answer);
        });
  }

  /** Adds a handler whose answer has no body. */
  public <B> void empty(Endpoint<B, Void> endpoint, Consumer<RestRequest<B>> handler) {
    raw(endpoint, handler.andThen(request -> request.exchange().send(request.status().get())));
  }

  /** Adds a handler that sends its own answer. */
  public <B> void raw(Endpoint<B, ?> endpoint, Consumer<RestRequest<B>> handler) {
    // A key may hold slashes, so it takes the rest of the path.
    String pattern =
        VARIABLE
            .matcher(endpoint.path().replace(".", "\\."))
            .replaceAll(it -> it.group(1).equals("key") ? "(?<key>.*)" : "(?<$1>[^/]+)");
    bindings.add(new Binding<>(endpoint, Pattern.compile(pattern, Pattern.DOTALL), handler));
  }

  static byte[] bytesOf(Record answer) {
    return (Json.write(answer) + "\n").getBytes(UTF_8);
  }

  List<Binding<?>> bindings() {
    return bindings;
  }

  /** Serves the request. The listener is given the matched endpoint's path before that. */
  void serve(Exchange exchange, Consumer<String> onMatch) {
    Set<String> allowed = new LinkedHashSet<>();
    for (Binding<?> binding : bindings) {
      Matcher path = binding.path().matcher(exchange.target().path());
      if (path.matches()) {
        String method = binding.endpoint().method();
        allowed.addAll(method.equals("GET") ? List.of("GET", "HEAD") : List.of(method));
        if (allowed.contains(exchange.method())) {
          onMatch.accept(binding.endpoint().path());
          serve(binding, exchange, path);
          return;
        }
      }
    }
    if (allowed.isEmpty()) {
      throw new Refusal(Reason.NOT_FOUND, "there is no such route; /v1/openapi.json lists them");
    }
    exchange.setHeader("Allow", String.join(", ", allowed));
    throw new Refusal(Reason.METHOD_NOT_ALLOWED, "this route takes " + String.join(", ", allowed));
  }

  private <B> void serve(Binding<B> binding, Exchange exchange, Matcher path) {
    Endpoint<B, ?> endpoint = binding.endpoint();
    Optional<Caller> tenant = Optional.empty();
    boolean isOperator = endpoint.access() == Endpoint.Access.ADMIN;
    switch (endpoint.access()) {
      case ANYONE -> {}
      case ADMIN -> exchange.note("actor", tokens.admin(bearer(exchange)));
      case TENANT -> tenant = Optional.of(tokens.tenant(bearer(exchange)));
      case TENANT_FORM -> tenant = Optional.of(tokens.tenant(bearerInForm(exchange)));
      case ANY_TOKEN -> {
        Authenticator.Bearer bearer = tokens.bearerOf(bearer(exchange));
        tenant = bearer.caller();
        isOperator = bearer.isOperator();
      }
    }
    if (!isOperator && endpoint.access() != Endpoint.Access.ANYONE) {
      admission.admit(exchange, tenant.orElseThrow());
    }
    List<String> known =
        endpoint.parameters().stream().filter(it -> !it.isHeader()).map(Param::wireName).toList();
    for (String name : exchange.target().parameters().keySet()) {
      Refusal.require(
          known.contains(name), "unknown query parameter " + name + "; known here are " + known);
    }
    var status = new AtomicInteger(endpoint.statuses().getFirst());
    var request = new RestRequest<>(endpoint, exchange, path, tenant, isOperator, status);
    if (endpoint.body() == Endpoint.NoFields.class) {
      // The handler has no use for such a body, but a field in it must be refused.
      var _ = request.body();
    }
    binding.handler().accept(request);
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

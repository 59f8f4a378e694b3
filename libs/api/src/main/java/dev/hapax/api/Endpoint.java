package dev.hapax.api;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The declaration of one route. The server's router, the SDK and the OpenAPI document all follow
 * it. The name of the constant that holds it gives the OpenAPI operation's id.
 *
 * @param <B> the request's body: a record, {@code Void} for none, {@code byte[]} for a protobuf
 *     message, or {@code InputStream} for an object's content
 * @param <A> the answer's body, likewise, or {@code String} for plain text
 * @param parameters those of the query and the request's headers
 * @param statuses those of success, the usual one first
 */
public record Endpoint<B, A>(
    Access access,
    String method,
    String path,
    String summary,
    Class<B> body,
    Class<A> answer,
    List<Param> parameters,
    List<Param> answerHeaders,
    List<Integer> statuses) {

  /** Whose token a route needs. */
  public enum Access {
    ANYONE,
    ANY_TOKEN,
    TENANT,
    /** A tenant's, which may be a form's field (RFC 6750), since a form cannot set a header. */
    TENANT_FORM,
    ADMIN
  }

  /** The body of a route that takes an empty object, and so refuses every field. */
  public record NoFields() {}

  /** Declares a route such as {@code "GET /v1/things/{id}"}, which as yet answers 204. */
  public static Endpoint<Void, Void> route(
      Access access, String route, String summary, Param... parameters) {
    String[] parts = route.split(" ", 2);
    return new Endpoint<>(
        access,
        parts[0],
        parts[1],
        summary,
        Void.class,
        Void.class,
        List.of(parameters),
        List.of(),
        List.of(204));
  }

  static Endpoint<Void, Void> tenant(String route, String summary, Param... parameters) {
    return route(Access.TENANT, route, summary, parameters);
  }

  static Endpoint<Void, Void> admin(String route, String summary, Param... parameters) {
    return route(Access.ADMIN, route, summary, parameters);
  }

  Endpoint<B, A> reads(Param... more) {
    List<Param> all = Stream.concat(parameters.stream(), Stream.of(more)).toList();
    return new Endpoint<>(
        access, method, path, summary, body, answer, all, answerHeaders, statuses);
  }

  <T> Endpoint<T, A> takes(Class<T> type) {
    return new Endpoint<>(
        access, method, path, summary, type, answer, parameters, answerHeaders, statuses);
  }

  /** Sets the answer's type and statuses. The status is 200 if none is given. */
  <T> Endpoint<B, T> gives(Class<T> type, Integer... codes) {
    List<Integer> all = codes.length == 0 ? List.of(200) : List.of(codes);
    return new Endpoint<>(
        access, method, path, summary, body, type, parameters, answerHeaders, all);
  }

  Endpoint<B, A> givesHeaders(Param... headers) {
    return new Endpoint<>(
        access, method, path, summary, body, answer, parameters, List.of(headers), statuses);
  }

  /** Starts a client's call, with the values of the path's variables in their order. */
  public Call<B, A> at(Object... variables) {
    List<String> segments = new ArrayList<>();
    int next = 0;
    for (String segment : path.split("/", -1)) {
      segments.add(
          segment.startsWith("{")
              ? Param.ofSegment(segment).encode(variables[next++].toString())
              : segment);
    }
    return new Call<>(this, String.join("/", segments), null);
  }
}

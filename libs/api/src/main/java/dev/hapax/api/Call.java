package dev.hapax.api;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A client's call of an endpoint. The target is the path and the query. */
public record Call<B, A>(Endpoint<B, A> endpoint, String target, @Nullable Object body) {
  /** Adds a query parameter, unless its value is empty or false. */
  public Call<B, A> query(Param parameter, Object value) {
    if (!endpoint.parameters().contains(parameter)) {
      throw new IllegalArgumentException(endpoint.path() + " does not take " + parameter);
    }
    String pair = parameter.wireName() + "=" + parameter.encode(value.toString());
    return value.equals("") || value.equals(false)
        ? this
        : new Call<>(endpoint, target + (target.contains("?") ? "&" : "?") + pair, body);
  }

  public Call<B, A> with(B request) {
    return new Call<>(endpoint, target, request);
  }

  /** Sets the body to fields that a user of the SDK has named. Only the server checks them. */
  public Call<B, A> withFields(Map<String, ?> fields) {
    return new Call<>(endpoint, target, fields);
  }
}

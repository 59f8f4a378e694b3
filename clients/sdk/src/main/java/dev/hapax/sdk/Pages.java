package dev.hapax.sdk;

import dev.hapax.sdk.transport.Json;
import dev.hapax.sdk.transport.Retries;
import dev.hapax.sdk.transport.Routes;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Listings whose pages each name the {@code next}, to be passed as {@code after}. */
final class Pages {
  private record Page<T>(List<T> items, Optional<String> next) {}

  private Pages() {}

  /** The first page is fetched at once, with an empty {@code after}, and the rest when needed. */
  static <T> Stream<T> of(
      Retries retries, Function<String, Json> fetch, String field, Function<Json, T> item) {
    Function<String, Page<T>> pageAfter =
        after ->
            retries.get(() -> {
              Json json = fetch.apply(after);
              return new Page<>(
                  json.list(field).stream().map(item).toList(),
                  json.optional("next").map(next -> next.value().toString()));
            });
    return Stream.iterate(
            Optional.of(pageAfter.apply("")),
            Optional::isPresent,
            page -> page.orElseThrow().next().map(pageAfter))
        .flatMap(page -> page.orElseThrow().items().stream());
  }

  static String from(String path, String after) {
    return after.isEmpty()
        ? path
        : path + (path.contains("?") ? "&" : "?") + "after=" + Routes.escape(after);
  }
}

package dev.hapax.sdk;

import dev.hapax.api.Call;
import dev.hapax.api.Param;
import dev.hapax.sdk.transport.Rest;
import dev.hapax.sdk.transport.Retries;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Listings that come a page at a time. */
final class Pages {
  private Pages() {}

  /** Returns the pages of a call. Each page names the {@code after} of the next, or has null. */
  static <P extends Record> Stream<P> of(
      Retries retries, Supplier<Rest> rest, Call<?, P> call, Function<P, @Nullable String> next) {
    Function<String, P> fetch =
        after -> retries.get(() -> rest.get().call(call.query(Param.AFTER, after)));
    return from(fetch.apply(""), page -> Optional.ofNullable(next.apply(page)).map(fetch));
  }

  /** Returns the first page and those that follow it, which are fetched when they are needed. */
  static <P> Stream<P> from(P first, Function<P, Optional<P>> next) {
    return Stream.iterate(Optional.of(first), Optional::isPresent, page -> page.flatMap(next))
        .map(Optional::orElseThrow);
  }
}

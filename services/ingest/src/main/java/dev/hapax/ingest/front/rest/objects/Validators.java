package dev.hapax.ingest.front.rest.objects;

import dev.hapax.http.Exchange;
import dev.hapax.http.HttpDates;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.protocol.ETags;
import dev.hapax.protocol.Preconditions;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.bucket.Versioning;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.recipe.Recipe;
import java.util.Optional;

/** An object's version and time as ETag and Last-Modified, and the conditions on them. */
final class Validators {
  private static final String IF_VERSIONING = "X-Hapax-If-Versioning";

  private Validators() {}

  static String lastModified(Recipe recipe) {
    return HttpDates.format(recipe.getModifiedMillis());
  }

  static Conditions conditions(Exchange exchange, Caller caller) {
    Conditions.Builder conditions = Conditions.newBuilder();
    exchange.header("If-Match").ifPresent(it -> conditions.setMatch(versions(it, false)));
    exchange.header("If-None-Match").ifPresent(it -> conditions.setNoneMatch(versions(it, true)));
    seconds(exchange, "If-Unmodified-Since").ifPresent(conditions::setUnmodifiedSinceSeconds);
    exchange.header(IF_VERSIONING).map(Validators::versioning).ifPresent(conditions::setVersioning);
    return caller.checked(conditions.build());
  }

  static Conditions ofCopySource(Exchange exchange) {
    Conditions.Builder conditions = Conditions.newBuilder();
    exchange
        .header(UploadHeaders.COPY_SOURCE_MATCH)
        .ifPresent(it -> conditions.setMatch(versions(it, false)));
    return conditions.build();
  }

  /**
   * For a read: refuses if a precondition fails, and returns whether the client's copy is current.
   */
  static boolean isNotModified(Exchange exchange, Caller caller, Recipe recipe) {
    Conditions conditions = conditions(exchange, caller);
    Refusal.require(!conditions.hasVersioning(), IF_VERSIONING + " is only for writes and deletes");
    Preconditions.requireUnchanged(conditions, Optional.of(recipe));
    if (conditions.hasNoneMatch()) {
      return Preconditions.isAmong(conditions.getNoneMatch(), Optional.of(recipe));
    }
    return seconds(exchange, "If-Modified-Since")
        .filter(it -> recipe.getModifiedMillis() / 1000 <= it)
        .isPresent();
  }

  /** Only the ETag will do: two versions may share a second, and must not be spliced. */
  static boolean rangeApplies(Exchange exchange, Recipe recipe) {
    return exchange.header("If-Range").map(ETags.of(recipe.getVersion())::equals).orElse(true);
  }

  /** A tag that is not ours matches nothing, so it is left out. */
  private static Conditions.Versions versions(String header, boolean weakCounts) {
    Conditions.Versions.Builder versions =
        Conditions.Versions.newBuilder().setAny(header.strip().equals("*"));
    for (String text : header.split(",", -1)) {
      String tag = text.strip();
      ETags.parse(weakCounts && tag.startsWith("W/") ? tag.substring(2) : tag)
          .ifPresent(versions::addVersions);
    }
    return versions.build();
  }

  private static Versioning versioning(String header) {
    return switch (header) {
      case "off" -> Versioning.OFF;
      case "enabled" -> Versioning.ENABLED;
      case "suspended" -> Versioning.SUSPENDED;
      default -> throw Refusal.invalid(IF_VERSIONING + " must be off, enabled or suspended");
    };
  }

  /** RFC 9110 has a server ignore a date that it cannot read. */
  private static Optional<Long> seconds(Exchange exchange, String name) {
    return exchange.header(name).flatMap(HttpDates::seconds);
  }
}

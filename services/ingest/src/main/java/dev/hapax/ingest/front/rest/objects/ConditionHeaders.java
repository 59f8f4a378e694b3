package dev.hapax.ingest.front.rest.objects;

import dev.hapax.api.Param;
import dev.hapax.api.json.Json;
import dev.hapax.http.HttpDates;
import dev.hapax.ingest.front.rest.RestRequest;
import dev.hapax.protocol.ETags;
import dev.hapax.protocol.Preconditions;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.bucket.Versioning;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.recipe.Recipe;
import java.util.Optional;

/** Reads a request's conditions from its headers. {@link Preconditions} evaluates them. */
final class ConditionHeaders {
  private ConditionHeaders() {}

  static Conditions read(RestRequest<?> request) {
    Conditions.Builder conditions = Conditions.newBuilder();
    request.find(Param.IF_MATCH).ifPresent(it -> conditions.setMatch(versions(it, false)));
    request.find(Param.IF_NONE_MATCH).ifPresent(it -> conditions.setNoneMatch(versions(it, true)));
    seconds(request, Param.IF_UNMODIFIED_SINCE).ifPresent(conditions::setUnmodifiedSinceSeconds);
    request.find(Param.IF_VERSIONING).ifPresent(it -> conditions.setVersioning(versioning(it)));
    return request.caller().checked(conditions.build());
  }

  static Conditions ofCopySource(RestRequest<?> request) {
    Conditions.Builder source = Conditions.newBuilder();
    request.find(Param.COPY_SOURCE_IF_MATCH).ifPresent(it -> source.setMatch(versions(it, false)));
    return source.build();
  }

  /** Refuses a read whose precondition fails, and returns whether the client's copy is current. */
  static boolean isNotModified(RestRequest<?> request, Recipe recipe) {
    Conditions conditions = read(request);
    Refusal.require(
        !conditions.hasVersioning(), "X-Hapax-If-Versioning is only for writes and deletes");
    Preconditions.requireUnchanged(conditions, Optional.of(recipe));
    if (conditions.hasNoneMatch()) {
      return Preconditions.isAmong(conditions.getNoneMatch(), Optional.of(recipe));
    }
    return seconds(request, Param.IF_MODIFIED_SINCE)
        .filter(it -> recipe.getModifiedMillis() / 1000 <= it)
        .isPresent();
  }

  /** An ETag that this server cannot have made matches nothing, so it is left out. */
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
    Refusal.require(
        header.matches("off|enabled|suspended"),
        "X-Hapax-If-Versioning must be off, enabled or suspended");
    return Json.constant(Versioning.class, header);
  }

  /** RFC 9110 has a server ignore a date that it cannot read. */
  private static Optional<Long> seconds(RestRequest<?> request, Param header) {
    return request.find(header).flatMap(HttpDates::seconds);
  }
}

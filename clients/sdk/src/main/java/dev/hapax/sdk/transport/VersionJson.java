package dev.hapax.sdk.transport;

import dev.hapax.protocol.ETags;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.sdk.Retention;
import dev.hapax.sdk.RetentionMode;
import dev.hapax.sdk.VersionInfo;
import dev.hapax.sdk.VersionPage;
import java.util.Optional;

/** Versions as the REST API lists them. */
public final class VersionJson {
  private VersionJson() {}

  public static VersionPage page(Json json) {
    return new VersionPage(
        json.list("versions").stream().map(VersionJson::version).toList(),
        json.list("prefixes").stream().map(Json::text).toList(),
        json.optional("next")
            .map(key ->
                new VersionPage.Position(
                    key.text(), json.optional("nextVersion").map(Json::text).orElse(""))));
  }

  public static VersionInfo version(Json json) {
    // A listed "null" would be an id that no read can hold the host to.
    VersionId id =
        VersionIds.parse(json.get("version").text())
            .filter(it -> !it.getVersion().isEmpty())
            .orElseThrow(Json::unexpected);
    boolean marker = json.get("deleteMarker").isTrue();
    return new VersionInfo(
        json.get("key").text(),
        VersionIds.text(id),
        json.get("latest").isTrue(),
        marker,
        json.get("nullVersion").isTrue(),
        json.get("size").number(),
        marker ? Optional.empty() : Optional.of(ETags.of(id.getVersion())),
        json.get("modified").instant(),
        json.optional("retention")
            .map(mode ->
                new Retention(
                    mode.constant(RetentionMode.class), json.get("retainUntil").instant())),
        json.get("legalHold").isTrue());
  }
}

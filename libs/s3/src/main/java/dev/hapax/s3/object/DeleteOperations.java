package dev.hapax.s3.object;

import com.google.protobuf.ByteString;
import dev.hapax.http.HttpDates;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.object.VersionState;
import dev.hapax.s3.call.Call;
import dev.hapax.s3.call.Operations;
import dev.hapax.s3.store.Entry;
import dev.hapax.s3.store.Found;
import dev.hapax.s3.store.ObjectStore;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.S3Request;
import dev.hapax.s3.wire.Texts;
import dev.hapax.s3.wire.XmlIn;
import dev.hapax.s3.wire.XmlOut;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** DeleteObject and DeleteObjects. */
public final class DeleteOperations {
  private static final int MAX_KEYS = 1000;

  /** This holds 1,000 of the longest keys, with some of them escaped. */
  private static final int MAX_XML_BYTES = 2 << 20;

  /** What the version must have, or nothing is deleted. */
  private record Expected(Optional<String> etag, Optional<Long> seconds, Optional<Long> size) {
    boolean isEmpty() {
      return etag.isEmpty() && seconds.isEmpty() && size.isEmpty();
    }

    boolean compares() {
      return ETagConditions.namesEtag(etag) || seconds.isPresent() || size.isPresent();
    }

    boolean fits(Entry entry) {
      return etag.map(it -> ETagConditions.isAmong(it, entry)).orElse(true)
          && seconds.map(it -> it == entry.modifiedMillis() / 1000).orElse(true)
          && size.map(it -> it == entry.size()).orElse(true);
    }
  }

  private record Listed(String key, Optional<String> version, Expected expected) {}

  private DeleteOperations() {}

  public static void addTo(Operations operations) {
    operations.add("DeleteObject", "DELETE /bucket/key versionId", DeleteOperations::one);
    operations.add("DeleteObjects", "POST /bucket?delete", DeleteOperations::many);
  }

  private static void one(Call call) {
    S3Request request = call.request();
    if (request.has("if-none-match") || request.has("if-unmodified-since")) {
      throw S3Error.notImplemented("If-None-Match or If-Unmodified-Since on a delete");
    }
    var expected =
        new Expected(
            request.get("if-match"),
            request.get("x-amz-if-match-last-modified-time").map(DeleteOperations::seconds),
            request.get("x-amz-if-match-size").map(DeleteOperations::size));
    ObjectStore.Deleted deleted = start(call, call.name(), expected).get();
    if (deleted.versionState().getMarker()) {
      call.exchange().setHeader("x-amz-delete-marker", true);
    }
    if (deleted.versionState().getMarker() || deleted.versionState().getVersioned()) {
      call.exchange()
          .setHeader(
              "x-amz-version-id", Entry.versionIdOf(deleted.version(), deleted.versionState()));
    }
    call.sendNothing(204);
  }

  /** All are sent before any is waited for, so that they share a few transactions. */
  private static void many(Call call) {
    XmlIn asked =
        XmlIn.parse(call.body(call.request(), MAX_XML_BYTES), "Delete").withOnly("Object", "Quiet");
    boolean quiet =
        asked.textOf("Quiet").filter(it -> it.strip().equalsIgnoreCase("true")).isPresent();
    List<Listed> objects = asked.all("Object").stream().map(DeleteOperations::listed).toList();
    if (objects.isEmpty() || objects.size() > MAX_KEYS) {
      throw S3Error.badXml("a batch deletes 1 to " + MAX_KEYS + " objects");
    }
    call.store().buckets().requireExists(call.bucket());
    Iterator<Supplier<ObjectStore.Deleted>> outcomes =
        objects.stream().map(it -> startListed(call, it)).toList().iterator();
    var xml = new XmlOut("DeleteResult");
    for (Listed object : objects) {
      Runnable name =
          () ->
              xml.add("Key", object.key())
                  .addIf(object.version().isPresent(), "VersionId", object.version().orElse(""));
      try {
        ObjectStore.Deleted deleted = outcomes.next().get();
        boolean marker = deleted.versionState().getMarker();
        if (!quiet) {
          xml.group(
              "Deleted",
              () -> {
                name.run();
                xml.addIf(marker, "DeleteMarker", true)
                    .addIf(
                        marker,
                        "DeleteMarkerVersionId",
                        Entry.versionIdOf(deleted.version(), deleted.versionState()));
              });
        }
      } catch (S3Error | Refusal failure) {
        S3Error error = S3Error.of(failure);
        xml.group(
            "Error",
            () -> {
              name.run();
              xml.add("Code", error.code()).add("Message", error.getMessage());
            });
      }
    }
    call.send(xml);
  }

  private static Listed listed(XmlIn object) {
    object.withOnly("Key", "VersionId", "ETag", "LastModifiedTime", "Size");
    return new Listed(
        object.required("Key").withOnly().text(),
        object.textOf("VersionId").filter(it -> !it.isEmpty()),
        new Expected(
            object.textOf("ETag"),
            object.textOf("LastModifiedTime").map(DeleteOperations::seconds),
            object.textOf("Size").map(DeleteOperations::size)));
  }

  private static Supplier<ObjectStore.Deleted> startListed(Call call, Listed object) {
    try {
      return start(
          call,
          new ObjectStore.Name(call.bucket(), object.key(), object.version().map(Call::versionId)),
          object.expected());
    } catch (S3Error | Refusal failure) {
      return () -> {
        throw failure;
      };
    }
  }

  private static Supplier<ObjectStore.Deleted> start(
      Call call, ObjectStore.Name name, Expected expected) {
    ObjectStore objects = call.store().objects();
    if (expected.isEmpty()) {
      return objects.delete(name, Conditions.getDefaultInstance(), call.bypassesGovernance());
    }
    if (expected.compares()) {
      objects.requireMayCompare(name);
    }
    Optional<Entry> present = objects.find(name, Scope.Action.DELETE).map(Found::entry);
    if (present.isEmpty()) {
      return () -> new ObjectStore.Deleted(ByteString.EMPTY, VersionState.getDefaultInstance());
    }
    if (!expected.fits(present.get())) {
      throw S3Error.unmet("the object has another ETag, time or size");
    }
    // To the catalog, a key that ends in a marker has no current version.
    return objects.delete(
        name,
        ETagConditions.stillAs(present.filter(it -> !it.isMarker() || name.version().isPresent())),
        call.bypassesGovernance());
  }

  private static long seconds(String time) {
    return Texts.millis(time)
        .map(millis -> millis / 1000)
        .or(() -> HttpDates.seconds(time))
        .orElseThrow(() -> S3Error.badArgument("the time to match is no date"));
  }

  private static long size(String text) {
    if (!text.strip().matches("\\d{1,18}")) {
      throw S3Error.badArgument("the size to match must be a whole number");
    }
    return Long.parseLong(text.strip());
  }
}

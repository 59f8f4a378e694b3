package dev.hapax.s3.object;

import dev.hapax.http.HttpDates;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.s3.call.Call;
import dev.hapax.s3.store.Entry;
import dev.hapax.s3.store.Found;
import dev.hapax.s3.store.ObjectStore;
import dev.hapax.s3.wire.Fields;
import dev.hapax.s3.wire.S3Error;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Conditions on ETags and times. The catalog cannot read an ETag, so a write's are checked here,
 * and it then asks the catalog that the key still has the version that they held for.
 */
final class ETagConditions {
  private ETagConditions() {}

  /** Refuses if a precondition fails, and returns whether the client's copy is current. */
  static boolean isNotModified(Fields fields, String prefix, Entry entry) {
    long seconds = entry.modifiedMillis() / 1000;
    Optional<String> match = fields.get(prefix + "if-match");
    if (match.isPresent()
        ? !isAmong(match.get(), entry)
        : fields
            .get(prefix + "if-unmodified-since")
            .flatMap(HttpDates::seconds)
            .filter(it -> seconds > it)
            .isPresent()) {
      throw S3Error.unmet("the object has another ETag, or is newer");
    }
    return fields
        .get(prefix + "if-none-match")
        .map(it -> isAmong(it.replace("W/", ""), entry))
        .or(() ->
            fields
                .get(prefix + "if-modified-since")
                .flatMap(HttpDates::seconds)
                .map(it -> seconds <= it))
        .orElse(false);
  }

  /** Runs a write under the request's conditions. */
  static Entry write(Call call, Function<Conditions, Entry> write) {
    if (Stream.of("if-match", "if-none-match", "if-unmodified-since")
        .noneMatch(call.request()::has)) {
      return write.apply(Conditions.getDefaultInstance());
    }
    if (call.request().has("if-unmodified-since")
        || namesEtag(call.request().get("if-match"))
        || namesEtag(call.request().get("if-none-match"))) {
      call.store().objects().requireMayCompare(new ObjectStore.Name(call.bucket(), call.key()));
    }
    Conditions conditions = checkWrite(call);
    try {
      return write.apply(conditions);
    } catch (Refusal refusal) {
      refusal.rethrowUnless(Reason.PRECONDITION_FAILED);
      // The key has changed since the check, which may now say why.
      var _ = checkWrite(call);
      throw new S3Error(
          409, "ConditionalRequestConflict", "another write came in between; try again");
    }
  }

  static Conditions stillAs(Optional<Entry> seen) {
    Conditions.Builder conditions = Conditions.newBuilder();
    seen.ifPresentOrElse(
        it -> conditions.getMatchBuilder().addVersions(it.version()),
        () -> conditions.getNoneMatchBuilder().setAny(true));
    return conditions.build();
  }

  /** A star asks only whether the object exists. */
  static boolean namesEtag(Optional<String> condition) {
    return condition.filter(it -> !it.strip().equals("*")).isPresent();
  }

  static boolean isAmong(String etags, Entry entry) {
    return etags.strip().equals("*")
        || (!entry.isMarker() && Stream.of(etags.split(",", -1)).anyMatch(entry::hasEtag));
  }

  private static Conditions checkWrite(Call call) {
    Optional<Entry> current =
        call.store()
            .objects()
            .find(new ObjectStore.Name(call.bucket(), call.key()), Scope.Action.WRITE)
            .map(Found::entry)
            .filter(it -> !it.isMarker());
    if (current.isEmpty() && call.request().has("if-match")) {
      throw Lookups.noSuchKey(Map.of());
    }
    if (current.isPresent()
        && isNotModified(call.request(), "", current.get())
        && call.request().has("if-none-match")) {
      throw S3Error.unmet("If-None-Match: the object exists");
    }
    return stillAs(current);
  }
}

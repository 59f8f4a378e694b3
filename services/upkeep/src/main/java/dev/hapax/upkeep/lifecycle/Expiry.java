package dev.hapax.upkeep.lifecycle;

import dev.hapax.protocol.Limits;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.bucket.Lifecycle;
import dev.hapax.protocol.catalog.CatalogCommand.DeleteObject;
import dev.hapax.protocol.catalog.Listing;
import dev.hapax.protocol.catalog.Multipart;
import dev.hapax.protocol.object.Tag;
import dev.hapax.protocol.object.VersionId;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Decides what lifecycle rules delete at one moment. Versions must come in listing order. */
final class Expiry {
  private static final long DAY = Duration.ofDays(1).toMillis();

  private final long now;
  private final Function<Listing.Entry, List<Tag>> tagsOf;
  private Listing.Entry successor = Listing.Entry.getDefaultInstance();
  private int newerNoncurrent;

  Expiry(long now, Function<Listing.Entry, List<Tag>> tagsOf) {
    this.now = now;
    this.tagsOf = tagsOf;
  }

  /** Returns a delete, without its name, that applies only if the version has not changed. */
  Optional<DeleteObject.Builder> decide(Lifecycle lifecycle, Listing.Entry version) {
    // Last night's snapshot may need a pack that is years old.
    if (version.getKey().startsWith(Limits.BACKUP_PREFIX)) {
      return Optional.empty();
    }
    boolean follows = successor.getKey().equals(version.getKey());
    long noncurrentSince = successor.getModifiedMillis();
    int newer = follows ? newerNoncurrent : 0;
    boolean marker = version.getVersionState().getMarker();
    successor = version;
    newerNoncurrent = version.getLatest() || marker ? newer : newer + 1;
    Predicate<Lifecycle.Rule> isDue;
    DeleteObject.Builder delete =
        DeleteObject.newBuilder().setTags(version.getVersionState().getTags());
    VersionId id = VersionIds.of(version.getVersion(), version.getVersionState());
    if (!version.getLatest()) {
      isDue =
          rule ->
              follows
                  && hasPassed(rule.getNoncurrentDays(), noncurrentSince)
                  && newer >= rule.getNoncurrentKept();
      delete.setVersion(id).setPlace(DeleteObject.Place.NONCURRENT);
    } else if (marker) {
      isDue = rule -> rule.getLoneMarkers() || hasExpired(rule, version);
      delete.setVersion(id).setPlace(DeleteObject.Place.ALONE);
    } else {
      isDue = rule -> hasExpired(rule, version);
      delete.getConditionsBuilder().getMatchBuilder().addVersions(version.getVersion());
    }
    return Optional.of(delete)
        .filter(_ ->
            rulesFor(lifecycle, version.getKey()).anyMatch(isDue.and(rule -> fits(rule, version))));
  }

  /** Returns the prefix of all keys that the rules can delete, or nothing if they delete none. */
  static Optional<String> commonPrefix(Lifecycle lifecycle) {
    return lifecycle.getRulesList().stream()
        .filter(Lifecycle.Rule::getEnabled)
        .filter(it ->
            it.getDays() > 0
                || it.hasDateMillis()
                || it.getLoneMarkers()
                || it.getNoncurrentDays() > 0)
        .map(Lifecycle.Rule::getPrefix)
        .reduce(Expiry::commonStart);
  }

  boolean abandons(Lifecycle lifecycle, Multipart upload) {
    return rulesFor(lifecycle, upload.getKey())
        .anyMatch(rule -> hasPassed(rule.getUploadDays(), upload.getCreatedMillis()));
  }

  private static String commonStart(String one, String other) {
    int[] characters = one.codePoints().toArray();
    int differs = Arrays.mismatch(characters, other.codePoints().toArray());
    return differs < 0 ? one : new String(characters, 0, differs);
  }

  private static Stream<Lifecycle.Rule> rulesFor(Lifecycle lifecycle, String key) {
    return lifecycle.getRulesList().stream()
        .filter(rule -> rule.getEnabled() && key.startsWith(rule.getPrefix()));
  }

  private boolean hasExpired(Lifecycle.Rule rule, Listing.Entry version) {
    return hasPassed(rule.getDays(), version.getModifiedMillis())
        || (rule.hasDateMillis() && now >= rule.getDateMillis());
  }

  /** As in S3, the days end at the next midnight in UTC. */
  private boolean hasPassed(int days, long since) {
    return days > 0 && now >= (Math.ceilDiv(since, DAY) + days) * DAY;
  }

  private boolean fits(Lifecycle.Rule rule, Listing.Entry version) {
    if (version.getVersionState().getMarker()) {
      return rule.getTagsCount() == 0 && !rule.hasLargerThan() && !rule.hasSmallerThan();
    }
    return (!rule.hasLargerThan() || version.getSize() > rule.getLargerThan())
        && (!rule.hasSmallerThan() || version.getSize() < rule.getSmallerThan())
        && (rule.getTagsCount() == 0 || tagsOf.apply(version).containsAll(rule.getTagsList()));
  }
}

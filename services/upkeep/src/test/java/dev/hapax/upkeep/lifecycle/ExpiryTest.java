package dev.hapax.upkeep.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.protocol.bucket.Lifecycle;
import dev.hapax.protocol.catalog.Listing;
import dev.hapax.protocol.catalog.Multipart;
import dev.hapax.protocol.object.Tag;
import dev.hapax.protocol.object.VersionState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ExpiryTest {
  private static final long DAY = Duration.ofDays(1).toMillis();
  private static final long NOW = 100 * DAY;

  @Test
  void daysEndAtTheNextMidnight() {
    assertThat(
            decisions(rule().setDays(10), latest("due", 90 * DAY), latest("young", 90 * DAY + 1)))
        .containsExactly("due: current");
  }

  @Test
  void aVersionsDaysCountFromWhenItsSuccessorCame() {
    assertThat(
            decisions(
                rule().setNoncurrentDays(10),
                latest("a", 95 * DAY),
                older("a", 80 * DAY),
                older("a", DAY),
                latest("b", DAY)))
        .containsExactly("a: NONCURRENT of day 1");
  }

  @Test
  void theNewestNoncurrentVersionsOfEachKeyStayAndMarkersDoNotCountAsSuch() {
    assertThat(
            decisions(
                rule().setNoncurrentDays(1).setNoncurrentKept(2),
                latest("a", 9 * DAY),
                marker(older("a", 8 * DAY)),
                older("a", 7 * DAY),
                older("a", 6 * DAY),
                older("a", 5 * DAY),
                latest("b", 9 * DAY),
                older("b", 8 * DAY)))
        .containsExactly("a: NONCURRENT of day 5");
  }

  @Test
  void aMarkerGoesOnlyIfItIsAlone() {
    assertThat(decisions(rule().setLoneMarkers(true), marker(latest("a", NOW)), latest("b", DAY)))
        .containsExactly("a: ALONE of day 100");
  }

  @Test
  void everyPartOfAFilterMustFit() {
    Listing.Entry.Builder object = latest("logs/a", DAY).setSize(10);
    Tag other = Tag.newBuilder().setKey("k").setValue("other").build();

    assertThat(
            decisions(
                rule().setDays(1).setPrefix("logs/").setLargerThan(9).setSmallerThan(11), object))
        .hasSize(1);
    for (Lifecycle.Rule.Builder rule :
        List.of(
            rule().setEnabled(false),
            rule().setPrefix("x"),
            rule().setLargerThan(10),
            rule().setSmallerThan(10),
            rule().addTags(other))) {
      assertThat(decisions(rule.setDays(1), object)).as(rule.toString()).isEmpty();
    }
    assertThat(decisions(rule().setDateMillis(NOW + DAY), object)).isEmpty();
    assertThat(decisions(rule().setUploadDays(1), object)).isEmpty();
  }

  @Test
  void anUploadIsAbandonedOnlyByARuleForUploads() {
    var expiry = new Expiry(NOW, _ -> List.of());
    Multipart upload = Multipart.newBuilder().setKey("a").setCreatedMillis(97 * DAY).build();

    assertThat(
            Stream.of(rule().setUploadDays(3), rule().setUploadDays(4), rule().setDays(1))
                .map(it -> expiry.abandons(only(it), upload)))
        .containsExactly(true, false, false);
  }

  @Test
  void onlyKeysThatARuleCanDeleteAreListed() {
    Lifecycle.Builder rules =
        Lifecycle.newBuilder()
            .addRules(rule().setUploadDays(1))
            .addRules(rule().setDays(1).setEnabled(false));
    assertThat(Expiry.commonPrefix(rules.build())).isEmpty();

    rules
        .addRules(rule().setDays(1).setPrefix("logs/\uD800\uDC00"))
        .addRules(rule().setNoncurrentDays(1).setPrefix("logs/\uD800\uDC01"));
    assertThat(Expiry.commonPrefix(rules.build())).contains("logs/");
  }

  private static List<String> decisions(
      Lifecycle.Rule.Builder rule, Listing.Entry.Builder... versions) {
    var expiry = new Expiry(NOW, _ -> List.of(Tag.newBuilder().setKey("k").setValue("v").build()));
    List<String> decisions = new ArrayList<>();
    for (Listing.Entry.Builder version : versions) {
      expiry
          .decide(only(rule), version.build())
          .ifPresent(it ->
              decisions.add(
                  version.getKey()
                      + ": "
                      + (it.hasVersion()
                          ? it.getPlace() + " of day " + version.getModifiedMillis() / DAY
                          : "current")));
    }
    return decisions;
  }

  private static Lifecycle only(Lifecycle.Rule.Builder rule) {
    return Lifecycle.newBuilder().addRules(rule).build();
  }

  private static Lifecycle.Rule.Builder rule() {
    return Lifecycle.Rule.newBuilder().setEnabled(true);
  }

  private static Listing.Entry.Builder latest(String key, long modified) {
    return older(key, modified).setLatest(true);
  }

  private static Listing.Entry.Builder older(String key, long modified) {
    return Listing.Entry.newBuilder().setKey(key).setModifiedMillis(modified);
  }

  private static Listing.Entry.Builder marker(Listing.Entry.Builder version) {
    return version.setVersionState(VersionState.newBuilder().setMarker(true));
  }
}

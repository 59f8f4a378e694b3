package dev.hapax.standalone.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

@Tag("contract")
@ExtendWith(SharedServer.class)
class ListingIT {
  @Test
  void keysAreNeverTreatedAsPaths(Tenant tenant) {
    List<String> keys =
        List.of(
            "a", "a/", "a/b", "a//b", "/a", "a/../c", "..", "a b", "100%", "a?b#c;d", "nul\0\n");
    keys.forEach(key -> tenant.put(key, "body of " + key).expect(201));
    assertThat(tenant.keys("")).containsExactlyInAnyOrderElementsOf(keys);
    keys.forEach(key -> tenant.assertHolds(key, "body of " + key));
  }

  @Test
  void keysAreListedInTheOrderOfTheirBytes(Tenant tenant) {
    String privateUse = Character.toString(0xE000);
    String beyondUtf16Order = Character.toString(0x10000);
    List.of("obj1", "obj/", "obj+", beyondUtf16Order, privateUse)
        .forEach(key -> tenant.put(key, "").expect(201));
    assertThat(tenant.keys(""))
        .containsExactly("obj+", "obj/", "obj1", privateUse, beyondUtf16Order);
  }

  @Test
  void anEntryRepeatsTheAnswerToItsUpload(Tenant tenant) {
    JsonNode stored = tenant.put("key", "hello").expect(201).json();
    assertThat(tenant.list("").required("objects")).containsExactly(stored);
  }

  @Test
  void pagesOfAnySizeGiveEachEntryOnce(Tenant tenant) {
    List<String> keys =
        List.of("a", "d/1", "d/2", "d/e/1", "d/e/2", "d/f", "d0", "x/1", "x/2", "é+ z");
    keys.forEach(key -> tenant.put(key, "").expect(201));
    for (int limit : List.of(1, 2, 3, 10, 5000)) {
      assertThat(allPages(tenant, "", limit)).isEqualTo(keys);
      assertThat(allPages(tenant, "delimiter=/", limit))
          .containsExactly("a", "d/", "d0", "x/", "é+ z");
      assertThat(allPages(tenant, "prefix=d/&delimiter=/", limit))
          .containsExactly("d/1", "d/2", "d/e/", "d/f");
      assertThat(allPages(tenant, "prefix=d&delimiter=/e", limit))
          .containsExactly("d/1", "d/2", "d/e", "d/f", "d0");
      assertThat(allPages(tenant, "prefix=none", limit)).isEmpty();
    }
    assertThat(tenant.keys("prefix=x/&after=b")).containsExactly("x/1", "x/2");
    assertThat(tenant.keys("prefix=d/&after=e")).isEmpty();
  }

  private static List<String> allPages(Tenant tenant, String query, int limit) {
    List<String> all = new ArrayList<>();
    String after = "";
    do {
      JsonNode page =
          tenant.list(query + "&limit=" + limit + "&after=" + URLEncoder.encode(after, UTF_8));
      List<String> entries =
          Stream.concat(
                  page.required("objects").valueStream().map(it -> it.required("key")),
                  page.required("prefixes").valueStream())
              .map(JsonNode::stringValue)
              .sorted()
              .toList();
      assertThat(entries).hasSizeLessThanOrEqualTo(limit);
      all.addAll(entries);
      assertThat(all).doesNotHaveDuplicates();
      after = page.hasNonNull("next") ? page.required("next").stringValue() : "";
    } while (!after.isEmpty());
    return all;
  }
}

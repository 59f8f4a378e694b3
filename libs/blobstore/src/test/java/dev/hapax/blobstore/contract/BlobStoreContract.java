package dev.hapax.blobstore.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every back end must do. Its test extends this. */
public abstract class BlobStoreContract {
  public static final ByteString CONTENT = ByteString.copyFromUtf8("0123456789");

  /** Opens the current test's store, which starts empty. A second call stands for a restart. */
  protected abstract BlobStore open() throws IOException;

  @Test
  void partsBecomeOneBlobThatSurvivesARestart() throws IOException {
    ByteString large = Bytes.random(3 << 20);
    open().put("a/b/c", List.of(CONTENT, ByteString.EMPTY, large));
    assertThat(open().read("a/b/c")).isEqualTo(CONTENT.concat(large));
  }

  @Test
  void aListingGoesOnInOrderFromAnyBlobEvenADeletedOne() throws IOException {
    BlobStore store = open();
    List<String> names = List.of("a/a-c", "a/b/0", "a/b/c/d", "a/b0", "a/c/a", "a/d", "a/e/e");
    Stream.concat(names.reversed().stream(), Stream.of("a-b/x", "b", "a/b/gone/x"))
        .forEach(name -> store.put(name, List.of(CONTENT)));
    store.delete("a/b/gone/x");
    for (int limit = 1; limit <= 8; limit++) {
      for (String after :
          Stream.concat(names.stream(), Stream.of("", "a/b/gone/x", "a/bz", "b")).toList()) {
        assertThat(store.list("a", after, limit))
            .as("%d after %s", limit, after)
            .isEqualTo(
                names.stream()
                    .filter(it -> it.compareTo(after) > 0)
                    .limit(limit)
                    .map(it -> new BlobStore.Listed(it, 10))
                    .toList());
      }
    }
    assertThat(store.list("nothing/here", "", 10)).isEmpty();
  }

  @Test
  void aDeleteLastsAndMayBeRepeated() throws IOException {
    BlobStore store = open();
    store.put("a/b/c", List.of(CONTENT));
    store.delete("a/b/c");
    store.delete("a/b/c");
    assertThat(open().isEmpty()).isTrue();
    store.put("a/b/d", List.of(CONTENT));
    assertThat(store.read("a/b/d")).isEqualTo(CONTENT);
  }

  @Test
  void aReplacementNeedsWhatIsThere() throws IOException {
    BlobStore store = open();
    assertRefused(Reason.CONFLICT, () -> store.replace("a", Optional.of(CONTENT), Bytes.of(1)));
    store.replace("a", Optional.empty(), CONTENT);
    assertRefused(Reason.CONFLICT, () -> store.replace("a", Optional.empty(), Bytes.of(2)));
    assertRefused(Reason.CONFLICT, () -> store.replace("a", Optional.of(Bytes.of(1)), Bytes.of(3)));
    store.replace("a", Optional.of(CONTENT), Bytes.of(4));

    assertThat(open().read("a")).isEqualTo(Bytes.of(4));
  }

  @Test
  void ofSeveralReplacementsAtOnceOneCounts() throws IOException {
    BlobStore store = open();
    for (int round = 0; round < 5; round++) {
      Optional<ByteString> old = round == 0 ? Optional.empty() : Optional.of(store.read("a"));
      List<ByteString> winners =
          Stream.generate(Bytes::randomId)
              .limit(8)
              .gather(Gatherers.mapConcurrent(8, content -> tryReplace(store, old, content)))
              .flatMap(Optional::stream)
              .toList();

      assertThat(winners).containsExactly(store.read("a"));
    }
  }

  @Test
  void aRangeIsReturnedWholeOrRefused() throws IOException {
    BlobStore store = open();
    store.put("a", List.of(CONTENT));
    assertThat(store.read("a", 3, 7)).isEqualTo(CONTENT.substring(3));
    assertRefused(Reason.DAMAGED, () -> store.read("a", 3, 8));
    assertRefused(Reason.DAMAGED, () -> store.read("a", 11, 1));
  }

  @Test
  void aMissingBlobIsNotFound() throws IOException {
    BlobStore store = open();
    assertThat(store.exists("a/b")).isFalse();
    assertRefused(Reason.NOT_FOUND, () -> store.read("a/b"));
    assertRefused(Reason.NOT_FOUND, () -> store.read("a/b", 0, 1));
  }

  @Test
  void anEmptyBlobCounts() throws IOException {
    BlobStore store = open();
    assertThat(store.isEmpty()).isTrue();
    store.put("a/b", List.of());
    assertThat(store.isEmpty()).isFalse();
    assertThat(store.exists("a/b")).isTrue();
    assertThat(store.read("a/b")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "/a", "a/", "a//b", "../a", "a/./b", "A", "a b", ".drafts/a", "a\n"})
  void aMalformedNameIsRefused(String name) throws IOException {
    BlobStore store = open();
    assertRefused(Reason.INVALID, () -> store.read(name));
    assertRefused(Reason.INVALID, () -> store.exists(name));
    assertRefused(Reason.INVALID, () -> store.put(name, List.of(CONTENT)));
  }

  @Test
  void writersShareANewFolder() throws IOException {
    BlobStore store = open();
    IntStream.range(0, 16).parallel().forEach(i -> store.put("a/b/" + i, List.of(Bytes.of(i))));
    for (int i = 0; i < 16; i++) {
      assertThat(store.read("a/b/" + i)).isEqualTo(Bytes.of(i));
    }
  }

  private static Optional<ByteString> tryReplace(
      BlobStore store, Optional<ByteString> old, ByteString content) {
    try {
      store.replace("a", old, content);
      return Optional.of(content);
    } catch (Refusal refusal) {
      assertThat(refusal.reason()).isEqualTo(Reason.CONFLICT);
      return Optional.empty();
    }
  }

  public static void assertRefused(Reason reason, ThrowingCallable action) {
    assertThatThrownBy(action)
        .isInstanceOfSatisfying(Refusal.class, it -> assertThat(it.reason()).isEqualTo(reason));
  }
}

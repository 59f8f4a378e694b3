package dev.hapax.cli.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.cli.files.FileStamp;
import dev.hapax.cli.files.FileStamp.Kind;
import dev.hapax.cli.output.Failure;
import java.time.Instant;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class SyncPlanTest {
  private final LocalTree local = LocalTree.empty();

  @Test
  void aSpecialFileIsNeitherCopiedNorDeleted() {
    addLocal(Kind.SPECIAL, "run/socket");
    addLocal(Kind.FOLDER, "run/");
    SyncPlan up = SyncPlan.upload(local, objects("run/socket", "other"));
    assertThat(up.candidates()).containsExactly("run/");
    assertThat(up.surplus()).containsExactly("other");
    SyncPlan down = SyncPlan.download(objects("other"), local, true);
    assertThat(down.surplus()).isEmpty();
    assertThat(down.skipped()).containsExactly("run/socket");
  }

  @Test
  void nothingIsSurplusIfTheSourceWasNotWhollyRead() {
    local.unreadable().add(Failure.failed("permission denied"));
    assertThat(SyncPlan.upload(local, objects("a")).surplus()).isEmpty();
  }

  @Test
  void refusesAKeyThatIsAlsoAFolder() {
    SyncPlan plan = SyncPlan.download(objects("a", "a.txt", "a/b", "c", "c/"), local, false);
    assertThat(plan.faults()).containsOnlyKeys("a", "c");
    assertThat(plan.candidates()).containsExactly("a.txt", "a/b", "c/");
  }

  @Test
  void aFolderWithoutAnObjectOfItsOwnIsKeptForItsFiles() {
    addLocal(Kind.FOLDER, "a/", "a/b/", "a/empty/", "file/");
    addLocal(Kind.LINK, "folder");
    SyncPlan plan = SyncPlan.download(objects("a/b/c", "file", "folder/x"), local, true);
    assertThat(plan.surplus()).containsExactly("a/empty/", "file/", "folder");
    assertThat(plan.obstructed()).containsOnly("file", "folder/");
  }

  private void addLocal(Kind kind, String... names) {
    for (String name : names) {
      local.entries().put(name, new FileStamp(kind, 0700, 0, Instant.EPOCH, Instant.EPOCH, 1));
    }
  }

  private static SortedMap<String, ListedObject> objects(String... names) {
    SortedMap<String, ListedObject> objects = new TreeMap<>();
    Stream.of(names).forEach(name -> objects.put(name, new ListedObject(0, "etag", Instant.EPOCH)));
    return objects;
  }
}

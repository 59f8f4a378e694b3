package dev.hapax.cli.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.cli.files.FileStamp;
import dev.hapax.cli.objects.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class SyncCacheTest {
  private final List<String> notices = new ArrayList<>();

  @TempDir Path profile;

  @Test
  void anEntryHoldsOnlyForTheSameFileObjectAndDirection() {
    SyncCache first = open(true);
    first.add("a", "etag", stamp(1, 1));
    first.save();
    assertThat(open(true).confirm("a", "etag", stamp(1, 1))).isTrue();
    assertThat(open(true).confirm("a", "etag", stamp(2, 1))).isFalse();
    assertThat(open(true).confirm("a", "etag", stamp(1, 2))).isFalse();
    assertThat(open(true).confirm("a", "other", stamp(1, 1))).isFalse();
    assertThat(open(false).confirm("a", "etag", stamp(1, 1))).isFalse();
  }

  @Test
  void keepsOnlyWhatTheLastRunConfirmed() {
    SyncCache first = open(true);
    first.add("kept", "etag", stamp(1, 1));
    first.add("gone", "etag", stamp(1, 2));
    first.save();
    SyncCache second = open(true);
    assertThat(second.confirm("kept", "etag", stamp(1, 1))).isTrue();
    second.save();
    assertThat(open(true).confirm("kept", "etag", stamp(1, 1))).isTrue();
    assertThat(open(true).confirm("gone", "etag", stamp(1, 2))).isFalse();
  }

  @Test
  void aProfileThatCannotBeWrittenFailsNoSync() throws IOException {
    Files.createFile(profile.resolve("sync"));
    open(true).save();
    assertThat(notices).singleElement().asString().contains("will be slower");
  }

  private SyncCache open(boolean upload) {
    var sides = new SyncSides(Path.of("folder"), new Location("b", "p/"), upload);
    return new SyncCache(profile, sides, notices::add);
  }

  private static FileStamp stamp(long changed, long inode) {
    return new FileStamp(
        FileStamp.Kind.FILE, 0644, 1, Instant.EPOCH, Instant.ofEpochSecond(0, changed), inode);
  }
}

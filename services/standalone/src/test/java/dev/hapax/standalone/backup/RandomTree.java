package dev.hapax.standalone.backup;

import static dev.hapax.standalone.fixture.Content.KIB;
import static dev.hapax.standalone.fixture.Content.random;

import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.Folders;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** A folder that is edited at random. */
record RandomTree(Path root, Random random) {
  void edit() throws IOException {
    for (int edits = 1 + random.nextInt(12); edits > 0; edits--) {
      List<Path> all;
      try (Stream<Path> paths = Files.walk(Files.createDirectories(root))) {
        all = paths.sorted().toList();
      }
      Path fresh =
          pick(all.stream().filter(it -> Files.isDirectory(it, LinkOption.NOFOLLOW_LINKS)).toList())
              .resolve("name-" + random.nextInt(1000));
      List<Path> files =
          all.stream().filter(it -> Files.isRegularFile(it, LinkOption.NOFOLLOW_LINKS)).toList();
      if (!all.contains(fresh)) {
        edit(fresh, files.isEmpty() ? null : pick(files), pick(all));
      }
    }
  }

  private void edit(Path fresh, Path file, Path any) throws IOException {
    switch (file == null ? 0 : random.nextInt(13)) {
      case 0, 1, 2, 3 -> Files.write(fresh, bytes());
      case 4 -> Files.createDirectory(fresh);
      case 5 -> Files.createSymbolicLink(fresh, file.getFileName());
      case 6 -> Files.createLink(fresh, file);
      case 7 -> Files.setAttribute(file, "unix:mode", 0600 | random.nextInt(0100));
      case 8 -> overwrite(file);
      case 9 -> Files.write(file, bytes());
      case 10 -> {
        if (!fresh.startsWith(any)) {
          Files.move(any, fresh);
        }
      }
      default -> {
        if (!any.equals(root)) {
          Folders.delete(any);
        }
      }
    }
  }

  /** It keeps the time, as some tools do. */
  private void overwrite(Path file) throws IOException {
    FileTime modified = Files.getLastModifiedTime(file);
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      channel.write(
          ByteBuffer.wrap(Content.random(random.nextLong(), 100)),
          random.nextLong(channel.size() + 1));
    }
    Files.setLastModifiedTime(file, modified);
  }

  /** From a few seeds, so that content comes back after it has been forgotten. */
  private byte[] bytes() {
    int[] sizes = {0, 100, 3000, 90 * KIB, 200 * KIB, 1500 * KIB};
    return Content.random(random.nextInt(8), sizes[random.nextInt(sizes.length)]);
  }

  private Path pick(List<Path> paths) {
    return paths.get(random.nextInt(paths.size()));
  }
}

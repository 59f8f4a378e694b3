package dev.hapax.standalone.mount;

import dev.hapax.protocol.Bytes;
import dev.hapax.standalone.fixture.Content;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** The same operations on any folder. Each says what it saw, or how it failed. */
final class RandomOperations implements AutoCloseable {
  private static final List<String> NAMES =
      List.of("a", "b", "c", "d", "folder", "folder/a", "folder/b");

  private final Random random = new Random(1);
  private final Path root;

  /** They stay open while their names are replaced and removed. */
  private final List<FileChannel> open = new ArrayList<>();

  RandomOperations(Path root) {
    this.root = root;
  }

  String next() {
    Path one = root.resolve(NAMES.get(random.nextInt(NAMES.size())));
    Path other = root.resolve(NAMES.get(random.nextInt(4)));
    int at = random.nextInt(1 << random.nextInt(21));
    byte[] bytes = Content.random(random.nextInt(), random.nextInt(1 << random.nextInt(19)));
    int choice = random.nextInt(1000);
    try {
      return one.endsWith("folder")
          ? String.valueOf(Files.createDirectories(one).getFileName())
          : run(random.nextInt(14), one, other, at, bytes, choice);
    } catch (IOException e) {
      return e.getClass().getSimpleName();
    }
  }

  private String run(int kind, Path one, Path other, int at, byte[] bytes, int choice)
      throws IOException {
    if (kind > 6 && open.isEmpty()) {
      return "none is open";
    }
    FileChannel file = kind > 6 ? open.get(choice % open.size()) : null;
    switch (kind) {
      case 0, 1 -> {
        open.add(
            FileChannel.open(
                one, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE));
        if (open.size() > 4) {
          open.removeFirst().close();
        }
      }
      case 2 ->
          Files.write(
              one,
              bytes,
              StandardOpenOption.CREATE,
              choice % 2 == 0 ? StandardOpenOption.APPEND : StandardOpenOption.TRUNCATE_EXISTING);
      case 3 -> Files.move(one, other, StandardCopyOption.ATOMIC_MOVE);
      case 4 -> Files.delete(one);
      case 5 -> Files.setAttribute(one, "unix:mode", 0600 | (choice & 077));
      case 6 -> {
        return Bytes.hex(Bytes.sha256(Bytes.wrap(Files.readAllBytes(one))));
      }
      case 7, 8, 9 -> file.write(ByteBuffer.wrap(bytes), at);
      case 10 -> file.truncate(at);
      case 11 -> file.force(choice % 2 == 0);
      default -> {
        return file.read(ByteBuffer.wrap(bytes), at)
            + " of "
            + file.size()
            + ": "
            + Arrays.hashCode(bytes);
      }
    }
    return "done";
  }

  @Override
  public void close() throws IOException {
    for (FileChannel file : open) {
      file.close();
    }
  }
}

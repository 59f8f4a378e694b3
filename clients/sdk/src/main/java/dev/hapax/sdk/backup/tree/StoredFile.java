package dev.hapax.sdk.backup.tree;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.posix.FileStatus;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.backup.Entry;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.SnapshotFile;
import dev.hapax.sdk.backup.store.PackReader;
import dev.hapax.sdk.backup.store.Times;
import dev.hapax.sdk.transport.Failures;
import java.io.InputStream;
import java.lang.reflect.Type;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** An entry of a snapshot, with the readers for its children and content. */
public record StoredFile(Trees trees, PackReader content, TreePath location, Entry entry)
    implements SnapshotFile {
  private static final int MAX_NAMED_FOLDERS = 10;

  @Override
  public String path() {
    return location.toString();
  }

  @Override
  public byte[] rawPath() {
    return location.bytes().toByteArray();
  }

  @Override
  public byte[] rawName() {
    return entry.getName().toByteArray();
  }

  @Override
  public int mode() {
    return entry.getMode();
  }

  @Override
  public Type type() {
    return switch (FileStatus.typeOf(mode())) {
      case FileStatus.S_IFREG -> Type.FILE;
      case FileStatus.S_IFDIR -> Type.FOLDER;
      case FileStatus.S_IFLNK -> Type.LINK;
      default -> Type.SPECIAL;
    };
  }

  @Override
  public int uid() {
    return entry.getUid();
  }

  @Override
  public int gid() {
    return entry.getGid();
  }

  @Override
  public long size() {
    return entry.getSize();
  }

  @Override
  public Instant modified() {
    return Times.instantOf(entry.getModified());
  }

  @Override
  public long device() {
    return entry.getSpecial();
  }

  @Override
  public byte[] linkTarget() {
    return type() == Type.LINK ? entry.getData().toByteArray() : new byte[0];
  }

  @Override
  public List<byte[]> attributeNames() {
    return entry.getAttributesList().stream().map(it -> it.getName().toByteArray()).toList();
  }

  @Override
  public Optional<byte[]> attribute(byte[] name) {
    return entry.getAttributesList().stream()
        .filter(it -> it.getName().equals(Bytes.wrap(name)))
        .findFirst()
        .map(it -> it.getValue().toByteArray());
  }

  @Override
  public Stream<SnapshotFile> children() {
    Trees.Cursor<Entry> entries = trees.entriesOf(entry);
    return Stream.generate(() -> Failures.get(() -> Optional.ofNullable(entries.next())))
        .takeWhile(Optional::isPresent)
        .map(it -> childOf(it.orElseThrow()));
  }

  @Override
  public Optional<SnapshotFile> child(byte[] name) {
    return Failures.get(() -> trees.find(entry, Bytes.wrap(name)).map(this::childOf));
  }

  @Override
  public SnapshotFile resolve(String path) {
    SnapshotFile file = this;
    for (String name : Patterns.namesOf(path)) {
      SnapshotFile folder = file;
      file =
          folder
              .child(name.getBytes(UTF_8))
              .or(() ->
                  name.contains("\\x")
                      ? folder
                          .children()
                          .filter(it -> TreePath.textOf(Bytes.wrap(it.rawName())).equals(name))
                          .findFirst()
                      : Optional.empty())
              .orElseThrow(
                  () -> Failures.of(new Refusal(Reason.NOT_FOUND, "the snapshot has no " + path)));
    }
    return file;
  }

  @Override
  public InputStream open(long position) {
    return Failures.get(() -> {
      Refusal.require(
          type() == Type.FILE,
          path() + " is not a regular file; hapax backup restore brings it back");
      Refusal.require(position >= 0, "a position is not negative");
      return new FileStream(trees, content, entry, position);
    });
  }

  @Override
  public void forEachBelow(List<String> patterns, Consumer<SnapshotFile> each) {
    Failures.run(() -> {
      List<String> damage = new ArrayList<>();
      walk(
          Patterns.of(patterns),
          (file, own) -> {
            if (patterns.isEmpty() || own.matches(file.type() == Type.FOLDER, false)) {
              each.accept(file);
            }
            return patterns.isEmpty() || own.mayMatchBelow();
          },
          (folder, cause) -> {
            if (damage.size() < MAX_NAMED_FOLDERS) {
              damage.add(folder.path());
            }
          });
      if (!damage.isEmpty()) {
        throw Refusal.damaged("some folders are damaged, such as " + String.join(", ", damage));
      }
    });
  }

  /** Walks depth first, without recursion. The visitor returns whether to enter a folder. */
  public void walk(
      Patterns patterns,
      BiPredicate<StoredFile, Patterns> visitor,
      BiConsumer<StoredFile, Refusal> damaged) {
    record Level(StoredFile folder, Patterns patterns, Trees.Cursor<Entry> rest) {}
    Deque<Level> levels = new ArrayDeque<>();
    levels.push(new Level(this, patterns, trees.entriesOf(entry)));
    while (!levels.isEmpty()) {
      Level level = levels.getFirst();
      Entry next = level.rest().nextPastDamage(damage -> damaged.accept(level.folder(), damage));
      if (next == null) {
        levels.pop();
        continue;
      }
      StoredFile file = level.folder().childOf(next);
      Patterns own = level.patterns().after(next.getName());
      if (visitor.test(file, own) && file.type() == Type.FOLDER) {
        levels.push(new Level(file, own, trees.entriesOf(next)));
      }
    }
  }

  StoredFile childOf(Entry child) {
    return new StoredFile(trees, content, location.resolve(child.getName()), child);
  }
}

package dev.hapax.standalone.files;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.session.ClusterCharter;
import dev.hapax.attestation.session.OwnerKeys;
import dev.hapax.blobstore.DurableFiles;
import dev.hapax.bridge.KeymgrClient;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.keymgr.OwnerReply;
import dev.hapax.protocol.keymgr.OwnerRequest;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The owner's key and the shares of a simulated cluster. They lie apart from its data, so that
 * neither a copy nor the loss of the data folder takes them along.
 *
 * @param parent the folder that has a subfolder for each cluster
 * @param isChosen whether the operator has named that place
 */
public record RecoveryFiles(Path parent, Path data, boolean isChosen) {
  private static final int THRESHOLD = 2;
  private static final int SHARES = 3;
  private static final String IN_DATA = "recovery";

  /** Uses the usual place, or one beside the data if the data would outlast the usual place. */
  public static RecoveryFiles byDefault(Path usual, Path data) throws IOException {
    var files = new RecoveryFiles(usual, data, /* isChosen= */ false);
    return files.isPersistent()
        ? files
        : new RecoveryFiles(
            Path.of(data.toAbsolutePath().normalize() + "-recovery"), data, /* isChosen= */ false);
  }

  /** The files come first: a cluster whose shares were never written could not be recovered. */
  public void initialise(KeymgrClient keymgr) throws IOException {
    requireOutsideData();
    Refusal.require(
        isPersistent(),
        "the recovery shares would go to %s, which may not outlast this container or boot; choose a place with --recovery-dir"
            .formatted(parent));
    OwnerKeys keys = OwnerKeys.generate(THRESHOLD, SHARES);
    Path folder = folderOf(keys.owner().getPublicKey());
    try {
      DurableFiles.createFolder(folder);
      for (Map.Entry<String, String> file : keys.files().entrySet()) {
        DurableFiles.write(folder.resolve(file.getKey()), ByteString.copyFromUtf8(file.getValue()));
      }
    } catch (IOException e) {
      throw Refusal.invalid(
          "cannot write the recovery shares to %s (%s); choose another place with --recovery-dir"
              .formatted(folder, e));
    }
    keymgr.askAsOwner(OwnerRequest.newBuilder().setInit(keys.publicPart()).build());
  }

  /** Moves out any recovery files that the data folder holds, where version 0.1.0 wrote them. */
  public void moveOutOfData(KeymgrClient keymgr, Consumer<String> listener) throws IOException {
    for (Path old : entriesOf(data)) {
      String name = data.relativize(old).toString();
      // A link may lead to where the operator has put them.
      if ((name.equals(IN_DATA) || name.startsWith(IN_DATA + ".unused-"))
          && Files.isDirectory(old)
          && isInData(old)
          && !entriesOf(old).isEmpty()) {
        requireOutsideData();
        if (!isPersistent()) {
          listener.accept(
              "The shares in %s were not moved, since %s may not outlast this container or boot. Move them away, or pass --recovery-dir."
                  .formatted(old, parent));
          continue;
        }
        Optional<Path> own = name.equals(IN_DATA) ? folderOf(keymgr) : Optional.empty();
        Path target = own.orElseGet(() -> parent.resolve("unused-" + Bytes.hex(Bytes.random(8))));
        move(old, target);
        listener.accept("Moved " + old + " to " + target + ".");
      }
    }
  }

  /** Returns a reminder to take the files off this machine, or empty if they are not here. */
  public Optional<String> reminder(KeymgrClient keymgr) {
    return folderOf(keymgr)
        .filter(Files::exists)
        .map(it ->
            "Back up " + it + " and move it off this machine: its shares recover the root key.");
  }

  void requireOutsideData() throws IOException {
    Refusal.require(
        parent.isAbsolute(),
        "this user has no home for the recovery shares; choose a place with --recovery-dir");
    Refusal.require(
        !isInData(parent),
        "the recovery shares cannot go to %s, which is inside the data folder; choose another place with --recovery-dir"
            .formatted(parent));
  }

  /** A container's home goes with the container, while its data lies on a volume. */
  boolean isPersistent() throws IOException {
    if (isChosen) {
      return true;
    }
    FileStore store = storeOf(parent);
    return !Set.of("overlay", "tmpfs").contains(store.type()) || store.equals(storeOf(data));
  }

  private static FileStore storeOf(Path path) throws IOException {
    Path existing = path.toAbsolutePath();
    while (!Files.exists(existing)) {
      existing = requireNonNull(existing.getParent());
    }
    return Files.getFileStore(existing);
  }

  private boolean isInData(Path path) throws IOException {
    return resolved(path.toAbsolutePath()).startsWith(resolved(data.toAbsolutePath()));
  }

  private Optional<Path> folderOf(KeymgrClient keymgr) {
    return Optional.of(
            keymgr.askAsOwner(
                OwnerRequest.newBuilder().setStatus(None.getDefaultInstance()).build()))
        .filter(OwnerReply::hasRecovery)
        .map(it -> ClusterCharter.parse(it.getRecovery().getCharter()))
        .map(it -> folderOf(it.fields().getOwnerKey()));
  }

  /** The cluster's id would do as well, but the files are written before there is one. */
  private Path folderOf(ByteString ownerKey) {
    return parent.resolve(Bytes.hex(Bytes.sha256(ownerKey).substring(0, 8)));
  }

  /** Resolves symbolic links in the part of the path that exists. */
  private static Path resolved(Path path) throws IOException {
    Path above = path.getParent();
    return above == null || Files.exists(path)
        ? path.toRealPath()
        : resolved(above).resolve(path.getName(path.getNameCount() - 1)).normalize();
  }

  /** Nothing is deleted until all is durable, and a move that was cut short can be repeated. */
  private static void move(Path from, Path to) {
    try {
      copy(from, to);
      delete(from);
    } catch (IOException e) {
      throw Refusal.invalid(
          "cannot move the recovery shares from %s to %s (%s). None is lost; move that folder away yourself, or choose another place with --recovery-dir"
              .formatted(from, to, e));
    }
  }

  private static void copy(Path from, Path to) throws IOException {
    if (Files.isDirectory(from)) {
      DurableFiles.createFolder(to);
      for (Path entry : entriesOf(from)) {
        copy(entry, to.resolve(from.relativize(entry)));
      }
    } else if (Files.exists(to) && Files.mismatch(from, to) >= 0) {
      throw new IOException(to + " exists, and differs");
    } else {
      DurableFiles.write(to, Bytes.wrap(Files.readAllBytes(from)));
    }
  }

  /** Deletes a tree without following links. */
  private static void delete(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.toList().reversed()) {
        Files.delete(path);
      }
    }
    DurableFiles.sync(folder.resolveSibling("."));
  }

  private static List<Path> entriesOf(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.sorted().toList();
    }
  }
}

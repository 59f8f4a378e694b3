package dev.hapax.keymgr;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.DurableFiles;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.CreatedRoot;
import dev.hapax.protocol.calls.SealedRoot;
import dev.hapax.protocol.keys.Recovery;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The root key at rest: sealed in a file of this machine, and recoverable in the blob store. The
 * file is only a cache, but the blob store's record says whether a cluster exists.
 */
final class RootKeyFile {
  private final BlobStore blobs;
  private final Path file;

  RootKeyFile(BlobStore blobs, Path folder) throws IOException {
    DurableFiles.createFolder(folder);
    this.blobs = blobs;
    file = folder.resolve("root.sealed");
  }

  boolean clusterExists() {
    return blobs.exists(BlobNames.CLUSTER);
  }

  /** Returns whether a root key has been made or rotated since this record. */
  boolean isPast(Optional<Recovery> known) {
    return known.isEmpty()
        ? clusterExists()
        : Format.RECOVERY.decode(blobs.read(BlobNames.CLUSTER), Recovery.parser()).getRevision()
            > known.get().getRevision();
  }

  /** Returns nothing only for an empty store. It refuses a store with data but no record. */
  Optional<Recovery> recovery() {
    if (clusterExists()) {
      return Optional.of(Format.RECOVERY.decode(blobs.read(BlobNames.CLUSTER), Recovery.parser()));
    }
    Refusal.require(
        !Files.exists(file),
        "there is a root key in "
            + file
            + " but the blob store has no "
            + BlobNames.CLUSTER
            + ": is the right blob store in place?");
    Refusal.require(
        blobs.isEmpty(),
        "the blob store holds data but no "
            + BlobNames.CLUSTER
            + ": restore that blob from a backup");
    return Optional.empty();
  }

  /** Stores a new or rotated root. If two replicas start from the same record, one is refused. */
  void write(CreatedRoot root, Optional<Recovery> before) throws IOException {
    Optional<ByteString> stored = before.map(_ -> blobs.read(BlobNames.CLUSTER));
    if (!stored.map(it -> Format.RECOVERY.decode(it, Recovery.parser())).equals(before)) {
      throw BlobStore.changedMeanwhile(BlobNames.CLUSTER);
    }
    Path pending = pendingFor(root.getRecovery());
    DurableFiles.write(pending, root.getSealed().getBox());
    blobs.replace(
        BlobNames.CLUSTER, stored, Bytes.wrap(Format.RECOVERY.encode(root.getRecovery())));
    adopt(pending);
  }

  SealedRoot read(Recovery cluster) throws IOException {
    Path pending = pendingFor(cluster);
    if (Files.exists(pending)) {
      adopt(pending);
    }
    Refusal.require(Files.exists(file), "it is missing");
    return SealedRoot.newBuilder().setBox(Bytes.wrap(Files.readAllBytes(file))).build();
  }

  /** Keeps the previous file, which may be another build's, or another cluster's by mistake. */
  void replace(SealedRoot sealed) throws IOException {
    if (Files.exists(file)) {
      DurableFiles.write(
          file.resolveSibling("root.sealed.old"), Bytes.wrap(Files.readAllBytes(file)));
    }
    DurableFiles.write(file, sealed.getBox());
  }

  private void adopt(Path pending) throws IOException {
    DurableFiles.rename(pending, file);
    dropOthers();
  }

  /** No earlier root key of this cluster may stay behind, or retiring it would gain nothing. */
  void dropOthers() throws IOException {
    try (DirectoryStream<Path> others =
        Files.newDirectoryStream(requireNonNull(file.getParent()))) {
      for (Path other : others) {
        if (String.valueOf(other.getFileName()).startsWith("root.sealed.")) {
          Files.delete(other);
        }
      }
    }
  }

  /**
   * Returns the file that holds a new key until the blob store has its record, so that a crash
   * between the two is repairable. The name keeps an unfinished attempt's key apart from later
   * ones.
   */
  private Path pendingFor(Recovery cluster) {
    return file.resolveSibling(
        "root.sealed.new-" + Bytes.hex(Bytes.sha256(cluster.getRootBox()).substring(0, 8)));
  }

  @Override
  public String toString() {
    return file.toString();
  }
}

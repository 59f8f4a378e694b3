package dev.hapax.standalone;

import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.DurableFiles;
import dev.hapax.messaging.Topics;
import dev.hapax.protocol.Refusal;
import dev.hapax.standalone.kafka.KafkaNode;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;

/** The folder of one server, locked for as long as its process lives. */
final class DataFolder {
  private final Path root;

  // This keeps the lock's channel reachable. Garbage collection would release the lock.
  @SuppressWarnings("unused")
  private final FileLock lock;

  private DataFolder(Path root, FileLock lock) {
    this.root = root;
    this.lock = lock;
  }

  static DataFolder lock(Path folder) throws IOException {
    Path root = folder.toAbsolutePath().normalize();
    Refusal.require(!Files.isRegularFile(root), root + " is a file; --data needs a folder");
    // Kafka reads a comma as the end of a path.
    Refusal.require(
        !root.toString().contains(","), "the path of the data folder cannot have a comma: " + root);
    DurableFiles.createFolder(root);
    FileChannel file =
        FileChannel.open(root.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    FileLock lock = file.tryLock();
    if (lock == null) {
      file.close();
      throw Refusal.invalid(
          "another server is already using " + root + "; stop it, or choose another --data");
    }
    var locked = new DataFolder(root, lock);
    for (Path part :
        List.of(locked.blobs(), locked.kafka(), locked.state(), locked.keys(), locked.logs())) {
      DurableFiles.createFolder(part);
    }
    return locked;
  }

  Path blobs() {
    return root.resolve("blobs");
  }

  Path kafka() {
    return root.resolve("kafka");
  }

  Path state() {
    return root.resolve("state");
  }

  Path keys() {
    return root.resolve("keys");
  }

  Path logs() {
    return root.resolve("logs");
  }

  Path adminEnv() {
    return root.resolve("admin.env");
  }

  Path tenantEnv() {
    return root.resolve("tenant.env");
  }

  /** Starting with a part missing would make a new, empty one, and hide the data in the others. */
  void requireComplete(BlobStore blobs, boolean restore) throws IOException {
    Refusal.require(
        !restore || !blobs.isEmpty(),
        "--restore needs the blob store in " + blobs() + ", which is empty");
    if (restore && !KafkaNode.isFormatted(kafka())) {
      // What is left of the old cluster's state belongs to logs that are gone.
      for (Path part : List.of(kafka(), state())) {
        try (Stream<Path> files = Files.list(part)) {
          Refusal.require(
              files.allMatch(file -> file.endsWith("lost+found")),
              "--restore starts from the blob store alone: move what is in " + part + " away");
        }
      }
    } else if (!blobs.isEmpty() && !KafkaNode.isFormatted(kafka())) {
      throw Refusal.invalid(
          blobs()
              + " holds data but "
              + kafka()
              + ", which holds its catalog, is missing: put it back, or start with --restore and run `hapax admin restore`");
    }
    if (blobs.isEmpty() && Files.exists(kafka().resolve(Topics.SEGMENTS + "-0"))) {
      throw Refusal.invalid(
          kafka() + " holds a catalog but " + blobs() + " is empty: is the right disk mounted?");
    }
  }
}

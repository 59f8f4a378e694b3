package dev.hapax.blobstore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.blobstore.contract.BlobStoreContract;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.failure.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A store that wrongly looks empty would let a cluster start over with a new root key. */
class FileBlobStoreLinksTest {
  @TempDir Path folder;

  @Test
  void aStoreBehindALinkIsNotEmpty() throws IOException {
    Path disk = Files.createDirectory(folder.resolve("disk"));
    var store = new FileBlobStore(Files.createSymbolicLink(folder.resolve("blobs"), disk));
    store.put("a/b", List.of(Bytes.of(1)));
    assertThat(store.isEmpty()).isFalse();
  }

  @Test
  void aBlobThatCannotBeReachedIsNotCalledMissing() throws IOException {
    var store = new FileBlobStore(folder);
    Files.createSymbolicLink(folder.resolve("loop"), folder.resolve("loop"));
    BlobStoreContract.assertRefused(Reason.UNAVAILABLE, () -> store.exists("loop/a"));
  }
}

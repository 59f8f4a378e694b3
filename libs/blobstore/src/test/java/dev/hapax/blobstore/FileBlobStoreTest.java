package dev.hapax.blobstore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.blobstore.contract.BlobStoreContract;
import dev.hapax.protocol.failure.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileBlobStoreTest extends BlobStoreContract {
  @TempDir Path folder;

  @Override
  protected BlobStore open() throws IOException {
    return new FileBlobStore(folder.resolve("blobs"));
  }

  @Test
  void aDraftIsNoBlobAndGoesAtTheNextStart() throws IOException {
    BlobStore store = open();
    Path draft = Files.writeString(folder.resolve("blobs/.drafts/torn"), "half");
    assertThat(store.isEmpty()).isTrue();
    open();
    assertThat(draft).doesNotExist();
  }

  @Test
  void aDashSortsBeforeASlash() throws IOException {
    BlobStore store = open();
    List.of("a/b/c", "a/b-c").forEach(name -> store.put(name, List.of(CONTENT)));

    assertThat(store.list("a", "", 9))
        .extracting(BlobStore.Listed::name)
        .containsExactly("a/b-c", "a/b/c");
  }

  @Test
  void aFailedWriteLeavesNoDraft() throws IOException {
    BlobStore store = open();
    store.put("a/b", List.of(CONTENT));
    assertRefused(Reason.UNAVAILABLE, () -> store.put("a", List.of(CONTENT)));
    assertThat(folder.resolve("blobs/.drafts")).isEmptyDirectory();
  }
}

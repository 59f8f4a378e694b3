package dev.hapax.enclave.volume;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.recipe.Child;
import dev.hapax.protocol.recipe.Page;
import java.util.LinkedHashMap;
import java.util.Optional;

/**
 * Volumes' decrypted pages, by the hash of their ciphertext. A task takes that hash only from a
 * parent that it has decrypted, so no tenant is ever served another's page.
 */
final class PageCache {
  private static final long MAX_BYTES = 96L << 20;

  // These estimate what parsing adds to a page's own bytes.
  private static final int PAGE_BYTES = 512;
  private static final int EXTENT_BYTES = 20;
  private static final int CHILD_BYTES = 232;

  private final LinkedHashMap<ByteString, Page> byLastUse = new LinkedHashMap<>(16, 0.75f, true);
  private long bytes;

  static long bytesOf(Page page) {
    return PAGE_BYTES
        + page.getSerializedSize()
        + EXTENT_BYTES * page.getExtents().getLengthsCount()
        + CHILD_BYTES * page.getChildren().getPagesList().stream().filter(Child::hasPage).count();
  }

  synchronized Optional<Page> get(ByteString hash) {
    return Optional.ofNullable(byLastUse.get(hash));
  }

  synchronized void put(ByteString hash, Page page) {
    remove(hash);
    byLastUse.put(Bytes.detach(hash), page);
    bytes += bytesOf(page);
    while (bytes > MAX_BYTES) {
      remove(requireNonNull(byLastUse.firstEntry()).getKey());
    }
  }

  synchronized void remove(ByteString hash) {
    Page gone = byLastUse.remove(hash);
    if (gone != null) {
      bytes -= bytesOf(gone);
    }
  }
}

package dev.hapax.simulation;

import com.google.protobuf.ByteString;
import dev.hapax.ingest.operations.download.Download;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Reads objects and checks every byte against the model. */
final class Reader {
  private final Run run;
  private final Requests requests;
  private final Model model;
  private final CatalogChecker watch;

  Reader(Run run, Requests requests, Model model, CatalogChecker watch) {
    this.run = run;
    this.requests = requests;
    this.model = model;
    this.watch = watch;
  }

  /** Returns false if the read failed with an excuse. */
  boolean read(KeyHistory key) {
    return requests.attempt("read", key, node -> read(node, key, /* whole= */ true));
  }

  void readRange(KeyHistory key) {
    requests.attempt("read a range of", key, node -> read(node, key, /* whole= */ false));
  }

  /** Returns the keys that could not be read. */
  List<KeyHistory> readAll() {
    List<KeyHistory> failed = new ArrayList<>();
    for (KeyHistory key : model.activeKeys()) {
      // The watch has checked the absent ones.
      if (!run.lost && key.account.isActive() && !watch.versionOf(key).isEmpty() && !read(key)) {
        failed.add(key);
      }
    }
    return failed;
  }

  private void read(IngestNode node, KeyHistory key, boolean whole) {
    long began = model.ticks.next();
    try (Download download = node.open(key.account.caller(), key.name())) {
      Write write = key.observeLabel(began, download.metadata().getContentType());
      compare(key, write, download, whole);
    } catch (Refusal refusal) {
      if (refusal.reason() != Reason.NO_SUCH_OBJECT) {
        throw refusal;
      }
      key.observeAbsent(began);
    }
  }

  private static boolean same(ByteString one, ByteString other) {
    // Much faster than their own comparison, which goes byte by byte.
    return Arrays.equals(one.toByteArray(), other.toByteArray());
  }

  private void compare(KeyHistory key, Write write, Download download, boolean whole) {
    int size = Math.toIntExact(download.recipe().getSize());
    int start = whole ? 0 : run.random.nextInt(size + 1);
    int end = whole ? size : run.random.nextInt(start, size + 1);
    List<ByteString> pieces = new ArrayList<>();
    try {
      download.read(start, end - start, it -> pieces.add(Bytes.detach(it)));
    } catch (Refusal refusal) {
      // A read is no root: an object that has been replaced may be collected under it.
      if (refusal.reason() == Reason.DAMAGED
          && key.account.isActive()
          && !watch.versionOf(key).equals(download.recipe().getVersion())) {
        return;
      }
      throw refusal;
    }
    ByteString got = ByteString.copyFrom(pieces);
    List<Content> matches =
        write.possibleContents().stream()
            .filter(it -> it.size() == size && same(it.bytes().substring(start, end), got))
            .toList();
    Run.check(!matches.isEmpty(), "%s of %s has wrong bytes from %d to %d", write, key, start, end);
    if (whole && matches.size() == 1) {
      write.content = matches.getFirst();
    }
    run.tally.count(whole ? Event.READ : Event.RANGE_READ);
  }
}

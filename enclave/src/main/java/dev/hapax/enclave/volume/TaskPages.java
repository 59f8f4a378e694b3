package dev.hapax.enclave.volume;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.enclave.recipe.RecipeCodec;
import dev.hapax.enclave.recipe.TreeBuilder;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.PageToStore;
import dev.hapax.protocol.recipe.Child;
import dev.hapax.protocol.recipe.Page;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.recipe.SegmentRef;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The pages that one task has, those that it lacks, and those that it has made. */
final class TaskPages {
  private final RecipeCodec codec;
  private final PageCache cache;
  private final MemoryBudget memory;

  /** Held here, or a busy cache could drop them faster than the host brings them. */
  private final Map<ByteString, Page> held = new HashMap<>();

  private final Map<ByteString, Child> missing = new LinkedHashMap<>();
  private final Deque<Segment> made = new ArrayDeque<>();
  private long heldBytes;

  TaskPages(RecipeCodec codec, PageCache cache, MemoryBudget memory) {
    this.codec = codec;
    this.cache = cache;
    this.memory = memory;
  }

  /** If it is not at hand, it is noted for the host to bring. */
  Optional<Page> find(Child child) {
    Optional<Page> page =
        Optional.ofNullable(held.get(child.getHash()))
            .or(() -> cache.get(child.getHash()).map(it -> hold(child, it)));
    if (page.isEmpty() && missing.size() < Limits.MAX_STEP_SEGMENTS) {
      missing.put(child.getHash(), child);
    }
    return page;
  }

  List<SegmentRef> missing() {
    return missing.values().stream().map(Child::getPage).toList();
  }

  /** After a failure the host may have them repaired, and bring them again. */
  void supply(List<ByteString> bodies) {
    Refusal.require(bodies.size() == missing.size(), "the task needs one body for each page");
    Iterator<ByteString> body = bodies.iterator();
    for (Child child : missing.values()) {
      cache.put(child.getHash(), hold(child, codec.decryptPage(child, body.next())));
    }
    missing.clear();
  }

  /** Seals a page that takes the place of another, or of none. */
  Child replace(Child old, Page page, long writtenBytes) {
    Segment sealed = codec.encryptPage(page);
    take(sealed.getSerializedSize());
    made.add(sealed);
    Child child = codec.childOf(sealed, writtenBytes);
    cache.remove(old.getHash());
    // A copy, so that it keeps no part of the pages before it alive.
    cache.put(
        child.getHash(),
        page.hasChildren() ? Format.PAGE.parse(page.toByteString(), Page.parser()) : page);
    return child;
  }

  /** The next of the new pages, each once. */
  List<PageToStore> takeMade(int maxBytes) {
    List<PageToStore> pages = new ArrayList<>();
    for (int bytes = 0; bytes < maxBytes && !made.isEmpty(); ) {
      bytes += made.element().getSerializedSize();
      pages.add(TreeBuilder.toStore(made.remove()));
    }
    return pages;
  }

  boolean hasMade() {
    return !made.isEmpty();
  }

  void close() {
    held.clear();
    made.clear();
    memory.giveBack(heldBytes);
    heldBytes = 0;
  }

  private Page hold(Child child, Page page) {
    take(PageCache.bytesOf(page));
    held.put(child.getHash(), page);
    return page;
  }

  private void take(long bytes) {
    memory.take(bytes);
    heldBytes += bytes;
  }
}

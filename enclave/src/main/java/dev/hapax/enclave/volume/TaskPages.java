package dev.hapax.enclave.volume;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.enclave.recipe.RecipeCodec;
import dev.hapax.enclave.recipe.TreeBuilder;
import dev.hapax.protocol.Bytes;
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

  /** The task holds its pages, or a busy cache could evict them before all have arrived. */
  private final Map<ByteString, Page> held = new HashMap<>();

  private final Map<ByteString, Child> missing = new LinkedHashMap<>();
  private final Deque<Segment> newPages = new ArrayDeque<>();

  /** An edit's pages share a slot, and so one shard stores them all in one container. */
  private final ByteString slot = Bytes.random(1);

  private long heldBytes;

  TaskPages(RecipeCodec codec, PageCache cache, MemoryBudget memory) {
    this.codec = codec;
    this.cache = cache;
    this.memory = memory;
  }

  /** Returns the page, or else notes it as missing for the host to bring. */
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

  /** Takes the missing pages. After a failure the host may have them repaired and try again. */
  void supply(List<ByteString> bodies) {
    Refusal.require(bodies.size() == missing.size(), "the task needs one body for each page");
    Iterator<ByteString> body = bodies.iterator();
    for (Child child : missing.values()) {
      cache.put(child.getHash(), hold(child, codec.decryptPage(child, body.next())));
    }
    missing.clear();
  }

  /** Encrypts a page that replaces {@code old}, which may be an empty entry. */
  Child replace(Child old, Page page, long writtenBytes) {
    Segment encrypted = codec.encryptPageIn(slot, page);
    take(encrypted.getSerializedSize());
    newPages.add(encrypted);
    Child child = codec.childOf(encrypted, writtenBytes);
    cache.remove(old.getHash());
    // The cache gets a copy, so that it keeps no part of the older pages in memory.
    cache.put(
        child.getHash(),
        page.hasChildren() ? Format.PAGE.parse(page.toByteString(), Page.parser()) : page);
    return child;
  }

  /** Removes and returns the next of the new pages. */
  List<PageToStore> takeNewPages(int maxBytes) {
    List<PageToStore> pages = new ArrayList<>();
    for (int bytes = 0; bytes < maxBytes && !newPages.isEmpty(); ) {
      bytes += newPages.element().getSerializedSize();
      pages.add(TreeBuilder.toStore(newPages.remove()));
    }
    return pages;
  }

  boolean hasNewPages() {
    return !newPages.isEmpty();
  }

  void close() {
    held.clear();
    newPages.clear();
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

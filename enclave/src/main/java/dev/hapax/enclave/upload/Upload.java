package dev.hapax.enclave.upload;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.enclave.keys.TenantKeys;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.privacy.Senders;
import dev.hapax.enclave.recipe.RecipeCodec;
import dev.hapax.enclave.recipe.TreeBuilder;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.FinishUpload;
import dev.hapax.protocol.calls.FinishUploadResult;
import dev.hapax.protocol.calls.MakePage;
import dev.hapax.protocol.calls.Pack;
import dev.hapax.protocol.calls.PackResult;
import dev.hapax.protocol.calls.PageToStore;
import dev.hapax.protocol.calls.ReleaseWindowResult;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.calls.WindowPage;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.Child;
import dev.hapax.protocol.recipe.Header;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Page;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.recipe.Segment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;

/** One object on its way in: its open windows, and the recipe that they become. */
abstract sealed class Upload<W extends UploadWindow> implements Write
    permits StreamedUpload, ClaimedUpload {
  record Start(
      Header named, int shards, TenantKeys tenant, ByteString limitedKey, ByteString pageSecret) {}

  final ZoneKeys zone;
  final MemoryBudget memory;
  final long sender;
  final RecipeCodec recipes;

  private final Header.Builder header;
  private final int shards;

  private final TreeBuilder tree;
  private final TreeMap<Long, W> open = new TreeMap<>();
  private long nextWindow;
  private long size;
  private boolean hasLastBlock;
  private boolean closed;

  // The last window's leaf stays out of the tree until the end, because it may be the root.
  private List<Page> lastLeaves = List.of();

  Upload(Start start, MemoryBudget memory) {
    Header named = start.named();
    TenantKeys tenant = start.tenant();
    header = named.toBuilder();
    zone = tenant.zone();
    shards = start.shards();
    this.memory = memory;
    Mode mode = named.getName().getMode();
    recipes = new RecipeCodec(tenant, mode, start.pageSecret(), start.limitedKey());
    sender = Senders.of(tenant, mode, start.limitedKey());
    tree = new TreeBuilder(recipes);
  }

  /** Offers a window. The host offers it again if its addresses may have been collected. */
  abstract Window offer(long number, int shardsNow);

  abstract PackResult pack(Pack request);

  /** The host repeats this after it has reopened this window, or one that shares chunks with it. */
  synchronized WindowPage makePage(MakePage request) {
    W window = window(request.getWindow());
    List<Page> pages = window.toPages(request.getReceiptsList());
    if (window.isLast()) {
      lastLeaves = pages;
      return WindowPage.getDefaultInstance();
    }
    WindowPage.Builder made = WindowPage.newBuilder();
    List<Child> leaves = new ArrayList<>();
    for (Page page : pages) {
      Segment leaf = recipes.encryptPage(page);
      leaves.add(recipes.childOf(leaf, TreeBuilder.sizeOf(page)));
      made.addLeaves(TreeBuilder.toStore(leaf));
    }
    window.keepLeaves(leaves);
    return made.build();
  }

  final synchronized ReleaseWindowResult release(long number) {
    W window = window(number);
    Refusal.require(open.firstKey() == number, "windows are released in order");
    List<PageToStore> parents = new ArrayList<>();
    window.leaves().forEach(leaf -> parents.addAll(tree.add(leaf)));
    open.remove(number);
    drop(window);
    return ReleaseWindowResult.newBuilder()
        .addAllPages(parents)
        .addAllParentlessPages(tree.parentlessPages())
        .build();
  }

  /** Keeps the last window's bytes, so that it can be reopened and the upload finished again. */
  @Override
  public synchronized FinishUploadResult finish(FinishUpload request) {
    boolean ready =
        open.values().stream().allMatch(window -> window.isLast() && !lastLeaves.isEmpty());
    Refusal.require(hasLastBlock && ready && !closed, "the upload is not ready to finish");
    TreeBuilder.Tree whole = tree.finish(lastLeaves);
    Recipe.Builder recipe =
        recipes
            .encryptRecipe(
                header.setSize(size).setModifiedMillis(request.getModifiedMillis()), whole.root())
            .toBuilder();
    if (lastLeaves.stream().anyMatch(it -> it.getLiteral().size() > Limits.TINY_BYTES)) {
      recipe.setTicket(recipes.ticketFor(whole.root(), shards));
    }
    return FinishUploadResult.newBuilder().setRecipe(recipe).addAllPages(whole.pages()).build();
  }

  /** The handle may stay open, and must not hold what the budget no longer counts. */
  @Override
  public synchronized void close() {
    closed = true;
    open.values().forEach(this::drop);
    open.clear();
    if (name().getMode() != Mode.VOLUME) {
      lastLeaves = List.of();
    }
  }

  // Subclasses call the methods below under the upload's lock.

  void drop(W window) {
    window.discard();
    memory.giveBack(window.heldBytes());
  }

  final void requireRoomFor(long bytes) {
    Refusal.require(!hasLastBlock && !closed, "the upload has had its last block");
    Refusal.require(open.size() < Limits.MAX_PENDING_WINDOWS, "too many windows are open");
    if (size + bytes > Limits.MAX_OBJECT_BYTES) {
      throw new Refusal(Reason.TOO_LARGE, "an object is at most 64 TiB");
    }
  }

  final void grow(long bytes, boolean last) {
    size += bytes;
    hasLastBlock = last;
  }

  final boolean hasLastBlock() {
    return hasLastBlock;
  }

  final long size() {
    return size;
  }

  final Window add(W window) {
    open.put(nextWindow, window);
    return Window.newBuilder().setNumber(nextWindow++).setLast(window.isLast()).build();
  }

  final ObjectName name() {
    return header.getName();
  }

  /** Returns the page of a last window without deltas, once that has been made. */
  final Optional<Page> lastLeaf() {
    return lastLeaves.stream().findFirst();
  }

  /** Sets the only page of an object that has no window. */
  final void endWith(Page only) {
    lastLeaves = List.of(only);
  }

  /** Offers a window, for the first time or again. The splitter is given the shard count. */
  final Window offerBy(
      long number, int shardsNow, BiFunction<W, Integer, List<Window.Part>> splitter) {
    int count = Math.max(shards, Limits.checkedShards(shardsNow));
    W window = window(number);
    if (window.isLast()) {
      lastLeaves = List.of();
    }
    return Window.newBuilder()
        .setNumber(number)
        .addAllParts(splitter.apply(window, count))
        .setLast(window.isLast())
        .build();
  }

  final synchronized List<W> windowsUpTo(long number) {
    var _ = window(number);
    return List.copyOf(open.headMap(number, true).values());
  }

  final synchronized W window(long number) {
    W window = open.get(number);
    if (window == null) {
      throw Refusal.invalid("the upload has no such open window");
    }
    return window;
  }
}

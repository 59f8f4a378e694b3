package dev.hapax.enclave.rig;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.calls.BeginUploadResult;
import dev.hapax.protocol.calls.Feed;
import dev.hapax.protocol.calls.FeedResult;
import dev.hapax.protocol.calls.FinishUpload;
import dev.hapax.protocol.calls.FinishUploadResult;
import dev.hapax.protocol.calls.Handle;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.calls.MakePage;
import dev.hapax.protocol.calls.OfferWindow;
import dev.hapax.protocol.calls.Pack;
import dev.hapax.protocol.calls.PageToStore;
import dev.hapax.protocol.calls.PrepareWindow;
import dev.hapax.protocol.calls.PrepareWindowResult;
import dev.hapax.protocol.calls.ReleaseWindow;
import dev.hapax.protocol.calls.SegmentVerdict;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.calls.WindowPage;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.Answer;
import dev.hapax.protocol.shard.Receipt;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** One upload. {@link #send} does it all; the other methods are its steps, to call in any order. */
public final class HostUpload implements AutoCloseable {
  private final MemoryHost host;
  private final Enclave ingest;
  private final BeginUploadResult begun;
  private final long session;
  private ByteString reply = ByteString.EMPTY;
  private List<NamedRecipe> parents = List.of();
  private long copiedBytes;

  public HostUpload(MemoryHost host, ObjectName name, Metadata metadata) {
    this(host, BeginUpload.newBuilder().setName(name).setMetadata(metadata));
  }

  HostUpload(MemoryHost host, BeginUpload.Builder request) {
    this.host = host;
    ingest = host.enclaves.ingest();
    session = request.getRequest().getSession();
    begun = Calls.BEGIN_UPLOAD.invoke(ingest, request.setShards(host.shards.size()).build());
  }

  /** The second half of a staged object's upload. */
  public static HostUpload ofStaged(MemoryHost host, ObjectName name, Recipe staged) {
    return new HostUpload(host, BeginUpload.newBuilder().setName(name).setStaged(staged));
  }

  public long handle() {
    return begun.getUpload();
  }

  public boolean takesParents() {
    return begun.getTakesParents();
  }

  /** From now on, storing a window first compares it with these. */
  public HostUpload withParents(List<NamedRecipe> earlier) {
    parents = earlier;
    return this;
  }

  public long copiedBytes() {
    return copiedBytes;
  }

  /** Feeds the rest of the object, stores it and closes the upload. */
  public Recipe send(ByteString rest) {
    int at = 0;
    do {
      int end = Math.min(rest.size(), at + Limits.MAX_FEED_BYTES);
      FeedResult fed = feed(rest.substring(at, end), false, end == rest.size());
      if (fed.hasWindow()) {
        complete(fed.getWindow());
      }
      at = end;
    } while (at < rest.size());
    Recipe recipe = finish();
    close();
    return recipe;
  }

  /** A window that it closes comes with its parts. */
  public FeedResult feed(ByteString data, boolean flush, boolean last) {
    FeedResult fed = feedOnly(data, flush, last);
    return fed.hasWindow() ? fed.toBuilder().setWindow(reopen(fed.getWindow())).build() : fed;
  }

  public FeedResult feedOnly(ByteString data, boolean flush, boolean last) {
    return Calls.FEED.invoke(
        ingest,
        Feed.newBuilder()
            .setUpload(begun.getUpload())
            .setData(data)
            .setFlush(flush)
            .setLast(last)
            .build());
  }

  public Window flush(ByteString data) {
    return feed(data, true, false).getWindow();
  }

  public Window feedLast(ByteString data) {
    return feed(data, false, true).getWindow();
  }

  public Answer offer(Window.Part part) {
    return part.hasOffer()
        ? host.shards.get(part.getShard()).answer(part.getOffer())
        : Answer.getDefaultInstance();
  }

  /** Offers every part of a claimed window. */
  public PrepareWindowResult ask(Window window) {
    return prepare(window, PrepareWindow.newBuilder().putAllAnswers(offerAll(window)));
  }

  public Map<Integer, Answer> offerAll(Window window) {
    return window.getPartsList().stream()
        .collect(Collectors.toMap(Window.Part::getShard, this::offer));
  }

  public PrepareWindowResult beginComparing(Window window, Map<Integer, Answer> answers) {
    return prepare(
        window, PrepareWindow.newBuilder().putAllAnswers(answers).addAllParents(parents));
  }

  public PrepareWindowResult bring(Window window, List<ByteString> bodies) {
    host.comparedBytes += bodies.stream().mapToLong(ByteString::size).sum();
    return prepare(window, PrepareWindow.newBuilder().addAllBodies(bodies));
  }

  /** Takes a comparison to its end, and stores its literals. */
  public List<Receipt> compare(Window window, PrepareWindowResult from) {
    PrepareWindowResult step = from;
    while (step.getNeededCount() > 0) {
      step = bring(window, step.getNeededList().stream().map(host::body).toList());
    }
    copiedBytes += step.getCopiedBytes();
    List<Receipt> receipts = new ArrayList<>();
    step.getLiteralsMap()
        .forEach((shard, own) -> receipts.addAll(store(shard, own.getSegmentsList())));
    return receipts;
  }

  private PrepareWindowResult prepare(Window window, PrepareWindow.Builder request) {
    return Calls.PREPARE_WINDOW.invoke(
        ingest, request.setUpload(begun.getUpload()).setWindow(window.getNumber()).build());
  }

  /** Packs and stores every part of a claimed window. */
  public List<Receipt> storeSupplied(Window window) {
    return window.getPartsList().stream()
        .flatMap(part ->
            store(part.getShard(), pack(window, part.getShard(), Answer.getDefaultInstance()))
                .stream())
        .toList();
  }

  public List<Segment> pack(Window window, int shard, Answer answer) {
    return Calls.PACK
        .invoke(
            ingest,
            Pack.newBuilder()
                .setUpload(begun.getUpload())
                .setWindow(window.getNumber())
                .setShard(shard)
                .setAnswer(answer)
                .build())
        .getSegmentsList();
  }

  public List<Receipt> store(int shard, List<Segment> segments) {
    segments.forEach(segment -> host.segments.put(segment.getId(), segment));
    if (segments.isEmpty()) {
      return List.of();
    }
    host.writtenBytes += segments.stream().mapToLong(it -> it.getBody().size()).sum();
    LookupResult entered = host.shards.get(shard).enter(begun.getZoneId(), segments);
    for (SegmentVerdict surplus : entered.getSurplusList()) {
      host.segments.compute(
          surplus.getSegmentId(),
          (_, old) ->
              surplus.getKept() == 0
                  ? null
                  : old.toBuilder().setManifest(surplus.getManifest()).build());
    }
    return entered.getReceiptsList();
  }

  /** Offers, packs and stores every part. */
  public List<Receipt> store(Window window) {
    Map<Integer, Answer> answers = offerAll(window);
    List<Receipt> receipts = new ArrayList<>();
    if (!parents.isEmpty()) {
      receipts.addAll(compare(window, beginComparing(window, answers)));
    }
    receipts.addAll(store(window, answers));
    return receipts;
  }

  public List<Receipt> store(Window window, Map<Integer, Answer> answers) {
    List<Receipt> receipts = new ArrayList<>();
    answers.forEach((shard, answer) -> receipts.addAll(store(shard, pack(window, shard, answer))));
    return receipts;
  }

  /** Seals the window and, unless it is the last, releases it. */
  public void seal(Window window, List<Receipt> receipts) {
    sealOnly(window, receipts);
    if (!window.getLast()) {
      release(window);
    }
  }

  public Window reopen(Window window) {
    return regroup(window, host.shards.size());
  }

  /** As after a split. */
  public Window regroup(Window window, int shards) {
    return Calls.OFFER_WINDOW.invoke(
        ingest,
        OfferWindow.newBuilder()
            .setUpload(begun.getUpload())
            .setWindow(window.getNumber())
            .setShards(shards)
            .build());
  }

  public void release(Window window) {
    keep(
        Calls.RELEASE_WINDOW
            .invoke(
                ingest,
                ReleaseWindow.newBuilder()
                    .setUpload(begun.getUpload())
                    .setWindow(window.getNumber())
                    .build())
            .getPagesList());
  }

  public void sealOnly(Window window, List<Receipt> receipts) {
    WindowPage sealed =
        Calls.MAKE_PAGE.invoke(
            ingest,
            MakePage.newBuilder()
                .setUpload(begun.getUpload())
                .setWindow(window.getNumber())
                .addAllReceipts(receipts)
                .build());
    keep(sealed.getLeavesList());
  }

  public void complete(Window window) {
    seal(window, store(window));
  }

  public Recipe finish() {
    FinishUploadResult finished =
        Calls.FINISH_UPLOAD.invoke(
            ingest,
            FinishUpload.newBuilder().setUpload(begun.getUpload()).setModifiedMillis(1).build());
    keep(finished.getPagesList());
    if (session != 0) {
      reply =
          Calls.CONFIRM_STORED
              .invoke(ingest, Handle.newBuilder().setId(session).build())
              .getBytes();
    }
    return finished.getRecipe();
  }

  /** Once finished, the frame for a sealed bucket's client. */
  public ByteString reply() {
    return reply;
  }

  @Override
  public void close() {
    Calls.CLOSE.invoke(ingest, Handle.newBuilder().setId(begun.getUpload()).build());
  }

  private void keep(List<PageToStore> pages) {
    pages.forEach(page -> host.pages.put(page.getSegment().getId(), page.getSegment()));
  }
}

package dev.hapax.ingest.operations.upload;

import com.google.protobuf.MessageLite;
import dev.hapax.blobstore.DiskSpace;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.Retry;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.messaging.CommandSender;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Call;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.AddParts;
import dev.hapax.protocol.calls.BeginUploadResult;
import dev.hapax.protocol.calls.Feed;
import dev.hapax.protocol.calls.FeedResult;
import dev.hapax.protocol.calls.FinishUpload;
import dev.hapax.protocol.calls.FinishUploadResult;
import dev.hapax.protocol.calls.MakePage;
import dev.hapax.protocol.calls.OfferWindow;
import dev.hapax.protocol.calls.Pack;
import dev.hapax.protocol.calls.PageToStore;
import dev.hapax.protocol.calls.PrepareWindow;
import dev.hapax.protocol.calls.ReleaseWindow;
import dev.hapax.protocol.calls.ReleaseWindowResult;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogCommand.PutObject;
import dev.hapax.protocol.catalog.CatalogReply;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.recipe.SegmentRef;
import dev.hapax.protocol.shard.Answer;
import dev.hapax.protocol.shard.Receipt;
import dev.hapax.protocol.shard.ShardReply;
import io.micrometer.core.instrument.Counter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Drives one upload through the steps that docs/architecture.md numbers. A {@link ContentSource}
 * feeds it, the enclave cuts the content into windows, and each window goes through steps 2 to 6 on
 * a thread of its own. Windows overlap, but they commit in order.
 *
 * <p>A copy or a multipart completion has no content, and only takes step 6.
 */
public final class UploadDriver implements AutoCloseable {
  static final Duration TIMEOUT = Duration.ofMinutes(10);

  /**
   * A window's pages, once their shards have stored them.
   *
   * @param generation the oldest generation in which a page or one of its chunks was given its
   *     address
   * @param redoneBefore the value of {@link #redoneWindows} before the pages were made
   */
  private record StoredPages(List<SegmentRef> pages, long generation, int redoneBefore) {}

  private final Cluster cluster;
  private final Caller caller;
  private final ObjectName name;
  private final long handle;
  private final long quotaLeft;
  private final SegmentSender segments;
  private final UploadHold hold;
  private final Optional<UploadParents> parents;
  private final Counter received;

  /** A redone window gets new addresses, and later windows may share its chunks. */
  private final AtomicInteger redoneWindows = new AtomicInteger();

  private PendingWindow.Progress latest = PendingWindow.Progress.complete();

  /** The pages that have no parent yet. The hold keeps everything below them. */
  private volatile List<SegmentRef> parentlessPages = List.of();

  /** The array is reused for each block, so that it stays in the processor's cache. */
  private byte[] feedRequest = new byte[0];

  UploadDriver(
      Cluster cluster,
      Caller caller,
      ObjectName name,
      CatalogResult checked,
      BeginUploadResult begun,
      Optional<UploadParents> parents,
      Counter received) {
    this.cluster = cluster;
    this.caller = caller;
    this.name = name;
    this.parents = parents;
    this.received = received;
    handle = begun.getUpload();
    quotaLeft = checked.hasQuotaLeft() ? checked.getQuotaLeft() : Long.MAX_VALUE;
    segments =
        new SegmentSender(
            cluster, caller.route(), begun.getZoneId(), checked.getPartition().getGeneration());
    hold = new UploadHold(cluster, caller);
  }

  public long handle() {
    return handle;
  }

  // Step 1: cut.

  FeedResult feed(Feed.Builder feed) {
    received.increment(feed.getData().size());
    feedRequest = Calls.FEED.encode(feed.setUpload(handle).build(), feedRequest);
    FeedResult fed = cluster.enclave().send(Calls.FEED, feedRequest);
    if (fed.getSize() > quotaLeft) {
      throw new Refusal(
          Reason.QUOTA_EXCEEDED,
          "the object is larger than the " + quotaLeft + " bytes that the quota leaves");
    }
    return fed;
  }

  /** The source calls this for each window that the enclave closes, in order. */
  PendingWindow track(Window window, int bytes, Optional<PendingWindow.ChunkSupplier> supplier) {
    var pending = new PendingWindow(window.getNumber(), bytes, supplier, latest);
    latest = pending.progress;
    return pending;
  }

  private void storeChunks(PendingWindow window, int attempt) {
    // Duplicates count too, so that a full disk reveals nothing about other tenants' data.
    try (DiskSpace.Claim _ = cluster.room().claim(window.bytes)) {
      // Step 2: offer. The shards deduplicate meanwhile, which is step 3.
      int shards = cluster.shards().count();
      List<Window.Part> parts =
          call(
                  Calls.OFFER_WINDOW,
                  OfferWindow.newBuilder()
                      .setUpload(handle)
                      .setWindow(window.number)
                      .setShards(shards)
                      .build())
              .getPartsList();
      Map<Integer, Future<Answer>> answers = new HashMap<>();
      parts.stream()
          .filter(Window.Part::hasOffer)
          .forEach(part ->
              answers.put(
                  part.getShard(),
                  cluster.shards().offer(part.getShard(), shards, part.getOffer())));
      window.supplier.ifPresent(client -> {
        PrepareWindow ask = withAnswers(window, answers).build();
        client.obtain(() -> call(Calls.PREPARE_WINDOW, ask));
      });
      window.deltas = UploadParents.Deltas.NONE;
      if (attempt > 1) {
        parents.ifPresent(UploadParents::forget);
      } else if (parents.isPresent() && !answers.isEmpty()) {
        window.deltas = parents.get().compare(withAnswers(window, answers), shards);
      }

      // Step 4: pack the chunks that this upload may not skip, even if a shard has them.
      long generation = SegmentSender.NO_GENERATION;
      List<Future<ShardReply.Stored>> batches = new ArrayList<>();
      window
          .deltas
          .result()
          .getLiteralsMap()
          .forEach(
              (shard, own) -> batches.addAll(segments.send(shard, shards, own.getSegmentsList())));
      for (Window.Part part : parts) {
        Pack.Builder pack =
            Pack.newBuilder().setUpload(handle).setWindow(window.number).setShard(part.getShard());
        Future<Answer> answer = answers.get(part.getShard());
        if (answer != null) {
          pack.setAnswer(segments.awaitAnswer(answer));
          generation = Math.min(generation, pack.getAnswer().getGeneration());
        }
        batches.addAll(
            segments.send(
                part.getShard(), shards, call(Calls.PACK, pack.build()).getSegmentsList()));
      }

      // Step 5: store. A receipt says where each chunk of a segment has ended up.
      List<Receipt> receipts = new ArrayList<>();
      for (Future<ShardReply.Stored> batch : batches) {
        ShardReply.Stored stored = segments.awaitStored(batch);
        generation = Math.min(generation, stored.getGeneration());
        receipts.addAll(stored.getReceiptsList());
      }
      window.receipts = receipts;
      window.generation = generation;
    }
  }

  private PrepareWindow.Builder withAnswers(
      PendingWindow window, Map<Integer, Future<Answer>> answers) {
    PrepareWindow.Builder prepare =
        PrepareWindow.newBuilder().setUpload(handle).setWindow(window.number);
    answers.forEach((shard, answer) -> prepare.putAnswers(shard, segments.awaitAnswer(answer)));
    return prepare;
  }

  // Step 6: commit.

  /** Takes a window that is not the last through all steps, until the catalog holds its page. */
  void commitWindow(PendingWindow window) {
    try {
      int attempts =
          untilAccepted(
              Optional.of(window),
              attempt -> {
                Waiting.get(window.previous.hasPage(), TIMEOUT, "an earlier part of the upload");
                StoredPages leaves = storePagesOf(window);
                Waiting.get(
                    window.previous.isCommitted(), TIMEOUT, "an earlier part of the upload");
                if (leaves.redoneBefore() != redoneWindows.get()) {
                  leaves = storePagesOf(window);
                }
                hold.keep(
                    Stream.concat(parentlessPages.stream(), leaves.pages().stream()).toList(),
                    leaves.generation(),
                    window.deltas.sources());
                return attempt;
              });
      if (attempts > 1) {
        redoneWindows.incrementAndGet();
      }
      parents.ifPresent(it -> it.count(window.deltas));
      ReleaseWindowResult released =
          call(
              Calls.RELEASE_WINDOW,
              ReleaseWindow.newBuilder().setUpload(handle).setWindow(window.number).build());
      parentlessPages = released.getParentlessPagesList();
      if (released.getPagesCount() > 0) {
        untilAccepted(
            () -> hold.keep(parentlessPages, storePages(released.getPagesList()), List.of()));
      }
      window.progress.isCommitted().complete(true);
    } catch (RuntimeException e) {
      window.progress.fail(e);
      throw e;
    }
  }

  private StoredPages storePagesOf(PendingWindow window) {
    int redoneBefore = redoneWindows.get();
    List<PageToStore> pages = makePages(window);
    window.progress.hasPage().complete(true);
    return new StoredPages(
        pages.stream()
            .map(it ->
                SegmentRef.newBuilder()
                    .setSlot(it.getSlot())
                    .setId(it.getSegment().getId())
                    .build())
            .toList(),
        Math.min(window.generation, storePages(pages)),
        redoneBefore);
  }

  /** The last window's page stays in the enclave, since it may turn out to be the root. */
  private List<PageToStore> makePages(PendingWindow window) {
    return call(
            Calls.MAKE_PAGE,
            MakePage.newBuilder()
                .setUpload(handle)
                .setWindow(window.number)
                .addAllReceipts(window.receipts)
                .build())
        .getLeavesList();
  }

  /**
   * Takes all of the source's content, and commits the last window together with the object.
   *
   * @param staleKeyVersion the tenant's key version, if the upload began from a stale query
   */
  Uploader.Stored commitObject(
      Uploader.Request request, ContentSource source, OptionalInt staleKeyVersion) {
    return commitFed(request, source, source.feedAll(), staleKeyVersion);
  }

  /** Takes a source of one block. If that makes a window, the object is committed at once. */
  Uploader.PreparedPut prepareCommit(
      Uploader.Request request, ContentSource source, OptionalInt staleKeyVersion) {
    Optional<PendingWindow> only = source.feedAll();
    if (only.isPresent()) {
      Uploader.Stored stored = commitFed(request, source, only, staleKeyVersion);
      return () -> () -> stored;
    }
    PutObject.Builder put = PutObject.newBuilder();
    staleKeyVersion.ifPresent(put::setKeyVersion);
    Recipe recipe = finish(FinishUpload.newBuilder()).getRecipe();
    return () -> sendRecipe(request, recipe, put);
  }

  private Uploader.Stored commitFed(
      Uploader.Request request,
      ContentSource source,
      Optional<PendingWindow> last,
      OptionalInt staleKeyVersion) {
    return untilAccepted(
        last,
        attempt -> {
          source.awaitWindows();
          last.ifPresent(this::makePages);
          PutObject.Builder put = PutObject.newBuilder().setHoldId(hold.id());
          if (staleKeyVersion.isPresent() && attempt == 1) {
            put.setKeyVersion(staleKeyVersion.getAsInt());
          } else if (staleKeyVersion.isPresent()) {
            cluster.keys().refreshTenant(caller.tenantId());
          }
          FinishUploadResult finished = finish(FinishUpload.newBuilder());
          long ofPages = storePages(finished.getPagesList());
          put.setGeneration(Math.min(ofPages, last.map(it -> it.generation).orElse(ofPages)));
          UploadParents.Deltas deltas = last.map(it -> it.deltas).orElse(UploadParents.Deltas.NONE);
          Recipe recipe = finished.getRecipe();
          return commitRecipe(
              request,
              parents.map(it -> it.describe(recipe, deltas)).orElse(recipe),
              put.addAllParents(deltas.sources()));
        });
  }

  /** Stores a volume's blocks, and returns the oldest generation of their addresses. */
  long storeBlocks(ContentSource source) {
    Optional<PendingWindow> only = source.feedAll();
    untilAccepted(only, _ -> only.map(this::makePages));
    return only.map(it -> it.generation).orElse(SegmentSender.NO_GENERATION);
  }

  public List<PageToStore> addParts(List<NamedRecipe> parts) {
    return callWithKeys(
            Calls.ADD_PARTS, AddParts.newBuilder().setUpload(handle).addAllParts(parts).build())
        .getPagesList();
  }

  public FinishUploadResult finish(FinishUpload.Builder request) {
    return callWithKeys(
        Calls.FINISH_UPLOAD,
        request
            .setUpload(handle)
            .setModifiedMillis(cluster.catalog().clock().latestMillis())
            .build());
  }

  /** Stores pages, and returns the oldest generation in which a shard accepted one. */
  public long storePages(List<PageToStore> pages) {
    return segments.storePages(pages);
  }

  /** Commits the recipe in place of the hold. The catalog checks conditions and quota. */
  public Uploader.Stored commitRecipe(
      Uploader.Request request, Recipe recipe, PutObject.Builder put) {
    Uploader.Stored stored = sendRecipe(request, recipe, put).get();
    hold.committed();
    return stored;
  }

  private Supplier<Uploader.Stored> sendRecipe(
      Uploader.Request request, Recipe recipe, PutObject.Builder put) {
    put.setName(name)
        .setNode(cluster.node().getName())
        .setConditions(caller.forWriteTo(name, request.conditions()))
        .setRecipe(request.finish(recipe));
    Future<CatalogReply> reply =
        cluster.catalog().send(caller.route(), CatalogCommand.newBuilder().setPutObject(put));
    return () -> new Uploader.Stored(put.getRecipe(), CommandSender.reply(reply));
  }

  /**
   * This is the upload's one retry loop. A shard or the catalog refuses as OUTDATED what a
   * collection, a split, a key's rotation or the loss of a parent has overtaken. The enclave still
   * has the window's bytes then, so the window starts again from its offer, without deltas.
   */
  private <T> T untilAccepted(Optional<PendingWindow> window, IntFunction<T> commit) {
    return Retry.whileOutdated(attempt -> {
      window.ifPresent(it -> storeChunks(it, attempt));
      return commit.apply(attempt);
    });
  }

  public <T> T untilAccepted(Supplier<T> commit) {
    return untilAccepted(Optional.empty(), _ -> commit.get());
  }

  private <A extends MessageLite, R extends MessageLite> R call(Call<A, R> call, A argument) {
    return cluster.enclave().call(call, argument);
  }

  /** Fetches keys as needed, since a copy's source or a part may be under a newer one. */
  private <A extends MessageLite, R extends MessageLite> R callWithKeys(
      Call<A, R> call, A argument) {
    return cluster.keys().callAsTenant(caller.tenantId(), call, argument);
  }

  /** Windows that are still in flight fail at their next call of the enclave. */
  @Override
  public void close() {
    try (hold) {
      cluster.enclave().close(handle);
    }
  }
}

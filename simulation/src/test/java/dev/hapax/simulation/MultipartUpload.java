package dev.hapax.simulation;

import com.google.protobuf.ByteString;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.compose.Multiparts;
import dev.hapax.ingest.operations.upload.Uploader;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.catalog.Multipart;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.PartVersion;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/**
 * One multipart upload: parts, some of them replaced, and then a completion, an abort or nothing.
 */
final class MultipartUpload {
  private record Part(ByteString version, ByteString bytes) {}

  private final Run run;
  private final ContentPool pool;
  private final IngestNode node;
  private final KeyHistory key;
  private final Write write;
  private final Multiparts.UploadRef handle;
  private final Map<Integer, Part> parts = new TreeMap<>();

  MultipartUpload(Run run, ContentPool pool, IngestNode node, KeyHistory key) {
    this.run = run;
    this.pool = pool;
    this.node = node;
    this.key = key;
    write = key.beginPut();
    Caller caller = key.account.caller();
    Multipart created =
        node.multiparts.create(caller, key.name(), Optional.of(Writer.labelOf(write)));
    handle = new Multiparts.UploadRef(caller, TenantModel.BUCKET, created.getId());
  }

  void run() {
    for (int left = run.random.nextInt(1, 5); left > 0; left--) {
      int number = run.random.nextInt(1, 4);
      parts.put(number, upload(number));
      run.pauseUpTo(run.setup.pace());
    }
    switch (run.random.nextInt(8)) {
      case 0 -> key.withdraw(write);
      case 1 -> {
        key.withdraw(write);
        node.multiparts.abort(handle);
        run.tally.count(Event.ABORT);
      }
      case 2, 3 -> completeDuringRetry();
      default -> complete();
    }
  }

  private Part upload(int number) {
    ByteString bytes = pool.draw();
    var source = new SlowSource(run, bytes, run.oneIn(2));
    Uploader.Stored stored =
        node.uploader.put(
            Writer.request(key.account, handle.part(number), source.sizeHint()),
            Metadata.getDefaultInstance(),
            source);
    return new Part(stored.recipe().getVersion(), bytes);
  }

  private void complete() {
    write.content = new Content(parts.values().stream().map(Part::bytes).toList());
    List<PartVersion> listed =
        parts.entrySet().stream()
            .map(part ->
                PartVersion.newBuilder()
                    .setNumber(part.getKey())
                    .setVersion(part.getValue().version())
                    .build())
            .toList();
    Uploader.Stored stored =
        node.multiparts
            .complete(handle, listed, Conditions.getDefaultInstance(), BeginUpload.newBuilder())
            .stored();
    key.acknowledge(write, stored.recipe().getVersion());
    run.tally.count(Event.COMPLETION);
  }

  /** Whichever commits second is refused. */
  private void completeDuringRetry() {
    int number = parts.keySet().iterator().next();
    CompletableFuture<Boolean> retry =
        run.scheduler.spawn(
            "retry",
            () ->
                ExpectedRefusals.attempt(
                    run,
                    "retry a part of " + key,
                    () -> upload(number),
                    refusal ->
                        refusal.reason() == Reason.NO_SUCH_UPLOAD || !key.account.isActive()));
    try {
      complete();
    } catch (Refusal refusal) {
      if (!refusal.getMessage().contains("has another ETag")) {
        throw refusal;
      }
      key.withdraw(write);
    } finally {
      var _ = run.scheduler.await(retry);
    }
  }
}

package dev.hapax.s3.object;

import dev.hapax.protocol.object.Checksum;
import dev.hapax.s3.body.Checksums;
import dev.hapax.s3.call.Call;
import dev.hapax.s3.call.Operations;
import dev.hapax.s3.store.Content;
import dev.hapax.s3.store.Entry;
import dev.hapax.s3.store.Write;
import dev.hapax.s3.wire.Fields;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.S3Request;
import java.time.Clock;
import java.util.Optional;

/** PutObject and CopyObject. */
public final class WriteOperations {
  private final Clock clock;

  public WriteOperations(Clock clock) {
    this.clock = clock;
  }

  public void addTo(Operations operations) {
    operations.add(
        "PutObject",
        "PUT /bucket/key",
        call -> {
          Write write = ObjectHeaders.write(call.bucket(), call.key(), call.request(), clock);
          if (call.request().has(CopySource.HEADER)) {
            copy(call, write);
          } else {
            put(call, write);
          }
        });
  }

  private static void put(Call call, Write write) {
    if (call.request().has("content-range")) {
      throw S3Error.notImplemented("writing a range of an object");
    }
    Content content = call.content(Checksum.Algorithm.NONE);
    Entry stored =
        ETagConditions.write(
            call, conditions -> call.store().objects().put(write.onlyIf(conditions), content));
    ObjectHeaders.sendStored(call.exchange(), stored, write.customerKey());
    call.sendNothing(200);
  }

  private static void copy(Call call, Write asked) {
    S3Request request = call.request();
    if (request.has(CopySource.HEADER + "-range")) {
      throw S3Error.badArgument("only the copy of a part takes a range");
    }
    boolean newMetadata = replaces(request, "x-amz-metadata-directive");
    boolean newTags = replaces(request, "x-amz-tagging-directive");
    try (var source = new CopySource(call)) {
      boolean changes =
          newMetadata
              || newTags
              || request.names().stream()
                  .anyMatch(it ->
                      it.matches(
                          ".*(server-side-encryption|storage-class|checksum-algorithm|object-lock).*"));
      if (!changes && source.name.equals(call.name())) {
        throw S3Error.badRequest(
            "the copy of an object onto itself must change its metadata, tags, checksum or encryption");
      }
      Write write =
          asked
              .withMetadata(newMetadata ? asked.metadata() : source.object.metadata())
              .withTags(newTags ? asked.tags() : source.found.tags());
      Checksum.Algorithm present = source.object.entry().digests().getChecksum().getAlgorithm();
      Checksum.Algorithm wanted =
          request.get(Checksums.PREFIX + "algorithm").map(Checksums::named).orElse(present);
      Entry copy =
          ETagConditions.write(
              call,
              conditions ->
                  Optional.of(write.onlyIf(conditions))
                      .filter(_ -> wanted == present)
                      .flatMap(source.object::shareWith)
                      .orElseGet(() ->
                          call.store()
                              .objects()
                              .put(
                                  write.onlyIf(conditions),
                                  source.content(Optional.empty(), wanted))));
      CopySource.sendResult(call, "CopyObjectResult", copy, write.customerKey());
    }
  }

  private static boolean replaces(Fields fields, String directive) {
    String choice = fields.get(directive).orElse("COPY");
    if (!choice.equals("COPY") && !choice.equals("REPLACE")) {
      throw S3Error.badArgument(directive + " must be COPY or REPLACE");
    }
    return choice.equals("REPLACE");
  }
}

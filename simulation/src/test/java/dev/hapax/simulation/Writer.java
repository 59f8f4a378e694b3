package dev.hapax.simulation;

import com.google.protobuf.ByteString;
import dev.hapax.ingest.operations.upload.Uploader;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.sealed.HeldKeys;
import java.util.Optional;
import java.util.OptionalLong;

/** Puts, copies and deletes objects, and tells the model. */
record Writer(Run run, Requests requests) {
  static Uploader.Request request(TenantModel account, ObjectName name, OptionalLong size) {
    return new Uploader.Request(account.caller(), name, Conditions.getDefaultInstance(), size);
  }

  static Metadata labelOf(Write write) {
    return Metadata.newBuilder().setContentType(write.label).build();
  }

  void put(KeyHistory key, ByteString bytes, boolean stalls) {
    requests.attempt(
        "put " + bytes.size() + " bytes as",
        key,
        node -> {
          Write write = key.beginPut();
          write.content = Content.of(bytes);
          var source = new SlowSource(run, bytes, stalls);
          Uploader.Stored stored =
              node.uploader.put(
                  request(key.account, key.name(), source.sizeHint()), labelOf(write), source);
          key.acknowledge(write, stored.recipe().getVersion());
          run.tally.count(Event.PUT);
        });
  }

  void copy(KeyHistory source, KeyHistory target) {
    requests.attempt(
        "copy " + source + " to",
        target,
        node -> {
          Write write = target.beginCopyOf(source);
          unlessAbsent(
              source,
              target,
              write,
              () -> {
                Uploader.Stored stored =
                    node.copier.copy(
                        request(target.account, target.name(), OptionalLong.empty()),
                        source.name(),
                        Optional.empty(),
                        Conditions.getDefaultInstance(),
                        HeldKeys.getDefaultInstance(),
                        BeginUpload.newBuilder().setMetadata(labelOf(write)));
                target.acknowledge(write, stored.recipe().getVersion());
                run.tally.count(Event.COPY);
              });
        });
  }

  void delete(KeyHistory key) {
    requests.attempt(
        "delete",
        key,
        node -> {
          Write write = key.beginDelete();
          unlessAbsent(
              key,
              key,
              write,
              () -> {
                node.catalog.run(
                    key.account.caller().route(),
                    CatalogCommand.newBuilder()
                        .setDeleteObject(
                            CatalogCommand.DeleteObject.newBuilder().setName(key.name())));
                key.acknowledge(write, ByteString.EMPTY);
                run.tally.count(Event.DELETE);
              });
        });
  }

  private static void unlessAbsent(
      KeyHistory needed, KeyHistory target, Write write, Runnable work) {
    try {
      work.run();
    } catch (Refusal refusal) {
      if (refusal.reason() != Reason.NO_SUCH_OBJECT) {
        throw refusal;
      }
      target.withdraw(write);
      needed.observeAbsent(write.began);
    }
  }
}

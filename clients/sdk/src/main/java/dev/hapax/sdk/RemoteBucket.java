package dev.hapax.sdk;

import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.backup.store.BackupBucket;
import dev.hapax.sdk.transport.Hint;
import dev.hapax.sdk.transport.UploadSource;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The backups' objects on a server. */
final class RemoteBucket implements BackupBucket {
  private final HapaxClient client;
  private final String name;

  public RemoteBucket(HapaxClient client, String name) {
    this.client = client;
    this.name = name;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public void list(String prefix, String after, Consumer<VersionInfo> each) {
    var next =
        Optional.of(
            after.isEmpty()
                ? VersionPage.Position.START
                : new VersionPage.Position(Limits.BACKUP_PREFIX + after, ""));
    while (next.isPresent()) {
      VersionPage.Position position = next.get();
      VersionPage page =
          call(() ->
              client
                  .versions()
                  .list(
                      name, Limits.BACKUP_PREFIX + prefix, "", position, Limits.MAX_LIST_ENTRIES));
      page.versions().stream().filter(it -> !it.deleteMarker()).forEach(each);
      next = page.next();
    }
  }

  @Override
  public <T> T read(VersionInfo object, long start, long length, Reader<T> reader) {
    return call(() -> {
      try (ObjectStream stream =
          client.versions().get(name, object.key(), object.versionId(), start, length)) {
        return reader.from(stream);
      } catch (IOException e) {
        throw new Refusal(Reason.DAMAGED, object.key() + " is cut short", e);
      }
    });
  }

  @Override
  public void add(String key, byte[] bytes, int length, List<Hint> hints) {
    Content content =
        Content.of(() -> new ByteArrayInputStream(bytes, 0, length), OptionalLong.of(length));
    var source = new UploadSource(content, hints);
    try {
      var _ =
          call(() -> client.put(name, Limits.BACKUP_PREFIX + key, source, PutOptions.NONE.ifNew()));
    } catch (Refusal refusal) {
      refusal.rethrowUnless(Reason.PRECONDITION_FAILED);
    }
  }

  @Override
  public boolean takesHints() {
    return call(() -> client.takesHints(name));
  }

  @Override
  public boolean delete(VersionInfo object) {
    try {
      var _ = call(() -> client.versions().delete(name, object.key(), object.versionId()));
      return true;
    } catch (Refusal refusal) {
      if (refusal.reason() != Reason.LOCKED) {
        refusal.rethrowUnless(Reason.NOT_FOUND);
      }
      return refusal.reason() == Reason.NOT_FOUND;
    }
  }

  /** Tests the permission by deleting an object that does not exist. */
  @Override
  public void requireMayDelete() {
    try {
      var _ = call(() -> client.versions().delete(name, Limits.BACKUP_PREFIX + "none", "null"));
    } catch (Refusal refusal) {
      refusal.rethrowUnless(Reason.NOT_FOUND);
    }
  }

  @Override
  public void retain(VersionInfo object, Retention retention) {
    var _ =
        call(() -> {
          client
              .versions()
              .setRetention(
                  name,
                  object.key(),
                  object.versionId(),
                  Optional.of(retention),
                  /* bypassGovernance= */ false);
          return true;
        });
  }

  /** Turns the SDK's exception back into its refusal. A missing object then counts as damage. */
  private static <T> T call(Supplier<T> request) {
    try {
      return request.get();
    } catch (HapaxException e) {
      if (!(e.getCause() instanceof Refusal refusal)) {
        throw e;
      }
      boolean isMissing =
          refusal.reason() == Reason.NO_SUCH_OBJECT || refusal.reason() == Reason.NO_SUCH_VERSION;
      throw isMissing
          ? new Refusal(Reason.NOT_FOUND, "an object of the backup is missing", e)
          : refusal;
    }
  }
}

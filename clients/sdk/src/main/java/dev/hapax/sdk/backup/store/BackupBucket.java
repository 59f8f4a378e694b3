package dev.hapax.sdk.backup.store;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.HapaxException;
import dev.hapax.sdk.ObjectStream;
import dev.hapax.sdk.PutOptions;
import dev.hapax.sdk.Retention;
import dev.hapax.sdk.VersionInfo;
import dev.hapax.sdk.VersionPage;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The objects under a bucket's prefix for backups. It works on versions, since a thief of the keys
 * can hide a locked object behind a delete marker or a newer version.
 */
public final class BackupBucket {
  /** A limit for log records and snapshots, which are read whole. */
  private static final int MAX_RECORD_BYTES = 4 << 20;

  private final HapaxClient client;
  private final String name;

  public BackupBucket(HapaxClient client, String name) {
    this.client = client;
    this.name = name;
  }

  public String name() {
    return name;
  }

  public static boolean isLocked(VersionInfo object) {
    return object.legalHold()
        || object.retention().filter(it -> it.until().isAfter(Instant.now())).isPresent();
  }

  /** The part of its key that follows this folder. */
  static String nameIn(String folder, VersionInfo object) {
    String prefix = Limits.BACKUP_PREFIX + folder;
    return object.key().startsWith(prefix) ? object.key().substring(prefix.length()) : "";
  }

  /** In the order of their names, and each name's newest version first. */
  void list(String prefix, String after, Consumer<VersionInfo> each) {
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

  ByteString read(VersionInfo object) {
    return read(object, 0, MAX_RECORD_BYTES, stream -> Bytes.wrap(stream.readAllBytes()));
  }

  /** Refuses as damaged if the object ends sooner. */
  byte[] read(VersionInfo object, long start, int length) {
    return read(object, start, length, stream -> readFully(stream, length));
  }

  interface Reader<T> {
    T from(InputStream stream) throws IOException;
  }

  <T> T read(VersionInfo object, long start, long length, Reader<T> reader) {
    return call(() -> {
      try (ObjectStream stream =
          client.versions().get(name, object.key(), object.versionId(), start, length)) {
        return reader.from(stream);
      } catch (IOException e) {
        throw new Refusal(Reason.DAMAGED, object.key() + " is cut short", e);
      }
    });
  }

  static byte[] readFully(InputStream stream, int length) throws IOException {
    byte[] bytes = new byte[length];
    new DataInputStream(stream).readFully(bytes);
    return bytes;
  }

  /** It does nothing if the name is taken, as it is by a first attempt whose answer was lost. */
  void add(String key, byte[] bytes, int length) {
    Content content =
        Content.of(() -> new ByteArrayInputStream(bytes, 0, length), OptionalLong.of(length));
    try {
      var _ =
          call(
              () -> client.put(name, Limits.BACKUP_PREFIX + key, content, PutOptions.NONE.ifNew()));
    } catch (Refusal refusal) {
      refusal.rethrowUnless(Reason.PRECONDITION_FAILED);
    }
  }

  /** Returns false if a lock keeps it. One that has gone already counts as deleted. */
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

  /** Refuses a key that may not delete, by asking it to delete what is not there. */
  public void requireMayDelete() {
    try {
      var _ = call(() -> client.versions().delete(name, Limits.BACKUP_PREFIX + "none", "null"));
    } catch (Refusal refusal) {
      refusal.rethrowUnless(Reason.NOT_FOUND);
    }
  }

  void retain(VersionInfo object, Retention retention) {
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

package dev.hapax.cli.proxy;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.ETags;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.object.Digests;
import dev.hapax.protocol.object.VersionState;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.s3.store.Content;
import dev.hapax.s3.store.Entry;
import dev.hapax.s3.store.Store;
import dev.hapax.s3.store.Write;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.HapaxException;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.PutOptions;
import java.io.InputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Adapts the SDK's sealed buckets to an S3 store, and holds the helpers that its parts share. */
final class SealedStore {
  /** A session carries no headers, so those that S3 stores become metadata under this prefix. */
  private static final String HEADER = "s3.";

  private static final Duration READ_TIMEOUT = Duration.ofSeconds(1);

  private SealedStore() {}

  static Store of(HapaxClient client) {
    return new Store(
        "proxy",
        _ -> {},
        new SealedBuckets(client),
        new SealedObjects(client),
        new SealedUploads(client));
  }

  /** Unwraps the SDK's exceptions, because the S3 server turns refusals into error responses. */
  static <T> T call(Supplier<T> work) {
    try {
      return work.get();
    } catch (HapaxException e) {
      throw e.getCause() instanceof Refusal refusal ? refusal : e;
    }
  }

  /** Returns empty if the object or version does not exist. */
  static <T> Optional<T> ifPresent(Supplier<T> work) {
    try {
      return Optional.of(call(work));
    } catch (Refusal refusal) {
      if (refusal.reason() != Reason.NO_SUCH_VERSION) {
        refusal.rethrowUnless(Reason.NO_SUCH_OBJECT);
      }
      return Optional.empty();
    }
  }

  static void run(Runnable work) {
    call(() -> {
      work.run();
      return true;
    });
  }

  static Refusal notImplemented(String what) {
    return new Refusal(Reason.NOT_IMPLEMENTED, "hapax proxy does not implement " + what);
  }

  static void requireNoCustomerKey(ByteString key) {
    if (!key.isEmpty()) {
      throw notImplemented("SSE-C; a sealed bucket is under your own key already");
    }
  }

  static PutOptions optionsOf(Write write) {
    requireNoCustomerKey(write.customerKey());
    if (write.tags().getTagsCount() > 0
        || !write.lock().equals(VersionState.getDefaultInstance())) {
      throw notImplemented("tags or locks on a write");
    }
    Map<String, String> metadata = new HashMap<>(write.metadata().getUserMap());
    write.metadata().getHeadersMap().forEach((name, value) -> metadata.put(HEADER + name, value));
    return withConditions(
        write.conditions(),
        new PutOptions(write.metadata().getContentType(), metadata, Optional.empty(), false));
  }

  /** Applies the conditions. The S3 server asks for one version, or for none. */
  static PutOptions withConditions(Conditions conditions, PutOptions options) {
    if (conditions.hasMatch()) {
      return options.ifMatch(ETags.of(conditions.getMatch().getVersions(0)));
    }
    return conditions.hasNoneMatch() ? options.ifNew() : options;
  }

  static Metadata metadataOf(ObjectInfo object) {
    Metadata.Builder metadata = Metadata.newBuilder().setContentType(object.contentType());
    object
        .metadata()
        .forEach((name, value) -> {
          if (name.startsWith(HEADER)
              && Limits.STORED_HEADERS.contains(name.substring(HEADER.length()))) {
            metadata.putHeaders(name.substring(HEADER.length()), value);
          } else {
            metadata.putUser(name, value);
          }
        });
    return metadata.build();
  }

  /** Makes the entry for the answer to a write, or for a listing. */
  static Entry entryOf(ObjectInfo object, Digests sent) {
    return entryOf(object, sent, VersionMapping.versionStateOf(object.versionId()));
  }

  /** No hash is stored, so the ETag is never an MD5. A checksum is only echoed to its sender. */
  static Entry entryOf(ObjectInfo object, Digests sent, VersionState versionState) {
    return new Entry(
        object.key(),
        ETags.version(object.etag()),
        object.size(),
        object.modified().toEpochMilli(),
        sent.toBuilder().clearMd5().build(),
        versionState);
  }

  /** A session sends its last block only once this stream has ended, and so passed its checks. */
  static dev.hapax.sdk.Content streamOf(Content content) {
    InputStream stream =
        new InputStream() {
          @Override
          public int read() {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
          }

          @Override
          public int read(byte[] buffer, int offset, int length) {
            int read = 0;
            while (read == 0 && length > 0) {
              read = content.read(buffer, offset, length, READ_TIMEOUT);
            }
            return read;
          }
        };
    return dev.hapax.sdk.Content.of(dev.hapax.sdk.Content.ofStream(stream)::open, content.size());
  }
}

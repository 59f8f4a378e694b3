package dev.hapax.sdk;

import com.google.protobuf.ByteString;
import dev.hapax.api.BucketApi;
import dev.hapax.api.ObjectApi;
import dev.hapax.protocol.Bytes;
import dev.hapax.sdk.transport.ObjectRef;
import dev.hapax.sdk.transport.Retries;
import dev.hapax.sdk.transport.SessionTransfers;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Gatherers;

/** One pass that puts a bucket's versions under its current key. It moves no chunk and no page. */
final class Resealer {
  private static final int AT_ONCE = 16;
  private static final int MAX_FAILURES = 100;
  private static final Set<String> GONE = Set.of("no-such-version", "no-such-object");

  /** These failures would end every other version's request too. */
  private static final Set<String> FATAL =
      Set.of("unavailable", "not-ready", "timeout", "untrusted", "unauthenticated", "key-rotated");

  private final Buckets buckets;
  private final Retries retries;
  private final String bucket;
  private final SessionTransfers transfers;
  private final ByteString keyId;
  private final List<String> failures = new ArrayList<>();
  private final AtomicLong resealed = new AtomicLong();
  private final AtomicLong locked = new AtomicLong();
  private long failed;

  Resealer(Buckets buckets, Retries retries, String bucket) {
    this.buckets = buckets;
    this.retries = retries;
    this.bucket = bucket;
    transfers = retries.get(() -> buckets.reopen(bucket));
    keyId = Retries.once(() -> transfers.keys().current().ref().getId());
  }

  KeyRotation run() {
    for (var next = Optional.of(VersionPage.Position.START); next.isPresent(); ) {
      VersionPage.Position after = next.get();
      next = retries.get(() -> resealPage(after));
    }
    retries.run(() -> {
      buckets.checkedRest().run(BucketApi.DROP_UNUSED_BUCKET_KEYS.at(bucket));
      // A host that went on listing an old key could let a former member forge objects under it.
      if (locked.get() + failed == 0) {
        buckets.sessions().keyring().pinAsOnlyKey(transfers.keys());
      }
      var _ = buckets.reopen(bucket);
    });
    return new KeyRotation(Bytes.hex(keyId), resealed.get(), locked.get(), failed, failures);
  }

  /** Returns where the next page starts. */
  private Optional<VersionPage.Position> resealPage(VersionPage.Position after) {
    ObjectApi.VersionPage page = buckets.checkedRest().call(Versions.listing(bucket, after));
    List<VersionInfo> due =
        page.versions().stream()
            .filter(it -> !it.deleteMarker() && !keyId.equals(it.keyId()))
            .map(Versions::infoOf)
            .toList();
    due.stream()
        .gather(Gatherers.mapConcurrent(AT_ONCE, this::reseal))
        .flatMap(Optional::stream)
        .forEach(why -> {
          if (failed++ < MAX_FAILURES) {
            failures.add(why);
          }
        });
    return Versions.nextOf(page);
  }

  /** Reseals one version, and returns the reason if that fails. */
  private Optional<String> reseal(VersionInfo version) {
    try {
      retries.run(
          () -> transfers.reseal(new ObjectRef(bucket, version.key(), version.versionId())));
      resealed.incrementAndGet();
    } catch (HapaxException e) {
      if (FATAL.contains(e.code())) {
        throw e;
      }
      if (e.code().equals("locked")) {
        locked.incrementAndGet();
      } else if (!GONE.contains(e.code())) {
        return Optional.of(version.key() + ": " + e.getMessage());
      }
    }
    return Optional.empty();
  }
}

package dev.hapax.sdk;

import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.transport.Failures;
import dev.hapax.sdk.transport.Retries;
import dev.hapax.sdk.transport.SealedTransfers;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Gatherers;

/**
 * Requests on many small objects of one bucket, in a few round trips. Each object is tried once,
 * and the results leave out those that did not succeed. Put or head such an object alone, which
 * retries and says why it fails.
 */
public final class Batches {
  /** A larger object is left out of a batch, as is a second one with the same key. */
  public static final int MAX_OBJECT_BYTES = 128 * 1024;

  private final Buckets buckets;
  private final Retries retries;
  private final FilePuts files;

  Batches(Buckets buckets, Retries retries, FilePuts files) {
    this.buckets = buckets;
    this.retries = retries;
    this.files = files;
  }

  /** Returns whether {@link #put} stores anything in this bucket, which it does in a sealed one. */
  public boolean canPut(String bucket) {
    return retries.get(() -> buckets.transfersOf(bucket)) instanceof SealedTransfers;
  }

  /** Returns the objects that were stored. One that is left out may have been stored too. */
  public List<ObjectInfo> put(String bucket, List<SmallObject> objects) {
    Set<String> keys = new HashSet<>();
    List<SmallObject> small =
        objects.stream()
            .filter(it -> keys.add(it.key()) && it.content().remaining() <= MAX_OBJECT_BYTES)
            .toList();
    return asFarAsItGoes(results -> {
      if (buckets.transfersOf(bucket) instanceof SealedTransfers sealed) {
        small.forEach(it -> files.abortEarlier(bucket, it.key()));
        sealed.putAll(bucket, small, results);
      }
    });
  }

  public List<ObjectInfo> head(String bucket, List<String> keys) {
    return asFarAsItGoes(results ->
        keys.stream()
            .gather(Gatherers.windowFixed(Limits.MAX_BATCH))
            .forEach(some -> buckets.transfersOf(bucket).headAll(bucket, some, results)));
  }

  private static List<ObjectInfo> asFarAsItGoes(Consumer<Consumer<ObjectInfo>> requests) {
    List<ObjectInfo> results = new ArrayList<>();
    try {
      requests.accept(results::add);
    } catch (Refusal refusal) {
      // A failed check of the server must reach the user, even if the next attempt would pass.
      if (refusal.reason() == Reason.UNTRUSTED) {
        throw Failures.of(refusal);
      }
    }
    return results;
  }
}

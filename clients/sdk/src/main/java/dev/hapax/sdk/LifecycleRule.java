package dev.hapax.sdk;

import dev.hapax.protocol.Enums;
import java.time.LocalDate;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Says which objects of a bucket are deleted, and when. The server checks it when it is set. */
public record LifecycleRule(String id, boolean enabled, Filter filter, Actions actions) {
  /** How S3 writes a filter in XML. It does not change what the filter matches. */
  public enum S3Form {
    FILTER,

    /** The tests stand inside an And, even if there is only one. */
    AND,

    /** A Prefix stands in place of the Filter. */
    PREFIX;

    @Override
    public String toString() {
      return Enums.dashed(this);
    }
  }

  /** An object must pass every test that is given. Sizes are in bytes. */
  public record Filter(
      Optional<String> prefix,
      Map<String, String> tags,
      Optional<Long> largerThan,
      Optional<Long> smallerThan,
      S3Form s3Form) {
    public static final Filter ALL =
        new Filter(Optional.empty(), Map.of(), Optional.empty(), Optional.empty(), S3Form.FILTER);

    public Filter {
      tags = Collections.unmodifiableMap(new LinkedHashMap<>(tags));
    }

    public static Filter ofPrefix(String prefix) {
      return new Filter(
          Optional.of(prefix), Map.of(), Optional.empty(), Optional.empty(), S3Form.FILTER);
    }
  }

  /**
   * A rule has at least one action, and at most one of the first three.
   *
   * @param expireDays deletes the current version so long after it was written
   * @param expireOn deletes the current version from that day on
   * @param expireMarkers removes delete markers that have no version left behind them
   * @param noncurrentDays deletes an old version so long after its successor was written
   * @param keepNoncurrent spares so many of a key's newest old versions from that
   * @param abortUploadDays aborts a multipart upload so long after its start
   */
  public record Actions(
      Optional<Integer> expireDays,
      Optional<LocalDate> expireOn,
      Optional<Boolean> expireMarkers,
      Optional<Integer> noncurrentDays,
      Optional<Integer> keepNoncurrent,
      Optional<Integer> abortUploadDays) {
    public static Actions expireAfter(int days) {
      return new Actions(
          Optional.of(days),
          Optional.empty(),
          Optional.empty(),
          Optional.empty(),
          Optional.empty(),
          Optional.empty());
    }

    public static Actions expireNoncurrentAfter(int days) {
      return new Actions(
          Optional.empty(),
          Optional.empty(),
          Optional.empty(),
          Optional.of(days),
          Optional.empty(),
          Optional.empty());
    }
  }
}

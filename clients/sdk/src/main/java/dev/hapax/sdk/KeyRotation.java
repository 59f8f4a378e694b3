package dev.hapax.sdk;

import java.util.List;

/**
 * What a pass over a bucket's versions has done.
 *
 * @param locked how many stay under an older key until their locks end
 * @param failures why some of the {@code failed} versions could not be resealed; at most 100
 */
public record KeyRotation(
    String keyId, long resealed, long locked, long failed, List<String> failures) {
  public KeyRotation {
    failures = List.copyOf(failures);
  }
}

package dev.hapax.sdk.trust;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.client.BucketPin;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The pins that version 0.1.0 wrote for one cluster's buckets: a file {@code BUCKET@TOKEN_ID} in
 * the folder of each URL. They are only read.
 */
record LegacyPins(List<Path> servers) {
  /** Returns whether there are such pins, and so whether the cluster has had the key's secret. */
  boolean exist() {
    return !named(_ -> true).isEmpty();
  }

  /** Prefers this token's pin, and falls back on any other, so that a new token escapes no pin. */
  Optional<BucketPin> bucket(String name, String tokenId) {
    return Stream.concat(
            named((name + "@" + tokenId)::equals).stream(),
            named(it -> it.startsWith(name + "@")).stream())
        .findFirst();
  }

  Set<ByteString> zonesOf(String tokenId) {
    return zonesIn(named(it -> it.endsWith("@" + tokenId)));
  }

  Set<ByteString> zones() {
    return zonesIn(named(_ -> true));
  }

  private static Set<ByteString> zonesIn(List<BucketPin> pins) {
    return pins.stream().map(BucketPin::getZoneId).collect(Collectors.toSet());
  }

  private List<BucketPin> named(Predicate<String> wanted) {
    return servers.stream()
        .flatMap(server -> PrivateFiles.list(server).stream())
        .filter(file -> {
          String name = String.valueOf(file.getFileName());
          return name.contains("@") && wanted.test(name);
        })
        .flatMap(file -> PrivateFiles.read(file, Format.BUCKET_PIN, BucketPin.parser()).stream())
        .toList();
  }
}

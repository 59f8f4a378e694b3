package dev.hapax.simulation.world;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.FileBlobStore;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Cuts the power before each disk operation of a run of puts in turn, and after the last. */
class PowerCutTest {
  private static final int SEEDS = 40;
  private static final String ROOT = "/data/blobs";

  @ParameterizedTest
  @ValueSource(strings = {"new", "a/first a/second", "a/same a/same", "a/b/c/deep a/d/deep e/f"})
  void blobsAreWholeOrAbsentAndAcknowledgedOnesStay(String puts) throws IOException {
    List<String> names = List.of(puts.split(" "));
    for (int seed = 0; seed < SEEDS; seed++) {
      int cutAt = 0;
      while (cutAndCheck(names, seed, cutAt)) {
        cutAt++;
      }
      assertThat(cutAt).as("operations").isGreaterThan(6 * names.size());
    }
  }

  /** Returns whether the cut came before the puts were done. */
  private static boolean cutAndCheck(List<String> names, int seed, int cutAt) throws IOException {
    SeededRandomness.reseed(seed);
    var random = new SplittableRandom(1000L * seed + cutAt);
    var disk = new PowerCutDisk();
    var operations = new AtomicInteger();
    disk.listen((_, _) -> {
      if (operations.getAndIncrement() == cutAt) {
        disk.cutPower(random);
      }
    });
    Map<String, ByteString> acknowledged = new HashMap<>();
    Map<String, ByteString> attempted = new HashMap<>();
    try {
      var store = new FileBlobStore(disk.path(ROOT));
      for (String name : names) {
        List<ByteString> parts = List.of(Bytes.random(100), Bytes.random(50));
        attempted.put(name, ByteString.copyFrom(parts));
        store.put(name, parts);
        acknowledged.put(name, attempted.get(name));
      }
    } catch (IOException | Refusal e) {
      assertThat(e).hasMessageContaining("the power was cut");
    }
    boolean interrupted = operations.get() > cutAt;
    disk.listen((_, _) -> {});
    if (!interrupted) {
      disk.cutPower(random);
    }

    var reopened = new FileBlobStore(disk.path(ROOT));
    for (String name : names) {
      ByteString found = reopened.exists(name) ? reopened.read(name) : null;
      assertThat(Arrays.asList(acknowledged.get(name), attempted.get(name)))
          .as("%s with seed %d and a cut before operation %d", name, seed, cutAt)
          .contains(found);
    }
    assertThat(disk.files()).isSubsetOf(names.stream().map(name -> ROOT + "/" + name).toList());
    return interrupted;
  }
}

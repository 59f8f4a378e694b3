package dev.hapax.enclave.collection;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.enclave.segment.Address;
import dev.hapax.enclave.segment.AddressWord;
import dev.hapax.protocol.Limits;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AddressSetTest {
  /** Each round takes what fits from where the last ended, as a cycle does. */
  @ParameterizedTest
  @ValueSource(ints = {8, 13, 64, 4096})
  void theRoundsTogetherFindExactlyWhatWasNotAdded(int entries) {
    var random = new Random(entries);
    List<AddressWord> live = new ArrayList<>();
    Set<AddressWord> dead = new HashSet<>();
    for (int segment = 0; segment < 300; segment++) {
      ByteString id = Samples.randomBytes(random.nextLong(), Limits.ID_BYTES);
      for (int ordinal : new int[] {0, 1, 63, 64, 65_535}) {
        (random.nextBoolean() ? live : dead).add(AddressWord.of(new Address(0, id, ordinal)));
      }
    }
    List<AddressWord> found = new ArrayList<>();
    int rounds = 0;
    for (long from = 0; from < Limits.MARK_SET_END; rounds++) {
      var set = new AddressSet(entries, from);
      Collections.shuffle(live, random);
      live.forEach(set::add);
      assertThat(live).noneMatch(set::lacks);
      dead.stream().filter(set::lacks).forEach(found::add);
      assertThat(set.reached()).isGreaterThan(from);
      from = set.reached();
    }
    assertThat(found).containsExactlyInAnyOrderElementsOf(dead);
    assertThat(rounds).isBetween(entries < 4096 ? 2 : 1, 1 + 3000 / entries);
  }
}

package dev.hapax.crypto;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class QuorumTest {
  @Test
  void aQuorumCoversEachSubsetOnceAndFewerMissOne() {
    for (int members = 1; members <= Quorum.MAX_MEMBERS; members++) {
      for (int needed = 1; needed <= members; needed++) {
        var quorum = new Quorum(needed, members);
        List<Integer> all = heldBy(quorum, quorum.everyone());
        for (int set = 1; set <= quorum.everyone(); set++) {
          int asked = set;
          if (Integer.bitCount(set) >= needed) {
            assertThat(
                    quorum
                        .membersOf(set)
                        .flatMap(member -> quorum.answeredBy(member, asked))
                        .sorted()
                        .boxed()
                        .toList())
                .isEqualTo(all);
          } else {
            assertThat(heldBy(quorum, set)).hasSizeLessThan(all.size());
          }
        }
      }
    }
  }

  private static List<Integer> heldBy(Quorum quorum, int set) {
    return quorum.membersOf(set).flatMap(quorum::subsetsOf).distinct().sorted().boxed().toList();
  }
}

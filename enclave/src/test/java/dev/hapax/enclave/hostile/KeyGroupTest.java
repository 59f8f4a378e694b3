package dev.hapax.enclave.hostile;

import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Envelopes;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Quorum;
import dev.hapax.enclave.rig.KeyClient;
import dev.hapax.enclave.rig.KeyedEnclaves;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.chunkkeys.DealtKey;
import dev.hapax.protocol.chunkkeys.Entry;
import dev.hapax.protocol.chunkkeys.KeyGroup;
import dev.hapax.protocol.chunkkeys.Roster;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.KeyPair;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Four key managers, each with a root key of its own. */
class KeyGroupTest {
  private final List<KeyClient> managers =
      Stream.generate(KeyedEnclaves::new)
          .limit(4)
          .map(it -> KeyClient.in(it, it.newZone(Samples.exact())))
          .toList();

  @Test
  void everyThreeGiveTheSameSeed() {
    join(form(3));
    assertThat(Stream.of(0b0111, 0b1011, 0b1101, 0b1110).map(this::seedFrom))
        .containsOnly(seedFrom(0b1111));
    assertRefused(Reason.INVALID, () -> seedFrom(0b0011));
  }

  @Test
  void unanimityTakesAllFour() {
    join(form(3));
    ByteString ofThree = seedFrom(0b1111);
    join(form(4));
    assertThat(seedFrom(0b1111)).isNotEqualTo(ofThree);
    assertRefused(Reason.INVALID, () -> seedFrom(0b0111));
  }

  /** Two who break their enclaves can evaluate any key that they hold, and add up the results. */
  @Test
  void twoTogetherCannotComputeASeed() {
    KeyGroup group = form(3);
    join(group);
    ByteString seed = seedFrom(0b1111);
    var quorum = new Quorum(3, 4);
    for (int pair : List.of(0b0011, 0b0101, 0b0110, 0b1001, 0b1010, 0b1100)) {
      int others = quorum.everyone() & ~pair;
      assertThat(group.getDealtList())
          .filteredOn(it -> it.getSubset() == others)
          .hasSize(1)
          .allMatch(it -> Quorum.has(others, it.getMember()));

      Set<ByteString> sums = new HashSet<>(Set.of(Bytes.wrap(new byte[Key.BYTES])));
      quorum
          .membersOf(pair)
          .forEach(member ->
              IntStream.range(0, 16)
                  .filter(asked -> Integer.bitCount(asked) >= 3 && Quorum.has(asked, member))
                  .forEach(asked -> {
                    ByteString share = shareOf(member, asked);
                    List.copyOf(sums).forEach(sum -> sums.add(xor(sum, share)));
                  }));
      assertThat(sums).hasSizeGreaterThan(1).doesNotContain(seed);
    }
  }

  @Test
  void aPlantedKeyMakesAnotherGroupAndAnotherRosterGetsOtherKeys() {
    KeyGroup group = form(3);
    join(group);
    // In the one subset that falls to it here, the third is also the dealer.
    ByteString share = shareOf(2, 0b0111);

    KeyGroup.Builder planted = group.toBuilder();
    DealtKey.Builder dealt = planted.getDealtBuilder(0);
    ByteString name =
        Bytes.sha256(group.getRoster().toByteString()).concat(Bytes.ofInt(dealt.getSubset()));
    dealt.setEnvelope(
        Envelopes.encrypt(
            group.getRoster().getMembers(dealt.getMember()), new byte[Key.BYTES], name));
    join(planted.build());
    assertThat(shareOf(2, 0b0111)).isNotEqualTo(share);

    assertRefused(Reason.INVALID, () -> join(group.toBuilder().addDealt(0, dealt).build()));

    KeyPair spy = Envelopes.generate();
    List<ByteString> stolen =
        Stream.of(0, 1)
            .map(outsider -> {
              Roster roster =
                  group.getRoster().toBuilder()
                      .setMembers(3, spy.getPublicKey())
                      .setMembers(outsider, Envelopes.generate().getPublicKey())
                      .build();
              DealtKey own =
                  managers.get(2).enter(Entry.newBuilder().setDealFor(roster)).getDealt(0);
              return Bytes.wrap(
                  Envelopes.decrypt(
                      spy.getPrivateKey(),
                      own.getEnvelope(),
                      Bytes.sha256(roster.toByteString()).concat(Bytes.ofInt(own.getSubset()))));
            })
            .toList();
    assertThat(stolen).doesNotHaveDuplicates();
  }

  private KeyGroup form(int quorum) {
    Roster roster =
        Roster.newBuilder()
            .setQuorum(quorum)
            .addAllMembers(managers.stream().map(it -> it.welcome.getMemberKey()).toList())
            .build();
    KeyGroup.Builder group = KeyGroup.newBuilder().setRoster(roster);
    managers.forEach(
        it -> group.addAllDealt(it.enter(Entry.newBuilder().setDealFor(roster)).getDealtList()));
    return group.build();
  }

  private void join(KeyGroup group) {
    managers.forEach(
        it -> it.enter(Entry.newBuilder().setGroup(Bytes.wrap(Format.KEY_GROUP.encode(group)))));
  }

  private ByteString seedFrom(int asked) {
    return IntStream.range(0, 4)
        .filter(member -> Quorum.has(asked, member))
        .mapToObj(member -> shareOf(member, asked))
        .reduce(KeyGroupTest::xor)
        .orElseThrow();
  }

  private ByteString shareOf(int member, int asked) {
    return managers.get(member).ask(KeyClient.queryFor(1, 1).setAsked(asked)).getShares();
  }

  private static ByteString xor(ByteString one, ByteString other) {
    byte[] sum = one.toByteArray();
    Bytes.xorInto(sum, other.toByteArray());
    return Bytes.wrap(sum);
  }
}

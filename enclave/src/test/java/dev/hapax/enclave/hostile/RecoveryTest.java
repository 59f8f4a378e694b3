package dev.hapax.enclave.hostile;

import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.session.ClusterCharter;
import dev.hapax.attestation.session.OwnerKeys;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.rig.KeyedEnclaves;
import dev.hapax.enclave.rig.KeymgrCaller;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Recovery;
import dev.hapax.protocol.keys.RecoveryShare;
import dev.hapax.protocol.keys.Role;
import dev.hapax.protocol.keys.RootSecret;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.bouncycastle.crypto.threshold.ShamirSecretSplitter;
import org.bouncycastle.crypto.threshold.ShamirSplitSecret;
import org.bouncycastle.crypto.threshold.ShamirSplitSecretShare;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A host tries to recover with too few shares, or with a record of its own. */
class RecoveryTest {
  private final KeyedEnclaves cluster = new KeyedEnclaves();
  private final Enclave locked = cluster.start(Role.KEYMGR, KeyedEnclaves.newBuild());

  @ParameterizedTest
  @CsvSource({"1,1", "1,3", "2,2", "2,3", "3,5", "5,5", "15,16"})
  void anyThresholdOfSharesOpensTheRootAndNoFewer(int threshold, int count) throws IOException {
    OwnerKeys owners = OwnerKeys.generate(threshold, count);
    Recovery recovery = KeyedEnclaves.createRoot(locked, owners).getRecovery();
    List<RecoveryShare> shares =
        IntStream.rangeClosed(1, count)
            .mapToObj(number -> KeymgrCaller.openShare(recovery, owners, number))
            .toList();
    for (int subset = 1; subset < 1 << count; subset++) {
      int chosen = subset;
      if (Integer.bitCount(chosen) >= threshold - 1) {
        ShamirSplitSecretShare[] some =
            shares.stream()
                .filter(it -> (chosen >> (it.getNumber() - 1) & 1) == 1)
                .map(it -> new ShamirSplitSecretShare(it.getValue().toByteArray(), it.getNumber()))
                .toArray(ShamirSplitSecretShare[]::new);
        byte[] key =
            ShamirSplitSecret.getInstance(ShamirSecretSplitter.Algorithm.AES, some).getSecret();
        assertThat(opens(recovery, Bytes.wrap(key))).isEqualTo(some.length >= threshold);
      }
    }
    assertThat(shares).allMatch(share -> opens(recovery, share.getValue()) == (threshold == 1));
    for (int given = 1; given <= threshold; given++) {
      assertThat(KeymgrCaller.greet(locked).submit(recovery, shares.get(count - given)))
          .isEqualTo(threshold - given);
    }
    assertThat(KeymgrCaller.greet(locked).proof().getCharter()).isEqualTo(recovery.getCharter());
  }

  @Test
  void aPlantedRootCannotTakeARealCharter() {
    OwnerKeys owners = OwnerKeys.generate(1, 1);
    Recovery real = KeyedEnclaves.createRoot(locked, owners).getRecovery();
    RootSecret own = PlantedRoot.rootLike(ClusterCharter.parse(real.getCharter()).fields());
    RootSecret claiming = own.toBuilder().setCharter(real.getCharter()).build();
    assertRefused(
        Reason.DAMAGED, () -> PlantedRoot.of(real.getCharter(), claiming).submitTo(locked));
    assertRefused(Reason.DAMAGED, () -> PlantedRoot.of(real.getCharter(), own).submitTo(locked));
    assertRefused(
        Reason.DAMAGED, () -> PlantedRoot.of(own.getCharter(), claiming).submitTo(locked));
    assertThat(KeymgrCaller.greet(locked).submit(real, KeymgrCaller.openShare(real, owners, 1)))
        .isZero();
  }

  @Test
  void aPlantedRootWithItsOwnCharterIsAnotherCluster() {
    RootSecret own = PlantedRoot.rootLike(cluster.charter.fields());
    PlantedRoot planted = PlantedRoot.of(own.getCharter(), own);
    assertRefused(Reason.INVALID, () -> planted.submitTo(cluster.keymgr()));
    assertThat(planted.submitTo(locked)).isZero();
    KeymgrCaller caller = KeymgrCaller.greet(locked);
    assertRefused(
        Reason.FORBIDDEN,
        () -> cluster.charter.requireMember(caller.channel(), Role.KEYMGR, caller.proof()));
  }

  @Test
  void aChangedCharterOpensNoShareAndLowersNoThreshold() {
    Recovery real = cluster.created.getRecovery();
    Recovery changed =
        real.toBuilder()
            .setCharter(
                Bytes.wrap(
                    Format.CHARTER.encode(
                        cluster.charter.fields().toBuilder().setThreshold(1).build())))
            .build();
    assertRefused(Reason.DAMAGED, () -> KeymgrCaller.openShare(changed, cluster.owners, 1));
    RecoveryShare share = KeymgrCaller.openShare(real, cluster.owners, 1);
    assertRefused(Reason.DAMAGED, () -> KeymgrCaller.greet(locked).submit(changed, share));
    assertThat(KeymgrCaller.greet(locked).submit(real, share)).isEqualTo(1);
  }

  private static boolean opens(Recovery recovery, ByteString key) {
    try {
      return Key.of(key)
              .aead()
              .decrypt(
                  Format.RECOVERABLE_ROOT,
                  recovery.getRootBox(),
                  Bytes.sha256(recovery.getCharter()))
              .length
          > 0;
    } catch (Refusal wrongKey) {
      return false;
    }
  }
}

package dev.hapax.enclave.keymgr;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.session.ClusterCharter;
import dev.hapax.crypto.Envelopes;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.keys.Recovery;
import dev.hapax.protocol.keys.RecoveryShare;
import dev.hapax.protocol.keys.RootSecret;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.bouncycastle.crypto.threshold.ShamirSecretSplitter;
import org.bouncycastle.crypto.threshold.ShamirSplitSecret;
import org.bouncycastle.crypto.threshold.ShamirSplitSecretShare;

/** Splits the root among its share holders (Shamir, over GF(256)), and combines their shares. */
final class RootRecovery {
  private final Map<Integer, ByteString> gathered = new HashMap<>();
  private Recovery gatheringFor = Recovery.getDefaultInstance();

  static Recovery split(RootSecret root) {
    ClusterCharter charter = ClusterCharter.parse(root.getCharter(), root.getAmendmentsList());
    ByteString key = Bytes.random(Key.BYTES);
    Recovery.Builder recovery =
        Recovery.newBuilder()
            .setCharter(charter.encoded())
            .setRevision(root.getRevision())
            .addAllAmendments(root.getAmendmentsList())
            .setRootBox(
                Key.of(key)
                    .aead()
                    .encrypt(Format.RECOVERABLE_ROOT, root.toByteArray(), charter.shareContext()));
    List<ByteString> holders = charter.terms().getShareHoldersList();
    List<ByteString> shares = sharesOf(key, charter.terms().getThreshold(), holders.size());
    for (int i = 0; i < holders.size(); i++) {
      // The context keeps a holder from opening a share under a charter that the host made up.
      recovery.addShares(
          Recovery.Share.newBuilder()
              .setEnvelope(
                  Envelopes.encrypt(
                      holders.get(i), shares.get(i).toByteArray(), charter.shareContext()))
              .setHash(Bytes.sha256(shares.get(i))));
    }
    return recovery.build();
  }

  /** Returns how many more shares are needed. */
  int add(Recovery recovery, RecoveryShare share) {
    int number = share.getNumber();
    Refusal.require(
        recovery.getSharesCount() <= Limits.MAX_SHARES
            && number >= 1
            && number <= recovery.getSharesCount()
            && share.getValue().size() == Key.BYTES
            && Bytes.sha256(share.getValue()).equals(recovery.getShares(number - 1).getHash()),
        "that share is not one of this cluster's");
    int threshold = ClusterCharter.of(recovery).terms().getThreshold();
    if (!recovery.equals(gatheringFor)) {
      gathered.clear();
      gatheringFor = recovery;
    }
    gathered.put(number, Bytes.detach(share.getValue()));
    return Math.max(0, threshold - gathered.size());
  }

  RootSecret combine() {
    ShamirSplitSecretShare[] shares =
        gathered.entrySet().stream()
            .map(
                share -> new ShamirSplitSecretShare(share.getValue().toByteArray(), share.getKey()))
            .toArray(ShamirSplitSecretShare[]::new);
    gathered.clear();
    try {
      byte[] key =
          ShamirSplitSecret.getInstance(ShamirSecretSplitter.Algorithm.AES, shares).getSecret();
      RootSecret root =
          Key.of(Bytes.wrap(key))
              .aead()
              .decrypt(
                  Format.RECOVERABLE_ROOT,
                  RootSecret.parser(),
                  gatheringFor.getRootBox(),
                  ClusterCharter.of(gatheringFor).shareContext());
      if (!root.getCharter().equals(gatheringFor.getCharter())
          || !root.getAmendmentsList().equals(gatheringFor.getAmendmentsList())) {
        throw Refusal.damaged("the recovered root is of another cluster");
      }
      return root;
    } catch (IOException e) {
      throw new IllegalStateException(e);
    }
  }

  private static List<ByteString> sharesOf(ByteString secret, int threshold, int count) {
    var splitter =
        ShamirSecretSplitter.getInstance(
            ShamirSecretSplitter.Algorithm.AES, Key.BYTES, new SecureRandom());
    List<ByteString> shares = new ArrayList<>();
    try {
      for (ShamirSplitSecretShare share :
          splitter.resplit(secret.toByteArray(), threshold, count).getSecretShares()) {
        shares.add(Bytes.wrap(share.getEncoded()));
      }
    } catch (IOException e) {
      throw new IllegalStateException(e);
    }
    return shares;
  }
}

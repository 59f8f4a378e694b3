package dev.hapax.enclave.hostile;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Signatures;
import dev.hapax.enclave.rig.KeymgrCaller;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.keys.Charter;
import dev.hapax.protocol.keys.KeyPair;
import dev.hapax.protocol.keys.Recovery;
import dev.hapax.protocol.keys.RecoveryShare;
import dev.hapax.protocol.keys.RootSecret;

/** A recovery record of a host's own making, whose one share is the key of its box. */
record PlantedRoot(Recovery recovery, RecoveryShare share) {
  static PlantedRoot of(ByteString charter, RootSecret root) {
    ByteString key = Bytes.random(Key.BYTES);
    ByteString box =
        Key.of(key)
            .aead()
            .encrypt(Format.RECOVERABLE_ROOT, root.toByteArray(), Bytes.sha256(charter));
    return new PlantedRoot(
        Recovery.newBuilder()
            .setCharter(charter)
            .setRootBox(box)
            .addShares(Recovery.Share.newBuilder().setHash(Bytes.sha256(key)))
            .build(),
        RecoveryShare.newBuilder().setNumber(1).setValue(key).build());
  }

  /** A root that agrees with its charter, which is the given one but for identity and threshold. */
  static RootSecret rootLike(Charter model) {
    KeyPair identity = Signatures.generate();
    Charter charter =
        model.toBuilder().setIdentityKey(identity.getPublicKey()).setThreshold(1).build();
    return RootSecret.newBuilder()
        .setCharter(Bytes.wrap(Format.CHARTER.encode(charter)))
        .setIdentityKey(identity.getPrivateKey())
        .addRootKeys(Bytes.random(Key.BYTES))
        .build();
  }

  int submitTo(Enclave keymgr) {
    return KeymgrCaller.greet(keymgr).submit(recovery, share);
  }
}

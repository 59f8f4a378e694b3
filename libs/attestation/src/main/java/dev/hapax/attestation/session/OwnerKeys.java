package dev.hapax.attestation.session;

import dev.hapax.crypto.Envelopes;
import dev.hapax.crypto.Signatures;
import dev.hapax.protocol.Armor;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.calls.Owners;
import dev.hapax.protocol.keys.KeyPair;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The secrets that a cluster's owner makes before it exists. The cluster sees their public halves.
 */
public record OwnerKeys(KeyPair owner, List<KeyPair> shareHolders, int threshold) {
  public static OwnerKeys generate(int threshold, int shares) {
    ClusterCharter.requireShares(threshold, shares);
    return new OwnerKeys(
        Signatures.generate(),
        Stream.generate(Envelopes::generate).limit(shares).toList(),
        threshold);
  }

  public Owners publicPart() {
    return Owners.newBuilder()
        .setOwnerKey(owner.getPublicKey())
        .addAllShareHolders(shareHolders.stream().map(KeyPair::getPublicKey).toList())
        .setThreshold(threshold)
        .build();
  }

  /** Returns the text of each file that the owner must keep, by file name. */
  public Map<String, String> files() {
    Map<String, String> files = new LinkedHashMap<>();
    files.put(
        "owner.key",
        "# Approves enclave builds, and so decides which code gets the keys.\n"
            + Armor.encode(Format.OWNER_KEY, owner)
            + "\n");
    for (int i = 0; i < shareHolders.size(); i++) {
      files.put(
          "share-" + (i + 1) + ".key",
          "# Any %d of the %d shares recover the root key. Keep them apart.\n%s\n"
              .formatted(
                  threshold,
                  shareHolders.size(),
                  Armor.encode(Format.SHARE_KEY, shareHolders.get(i))));
    }
    return files;
  }

  @Override
  public String toString() {
    return "owner keys, %d of %d".formatted(threshold, shareHolders.size());
  }
}

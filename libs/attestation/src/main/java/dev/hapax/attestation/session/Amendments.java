package dev.hapax.attestation.session;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Signatures;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.keys.Amendment;
import dev.hapax.protocol.keys.Charter;
import dev.hapax.protocol.keys.CharterTerms;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The owner's signed changes to a charter, once they have been checked.
 *
 * @param ownerChanges the amendments that replaced the owner key
 * @param terms the terms that hold now
 */
public record Amendments(List<Amendment> list, List<Amendment> ownerChanges, CharterTerms terms) {
  private static final String PURPOSE = "amendment";
  private static final int MAX_AMENDMENTS = 32;

  /** This leaves room for some 1,600 withdrawals. */
  private static final int MAX_BYTES = 64 * 1024;

  static Amendments check(ByteString clusterId, Charter charter, List<Amendment> list) {
    Refusal.require(
        list.size() <= MAX_AMENDMENTS
            && list.stream().mapToInt(Amendment::getSerializedSize).sum() <= MAX_BYTES,
        "a cluster has at most 31 changes of its owner key, and 64 KiB of amendments");
    CharterTerms terms =
        CharterTerms.newBuilder()
            .setOwnerKey(charter.getOwnerKey())
            .addAllShareHolders(charter.getShareHoldersList())
            .setThreshold(charter.getThreshold())
            .build();
    List<Amendment> checked = new ArrayList<>();
    List<Amendment> ownerChanges = new ArrayList<>();
    for (Amendment given : list) {
      // The bytes are copied, so that they do not keep a whole call in memory.
      Amendment amendment =
          Amendment.newBuilder()
              .setTerms(Bytes.detach(given.getTerms()))
              .setSignature(Bytes.detach(given.getSignature()))
              .build();
      Refusal.forbidUnless(
          Signatures.verify(
              terms.getOwnerKey(),
              amendment.getSignature(),
              PURPOSE,
              clusterId,
              amendment.getTerms()),
          "the amendment is not signed by this cluster's owner");
      CharterTerms next = Format.TERMS.decode(amendment.getTerms(), CharterTerms.parser());
      Refusal.require(next.getNumber() > terms.getNumber(), "the amendments are out of order");
      checked.add(amendment);
      if (!next.getOwnerKey().equals(terms.getOwnerKey())) {
        ownerChanges.add(amendment);
      }
      terms = next;
    }
    return new Amendments(List.copyOf(checked), List.copyOf(ownerChanges), terms);
  }

  /** Returns the changes of owner key, followed by a new amendment with the changed terms. */
  List<Amendment> followedBy(
      ByteString clusterId, ByteString ownerPrivateKey, CharterTerms.Builder changed) {
    ByteString encoded =
        Bytes.wrap(Format.TERMS.encode(changed.setNumber(terms.getNumber() + 1).build()));
    Amendment next =
        Amendment.newBuilder()
            .setTerms(encoded)
            .setSignature(Signatures.sign(ownerPrivateKey, PURPOSE, clusterId, encoded))
            .build();
    return Stream.concat(ownerChanges.stream(), Stream.of(next)).toList();
  }

  /** Nothing that a replaced owner key signs comes after its replacement, whatever its number. */
  boolean supersede(Amendments other) {
    int shared = Math.min(ownerChanges.size(), other.ownerChanges.size());
    Refusal.forbidUnless(
        ownerChanges.subList(0, shared).equals(other.ownerChanges.subList(0, shared)),
        "the cluster's owner key has been replaced by two different ones; one side has stolen it");
    return ownerChanges.size() == other.ownerChanges.size()
        ? terms.getNumber() > other.terms.getNumber()
        : ownerChanges.size() > other.ownerChanges.size();
  }
}

package dev.hapax.enclave.chunkkeys;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Envelopes;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Quorum;
import dev.hapax.enclave.keymgr.ChunkSecret;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.chunkkeys.DealtKey;
import dev.hapax.protocol.chunkkeys.KeyGroup;
import dev.hapax.protocol.chunkkeys.Roster;
import dev.hapax.protocol.chunkkeys.Ticket;
import dev.hapax.protocol.keys.Envelope;
import dev.hapax.protocol.keys.KeyPair;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * One member of a group of key managers, each with its own root key. The first member of each
 * subset makes that subset's key and deals it to the rest, so no party ever holds all keys.
 */
final class GroupMember {
  private final Key secret;
  private final KeyPair pair;

  GroupMember(ChunkSecret secret) {
    this.secret = secret.key();
    pair = Envelopes.derive(secret.key().derive("member"));
  }

  ByteString publicKey() {
    return pair.getPublicKey();
  }

  Ticket.Builder alone() {
    return ticket(Quorum.ALONE, 0)
        .putSubsetKeys(Quorum.ALONE.everyone(), Bytes.wrap(secret.expand(Key.BYTES, "alone")));
  }

  /** Anyone may ask for this, since a key is bound to one roster and only members decrypt it. */
  List<DealtKey> deal(Roster roster) {
    Quorum quorum = quorumOf(roster);
    int self = placeIn(roster);
    List<DealtKey> dealt = new ArrayList<>();
    quorum
        .answeredBy(self, quorum.everyone())
        .forEach(subset -> {
          ByteString name = nameOf(roster, subset);
          quorum
              .membersOf(subset)
              .filter(member -> member != self)
              .forEach(member ->
                  dealt.add(
                      DealtKey.newBuilder()
                          .setSubset(subset)
                          .setMember(member)
                          .setEnvelope(
                              Envelopes.encrypt(roster.getMembers(member), ownKey(name), name))
                          .build()));
        });
    return dealt;
  }

  /** The keys depend on every byte of the group, so a forged envelope only makes another group. */
  Ticket.Builder join(ByteString encoded) {
    KeyGroup group = Format.KEY_GROUP.decode(encoded, KeyGroup.parser());
    Quorum quorum = quorumOf(group.getRoster());
    int self = placeIn(group.getRoster());
    Ticket.Builder ticket = ticket(quorum, self);
    quorum
        .subsetsOf(self)
        .forEach(subset -> {
          ByteString name = nameOf(group.getRoster(), subset);
          byte[] key =
              Quorum.firstOf(subset) == self
                  ? ownKey(name)
                  : Envelopes.decrypt(pair.getPrivateKey(), envelopeIn(group, subset, self), name);
          ticket.putSubsetKeys(
              subset,
              Bytes.wrap(
                  Key.of(Bytes.wrap(key)).expand(Key.BYTES, "in group", Bytes.sha256(encoded))));
        });
    return ticket;
  }

  private byte[] ownKey(ByteString subsetName) {
    return secret.expand(Key.BYTES, "subset", subsetName);
  }

  private int placeIn(Roster roster) {
    int place = roster.getMembersList().indexOf(publicKey());
    Refusal.require(place >= 0, "this key manager is not a member of the group");
    return place;
  }

  private static Quorum quorumOf(Roster roster) {
    var quorum = new Quorum(roster.getQuorum(), roster.getMembersCount());
    Refusal.require(
        Set.copyOf(roster.getMembersList()).size() == quorum.members(),
        "a key manager is in the group twice");
    return quorum;
  }

  private static Envelope envelopeIn(KeyGroup group, int subset, int member) {
    List<DealtKey> own =
        group.getDealtList().stream()
            .filter(it -> it.getSubset() == subset && it.getMember() == member)
            .toList();
    Refusal.require(
        own.size() == 1, "the group must have one key for each of this key manager's subsets");
    return own.getFirst().getEnvelope();
  }

  private static ByteString nameOf(Roster roster, int subset) {
    return Bytes.sha256(roster.toByteString()).concat(Bytes.ofInt(subset));
  }

  private static Ticket.Builder ticket(Quorum quorum, int member) {
    return Ticket.newBuilder()
        .setQuorum(quorum.needed())
        .setMembers(quorum.members())
        .setMember(member);
  }
}

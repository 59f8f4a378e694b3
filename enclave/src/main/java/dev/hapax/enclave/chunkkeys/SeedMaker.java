package dev.hapax.enclave.chunkkeys;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Prf;
import dev.hapax.crypto.Quorum;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.ClientEncryptionLimits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.chunkkeys.KeyQuery;
import dev.hapax.protocol.chunkkeys.Ticket;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Computes one key manager's shares of chunks' seeds. It is not thread-safe. */
final class SeedMaker {
  private final Quorum quorum;
  private final int member;
  private final Map<Integer, Prf> bySubset = new HashMap<>();

  SeedMaker(Ticket ticket) {
    quorum = new Quorum(ticket.getQuorum(), ticket.getMembers());
    member = ticket.getMember();
    ticket.getSubsetKeysMap().forEach((subset, key) -> bySubset.put(subset, Key.of(key).prf()));
  }

  void requireWellFormed(KeyQuery query, int chunks) {
    Refusal.require(
        chunks >= 1 && chunks <= ClientEncryptionLimits.MAX_BATCH_KEYS,
        "a batch has 1 to " + ClientEncryptionLimits.MAX_BATCH_KEYS + " chunks");
    int choices = query.getThetasCount() + query.getCopiesCount();
    Refusal.require(
        choices == 0 || (choices == chunks && query.getThetasCount() * query.getCopiesCount() == 0),
        "a batch has a θ for each chunk, a copy for each, or neither");
    int asked = query.getAsked();
    Refusal.require(
        (asked & ~quorum.everyone()) == 0
            && Quorum.has(asked, member)
            && Integer.bitCount(asked) >= quorum.needed(),
        "the key managers that are asked must be a quorum, and include this one");
  }

  /** Returns the shares. {@code newest} has each chunk's newest copy, if chunks were counted. */
  ByteString sharesOf(KeyQuery query, List<ByteString> hashes, List<Integer> newest) {
    List<Prf> own =
        quorum
            .answeredBy(member, query.getAsked())
            .mapToObj(subset -> requireNonNull(bySubset.get(subset)))
            .toList();
    ByteBuffer shares = ByteBuffer.allocate(hashes.size() * Prf.BYTES);
    ByteBuffer input = ByteBuffer.allocate(ClientEncryptionLimits.HASH_BYTES + Integer.BYTES);
    for (int i = 0; i < hashes.size(); i++) {
      int copy =
          !newest.isEmpty()
              ? Quorum.copyFor(query.getThetas(i), newest.get(i))
              : query.getCopiesCount() > 0 ? query.getCopies(i) : 0;
      hashes.get(i).copyTo(input.clear());
      input.putInt(copy);
      byte[] share = new byte[Prf.BYTES];
      for (Prf prf : own) {
        Bytes.xorInto(share, prf.of(input.array(), 0, input.capacity()).toByteArray());
      }
      shares.put(share);
    }
    return Bytes.wrap(shares.array());
  }
}

package dev.hapax.enclave.shard;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.segment.Answered;
import dev.hapax.enclave.segment.ShardMessages;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.shard.Offer;
import java.util.List;
import java.util.stream.Stream;

/** The chunks that an upload asks about before it sends any. */
final class Offered implements Subject {
  private final ShardMessages exchange;
  private final ByteString id;
  private final long sender;
  private final List<ByteString> fingerprints;
  private List<Copy> copies = List.of();
  private long countedIn;

  Offered(ShardMessages exchange, Offer offer) {
    this.exchange = exchange;
    id = Bytes.detach(offer.getId());
    ShardMessages.Question question = exchange.decryptOffer(offer);
    sender = question.sender();
    fingerprints = question.fingerprints();
  }

  @Override
  public int chunks() {
    return fingerprints.size();
  }

  @Override
  public Stream<ByteString> fingerprints() {
    return fingerprints.stream();
  }

  @Override
  public int writes(long mark) {
    return chunks();
  }

  @Override
  public int lostChunks() {
    return 0;
  }

  @Override
  public void ask(IndexLookup lookup, Tally tally) {
    countedIn = tally.countedIn();
    copies = fingerprints.stream().map(tally::count).toList();
    copies.forEach(copy -> lookup.want(copy, sender, true));
  }

  @Override
  public void answer(IndexLookup lookup, long generation, LookupResult.Builder result) {
    List<Answered.Place> places =
        copies.stream()
            .map(it ->
                new Answered.Place(it.number(), lookup.addressOf(it), lookup.hasSent(sender, it)))
            .toList();
    result.setAnswer(exchange.encryptAnswer(id, generation, new Answered(countedIn, places)));
  }
}

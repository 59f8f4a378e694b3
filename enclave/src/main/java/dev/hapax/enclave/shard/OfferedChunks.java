package dev.hapax.enclave.shard;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.segment.OfferAnswer;
import dev.hapax.enclave.segment.ShardMessages;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.shard.Offer;
import java.util.List;
import java.util.stream.Stream;

/** A look-up for the chunks that an upload asks about before it sends any. */
final class OfferedChunks implements LookupInput {
  private final ShardMessages messages;
  private final ByteString id;
  private final long sender;
  private final List<ByteString> fingerprints;
  private List<Copy> copies = List.of();
  private long countedIn;

  OfferedChunks(ShardMessages messages, Offer offer) {
    this.messages = messages;
    id = Bytes.detach(offer.getId());
    ShardMessages.OfferContent content = messages.decryptOffer(offer);
    sender = content.sender();
    fingerprints = content.fingerprints();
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
  public int writes(long epochId) {
    return chunks();
  }

  @Override
  public int lostChunks() {
    return 0;
  }

  @Override
  public void addTo(IndexLookup lookup, BatchCounter counter) {
    countedIn = counter.countedIn();
    copies = fingerprints.stream().map(counter::count).toList();
    copies.forEach(copy -> lookup.want(copy, sender, true));
  }

  @Override
  public void complete(IndexLookup lookup, long generation, LookupResult.Builder result) {
    List<OfferAnswer.ChunkStatus> statuses =
        copies.stream()
            .map(it ->
                new OfferAnswer.ChunkStatus(
                    it.number(), lookup.addressOf(it), lookup.hasSent(sender, it)))
            .toList();
    result.setAnswer(messages.encryptAnswer(id, generation, new OfferAnswer(countedIn, statuses)));
  }
}

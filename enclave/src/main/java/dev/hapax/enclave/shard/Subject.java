package dev.hapax.enclave.shard;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.segment.ShardMessages;
import dev.hapax.protocol.calls.BeginLookup;
import dev.hapax.protocol.calls.LookupResult;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What a look-up is about: an offer, or segments that lie in a container. */
sealed interface Subject permits Offered, Written {
  static Subject open(
      ZoneKeys zone, ShardMessages exchange, BeginLookup request, Predicate<ByteString> isOwn) {
    return request.hasOffer()
        ? new Offered(exchange, request.getOffer())
        : new Written(zone, exchange, request.getWritten(), isOwn);
  }

  int chunks();

  Stream<ByteString> fingerprints();

  /** How many of its chunks are writes that the epoch of this mark has yet to count. */
  int writes(long countedIn);

  int lostChunks();

  /** Counts its writes, and says which copies it needs to know about. */
  void ask(IndexLookup lookup, Tally tally);

  void answer(IndexLookup lookup, long generation, LookupResult.Builder result);
}

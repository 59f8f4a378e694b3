package dev.hapax.enclave.shard;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.segment.ShardMessages;
import dev.hapax.protocol.calls.BeginLookup;
import dev.hapax.protocol.calls.LookupResult;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What a look-up is about: an offer, or segments that lie in a container. */
sealed interface LookupInput permits OfferedChunks, WrittenSegments {
  static LookupInput open(
      ZoneKeys zone, ShardMessages messages, BeginLookup request, Predicate<ByteString> isOwn) {
    return request.hasOffer()
        ? new OfferedChunks(messages, request.getOffer())
        : new WrittenSegments(zone, messages, request.getWritten(), isOwn);
  }

  int chunks();

  Stream<ByteString> fingerprints();

  /** Returns how many of the chunks are writes that this epoch has not counted yet. */
  int writes(long countedIn);

  int lostChunks();

  /** Counts the writes, and adds the copies that it needs to the look-up. */
  void addTo(IndexLookup lookup, BatchCounter counter);

  void complete(IndexLookup lookup, long generation, LookupResult.Builder result);
}

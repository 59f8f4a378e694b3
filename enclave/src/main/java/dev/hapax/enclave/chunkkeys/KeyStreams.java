package dev.hapax.enclave.chunkkeys;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.call.LruCache;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.SequencedSet;

/**
 * The key streams by nonce. An evicted stream starts again from its ticket. The host could then
 * replay an old batch, which is counted once more, but only its client can read the answer.
 */
final class KeyStreams {
  private static final int MAX_STREAMS = 4096;

  /** Each prepared stream holds up to 150 KiB of masks. */
  private static final int MAX_PREPARED = 256;

  private final LruCache<ByteString, KeyStream> byNonce = new LruCache<>(MAX_STREAMS);
  private final SequencedSet<KeyStream> prepared = new LinkedHashSet<>();

  Optional<KeyStream> find(ByteString nonce, Requester requester, int version) {
    return byNonce.get(nonce).filter(it -> it.isOf(requester, version));
  }

  /** Call this only after a batch has been authenticated, so that forgeries evict no stream. */
  void keep(KeyStream stream) {
    byNonce.put(stream.nonce(), stream);
  }

  synchronized void prepare(ByteString nonce) {
    byNonce
        .get(nonce)
        .ifPresent(stream -> {
          stream.prepare();
          prepared.addLast(stream);
          if (prepared.size() > MAX_PREPARED) {
            prepared.removeFirst().dropMasks();
          }
        });
  }
}

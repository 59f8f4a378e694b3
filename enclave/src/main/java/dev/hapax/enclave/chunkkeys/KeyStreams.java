package dev.hapax.enclave.chunkkeys;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.call.Recent;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.SequencedSet;

/**
 * The index of nonces. A stream that drops out of it starts again from its ticket. The host could
 * then replay an old batch, which is counted once more and answered for that client alone.
 */
final class KeyStreams {
  private static final int MAX_STREAMS = 4096;

  /** Each holds up to 150 KiB of masks. */
  private static final int MAX_PREPARED = 256;

  private final Recent<ByteString, KeyStream> byNonce = new Recent<>(MAX_STREAMS);
  private final SequencedSet<KeyStream> prepared = new LinkedHashSet<>();

  Optional<KeyStream> find(ByteString nonce, Client client, int version) {
    return byNonce.get(nonce).filter(it -> it.isOf(client, version));
  }

  /** Only once a batch has opened, so that forgeries push nothing out. */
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

package dev.hapax.enclave.keys;

import com.google.protobuf.ByteString;
import dev.hapax.chunking.Packing;
import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.CheckpointBox;

/**
 * Hides the catalog's checkpoints from the blob store, which is told no names. The host knows them.
 */
public final class CheckpointBoxes {
  private static final int MAX_CONTENT_BYTES = 4 << 20;

  private final Keyring keyring;

  public CheckpointBoxes(Keyring keyring) {
    this.keyring = keyring;
  }

  public void register(Dispatcher calls) {
    calls.on(Calls.SEAL_CHECKPOINT, this::seal);
    calls.on(Calls.OPEN_CHECKPOINT, this::open);
  }

  private CheckpointBox seal(CheckpointBox request) {
    Refusal.require(
        request.getContent().size() <= MAX_CONTENT_BYTES, "a checkpoint's part is at most 4 MiB");
    byte[] packed = Packing.pack(request.getContent().toByteArray());
    return result(
        keyring.checkpointKeys().encrypt(Format.CHECKPOINT_BOX, packed, request.getContext()));
  }

  private CheckpointBox open(CheckpointBox request) {
    byte[] packed =
        keyring
            .checkpointKeys()
            .decrypt(Format.CHECKPOINT_BOX, request.getContent(), request.getContext());
    return result(ByteString.copyFrom(Packing.unpack(packed)));
  }

  private static CheckpointBox result(ByteString content) {
    return CheckpointBox.newBuilder().setContent(content).build();
  }
}

package dev.hapax.sdk.encrypted;

import com.google.protobuf.ByteString;
import dev.hapax.chunking.Cutter;
import dev.hapax.crypto.CipherWarmUp;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.keys.Storage;
import dev.hapax.protocol.sealed.EnclaveMessage;
import dev.hapax.sdk.chunkkeys.KeyManagers;
import dev.hapax.sdk.prover.ClientProver;
import dev.hapax.sdk.transport.UploadSource;
import dev.hapax.sdk.trust.AttestedPeer;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** One attempt at an upload: a pipeline that cuts, compresses, gets keys, encrypts and claims. */
final class EncryptedUpload {
  private static final int BLOCK_BYTES = 1 << 20;

  /** A slow source's windows are sent early, or the server would take the session for dead. */
  private static final Duration MAX_WINDOW_AGE = Duration.ofSeconds(20);

  /** What an upload works with. The key managers are contacted only if the object has chunks. */
  record Context(
      AttestedPeer server,
      Supplier<KeyManagers> keys,
      RecipeBoxes boxes,
      int part,
      ClientProver.Voucher voucher) {}

  private final Context context;
  private final ClaimSender sender;
  private final WindowMemory memory;
  private final OrderedTasks<PackedStrip> packing =
      new OrderedTasks<>(4 * Runtime.getRuntime().availableProcessors(), this::add);
  private final OrderedTasks<WindowBuilder.Encrypted> encrypting;
  private WindowBuilder window = new WindowBuilder();
  private long windowStartNanos = System.nanoTime();

  EncryptedUpload(Context context, ClaimSender sender, WindowMemory memory) {
    this.memory = memory;
    this.context = context;
    this.sender = sender;
    encrypting = new OrderedTasks<>(2, sender::claim);
  }

  EnclaveMessage send(UploadSource.Attempt body) {
    byte[] head = new byte[Limits.TINY_BYTES + 1];
    int length = body.fill(head);
    if (length == head.length) {
      cut(head, body);
    } else if (length > 0) {
      window.add(PackedStrip.literal(ByteString.copyFrom(head, 0, length)));
    }
    encrypt(true);
    encrypting.deliverAll();
    return sender.awaitStored();
  }

  private void cut(byte[] head, UploadSource.Attempt body) {
    Storage storage = context.server().zone().getStorage();
    var cutter = new Cutter(context.keys().get().chunker(), storage.getTarAware());
    var strips =
        new StripCutter(strip -> packing.start(() -> strip.pack(storage.getCompressionLevel())));
    cutter.feed(head, 0, head.length, false, strips);
    byte[] block = new byte[BLOCK_BYTES];
    for (boolean last = false; !last; ) {
      int length = body.fill(block);
      last = length < block.length;
      CipherWarmUp.forTransferOf(body.count());
      cutter.feed(block, 0, length, last, strips);
      if (isOld()) {
        packing.deliverAll();
        encrypting.deliverAll();
      }
      encrypting.deliverReady();
    }
    strips.finish();
    packing.deliverAll();
  }

  /** Adds a strip. Only the next strip closes a window, so the last window is never empty. */
  private void add(PackedStrip strip) {
    if (!window.isEmpty() && (isOld() || !window.hasRoomFor(strip, sender.windowBytes()))) {
      encrypt(false);
    }
    window.add(strip);
  }

  private void encrypt(boolean last) {
    WindowBuilder full = window;
    memory.take(full.chunkBytes(), encrypting::deliverAll);
    AttestedPeer server = context.server();
    encrypting.start(() -> {
      List<ByteString> fingerprints = full.fingerprints();
      List<ByteString> keys =
          fingerprints.isEmpty()
              ? List.of()
              : context.keys().get().keysFor(fingerprints, server.zone().getPrivacy().hasTuned());
      return full.encrypt(keys, context.boxes(), context.part(), last, context.voucher());
    });
    window = new WindowBuilder();
    windowStartNanos = System.nanoTime();
  }

  private boolean isOld() {
    return System.nanoTime() - windowStartNanos > MAX_WINDOW_AGE.toNanos();
  }
}

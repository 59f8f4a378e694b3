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
import dev.hapax.sdk.trust.Counterpart;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** One attempt at an upload: cuts, compresses, gets keys, encrypts and claims, all at once. */
final class EncryptedUpload {
  private static final int BLOCK_BYTES = 1 << 20;

  /** A slow source's windows go out early, or the server would take the session for dead. */
  private static final Duration MAX_WINDOW_AGE = Duration.ofSeconds(20);

  /** The key managers are asked for only if the object has chunks. */
  record Tools(
      Counterpart server,
      Supplier<KeyManagers> keys,
      RecipeBoxes boxes,
      int part,
      ClientProver.Voucher voucher) {}

  private final Tools tools;
  private final ClaimSender sender;
  private final WindowMemory memory;
  private final Tasks<PackedStrip> packing =
      new Tasks<>(4 * Runtime.getRuntime().availableProcessors(), this::add);
  private final Tasks<WindowDraft.Ready> encrypting;
  private WindowDraft draft = new WindowDraft();
  private long draftedSince = System.nanoTime();

  EncryptedUpload(Tools tools, ClaimSender sender, WindowMemory memory) {
    this.memory = memory;
    this.tools = tools;
    this.sender = sender;
    encrypting = new Tasks<>(2, sender::claim);
  }

  EnclaveMessage send(UploadSource.Attempt body) {
    byte[] head = new byte[Limits.TINY_BYTES + 1];
    int length = body.fill(head);
    if (length == head.length) {
      cut(head, body);
    } else if (length > 0) {
      draft.add(PackedStrip.literal(ByteString.copyFrom(head, 0, length)));
    }
    encrypt(true);
    encrypting.handOnAll();
    return sender.awaitStored();
  }

  private void cut(byte[] head, UploadSource.Attempt body) {
    Storage storage = tools.server().zone().getStorage();
    var cutter = new Cutter(tools.keys().get().chunker(), storage.getTarAware());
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
        packing.handOnAll();
        encrypting.handOnAll();
      }
      encrypting.handOnReady();
    }
    strips.finish();
    packing.handOnAll();
  }

  /** A window is closed only by the strip after it, so the last one is never empty. */
  private void add(PackedStrip strip) {
    if (!draft.isEmpty() && (isOld() || !draft.hasRoomFor(strip, sender.windowBytes()))) {
      encrypt(false);
    }
    draft.add(strip);
  }

  private void encrypt(boolean last) {
    WindowDraft full = draft;
    memory.take(full.chunkBytes(), encrypting::handOnAll);
    Counterpart server = tools.server();
    encrypting.start(() -> {
      List<ByteString> fingerprints = full.fingerprints();
      List<ByteString> keys =
          fingerprints.isEmpty()
              ? List.of()
              : tools.keys().get().keysFor(fingerprints, server.zone().getPrivacy().hasTuned());
      return full.encrypt(keys, tools.boxes(), tools.part(), last, tools.voucher());
    });
    draft = new WindowDraft();
    draftedSince = System.nanoTime();
  }

  private boolean isOld() {
    return System.nanoTime() - draftedSince > MAX_WINDOW_AGE.toNanos();
  }
}

package dev.hapax.enclave.upload;

import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.enclave.call.Handles;
import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.enclave.keys.Keyring;
import dev.hapax.enclave.keys.TenantKeys;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.calls.Begun;

/** The upload calls. */
public final class Uploads {
  private static final int MAX_BEGIN_BYTES = 2 * Limits.MAX_METADATA_BYTES + 8 * 1024;

  private final Keyring keyring;
  private final Handles<Upload> uploads = new Handles<>("upload", Limits.MAX_TRANSFERS);
  private final MemoryBudget memory = new MemoryBudget("uploads", Limits.MAX_UPLOAD_MEMORY);

  public Uploads(Keyring keyring) {
    this.keyring = keyring;
  }

  public void register(Dispatcher calls) {
    calls.on(Calls.BEGIN_UPLOAD, this::begin);
    calls.on(Calls.FEED, request -> uploads.get(request.getUpload()).feed(request));
    calls.on(Calls.PACK, request -> uploads.get(request.getUpload()).pack(request));
    calls.on(Calls.SEAL_WINDOW, request -> uploads.get(request.getUpload()).seal(request));
    calls.on(
        Calls.FINISH_UPLOAD,
        request -> uploads.get(request.getUpload()).finish(request.getModifiedMillis()));
    calls.accept(
        Calls.CLOSE_UPLOAD, handle -> uploads.remove(handle.getId()).ifPresent(Upload::close));
  }

  private Begun begin(BeginUpload request) {
    Refusal.require(
        request.getShards() >= 1 && request.getShards() <= Limits.SLOTS,
        "there are 1 to 256 shards");
    Refusal.require(
        request.getSerializedSize() <= MAX_BEGIN_BYTES, "the name and metadata are too large");
    TenantKeys tenant = keyring.tenant(request.getName().getTenantId());
    return Begun.newBuilder()
        .setUpload(uploads.add(new Upload(request, tenant, memory)))
        .setZoneId(tenant.zone().id())
        .build();
  }
}

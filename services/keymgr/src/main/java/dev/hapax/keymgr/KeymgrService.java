package dev.hapax.keymgr;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.bridge.EnclaveClient;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.calls.ReleaseKeys;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keymgr.KeymgrReply;
import dev.hapax.protocol.keymgr.KeymgrRequest;
import dev.hapax.protocol.keys.WrappedKey;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/** Keymgr's host: keeps wrapped keys in the blob store, and relays sessions to its enclave. */
public final class KeymgrService {
  private final EnclaveClient enclave;
  private final BlobStore blobs;
  private final ByteString clusterId;

  /** The hash of the ingest credential counts only on the first start, which binds it for good. */
  public KeymgrService(
      EnclaveClient enclave, BlobStore blobs, Path keyFolder, ByteString ingestCredentialHash)
      throws IOException {
    this.enclave = enclave;
    this.blobs = blobs;
    clusterId = Bytes.sha256(new RootKeyFile(enclave, blobs, keyFolder).load(ingestCredentialHash));
  }

  public ByteString clusterId() {
    return clusterId;
  }

  /** The handler for this service's RPC server. */
  public byte[] handle(byte[] bytes) {
    KeymgrRequest request = Format.KEYMGR_REQUEST.decode(bytes, KeymgrRequest.parser());
    KeymgrReply.Builder reply = KeymgrReply.newBuilder();
    switch (request.getRequestCase()) {
      case ACCEPT_SESSION ->
          reply.setFrame(enclave.call(Calls.ACCEPT_SESSION, request.getAcceptSession()));
      case ADMIT_SESSION -> enclave.call(Calls.ADMIT_SESSION, request.getAdmitSession());
      case RELEASE -> reply.setFrame(release(request.getRelease()));
      case CREATE_ZONE ->
          reply.setId(
              store(enclave.call(Calls.CREATE_ZONE, request.getCreateZone()), BlobNames::zoneKey));
      case CREATE_TENANT -> {
        WrappedKey zone = load(BlobNames.zoneKey(request.getCreateTenant()));
        reply.setId(store(enclave.call(Calls.CREATE_TENANT, zone), BlobNames::tenantKey));
      }
      case REQUEST_NOT_SET -> throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown keymgr request");
    }
    return Format.KEYMGR_REPLY.encode(reply.build());
  }

  private Frame release(KeymgrRequest.Release request) {
    ReleaseKeys.Builder keys = ReleaseKeys.newBuilder().setSession(request.getSession());
    ByteString zoneId = request.getZoneId();
    if (request.hasTenantId()) {
      keys.setTenant(load(BlobNames.tenantKey(request.getTenantId())));
      zoneId = keys.getTenant().getZoneId();
    }
    return enclave.call(Calls.RELEASE_KEYS, keys.setZone(load(BlobNames.zoneKey(zoneId))).build());
  }

  private ByteString store(WrappedKey key, Function<ByteString, String> naming) {
    blobs.put(naming.apply(key.getId()), List.of(Bytes.wrap(Format.WRAPPED_KEY.encode(key))));
    return key.getId();
  }

  private WrappedKey load(String name) {
    return Format.WRAPPED_KEY.decode(blobs.read(name), WrappedKey.parser());
  }
}

package dev.hapax.bridge;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.CreateZone;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.calls.ServeKeys;
import dev.hapax.protocol.chunkkeys.KeyReply;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keymgr.KeymgrReply;
import dev.hapax.protocol.keymgr.KeymgrRequest;
import dev.hapax.protocol.keymgr.OwnerReply;
import dev.hapax.protocol.keymgr.OwnerRequest;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Sends requests to keymgr's host, over any transport of bytes. */
public final class KeymgrClient {
  private final UnaryOperator<byte[]> transport;

  /** The id is cached, since it never changes. */
  private volatile Optional<ByteString> clusterId = Optional.empty();

  public KeymgrClient(UnaryOperator<byte[]> transport) {
    this.transport = transport;
  }

  /** Returns the zone's id. */
  public ByteString createZone(CreateZone zone) {
    return ask(KeymgrRequest.newBuilder().setCreateZone(zone)).getId();
  }

  /** Returns the tenant's id. */
  public ByteString createTenant(ByteString zoneId) {
    return ask(KeymgrRequest.newBuilder().setCreateTenant(zoneId)).getId();
  }

  /** Adds a data key, and returns its version. */
  public int rotateZone(ByteString zoneId) {
    return ask(KeymgrRequest.newBuilder().setRotateZone(zoneId)).getKeyVersion();
  }

  /** Returns the version of the zone's latest data key. */
  public int dataKeyOf(ByteString zoneId) {
    return ask(KeymgrRequest.newBuilder().setDescribeZone(zoneId)).getKeyVersion();
  }

  /** Destroys the data keys below a version. Whatever is still under one of them is lost. */
  public void retireDataKeys(ByteString zoneId, int below) {
    ask(
        KeymgrRequest.newBuilder()
            .setRetireDataKeys(
                KeymgrRequest.RetireDataKeys.newBuilder().setZoneId(zoneId).setBelow(below)));
  }

  /** Adds a page secret, and returns its version. */
  public int rotateTenant(ByteString tenantId) {
    return ask(KeymgrRequest.newBuilder().setRotateTenant(tenantId)).getKeyVersion();
  }

  /** Destroys the tenant's keys. */
  public void removeTenant(ByteString tenantId) {
    ask(KeymgrRequest.newBuilder().setRemoveTenant(tenantId));
  }

  /** Returns the id of the tenant's zone, or nothing if the tenant has been removed. */
  public Optional<ByteString> zoneOf(ByteString tenantId) {
    KeymgrReply tenant = ask(KeymgrRequest.newBuilder().setDescribeTenant(tenantId));
    return tenant.getRemoved() ? Optional.empty() : Optional.of(tenant.getId());
  }

  /** Starts a rotation of the root key, or takes it a step further. */
  public KeymgrReply rotateRoot(boolean start) {
    return ask(KeymgrRequest.newBuilder().setRotateRoot(start));
  }

  public KeyReply serveKeys(ServeKeys request) {
    return ask(KeymgrRequest.newBuilder().setServeKeys(request)).getChunkKeys();
  }

  public OwnerReply askAsOwner(OwnerRequest request) {
    return ask(KeymgrRequest.newBuilder().setOwner(request)).getOwner();
  }

  /** Returns nothing until the cluster has been initialised. */
  public Optional<ByteString> clusterId() {
    if (clusterId.isEmpty()) {
      OwnerReply status =
          askAsOwner(OwnerRequest.newBuilder().setStatus(None.getDefaultInstance()).build());
      if (status.hasRecovery()) {
        clusterId = Optional.of(Bytes.sha256(status.getRecovery().getCharter()));
      }
    }
    return clusterId;
  }

  public ByteString requireClusterId() {
    return clusterId()
        .orElseThrow(() ->
            new Refusal(Reason.NOT_READY, "the cluster has no root key yet: run hapax admin init"));
  }

  KeymgrReply ask(KeymgrRequest.Builder request) {
    byte[] reply = transport.apply(Format.KEYMGR_REQUEST.encode(request.build()));
    return Format.KEYMGR_REPLY.decodeReply(reply, KeymgrReply.parser());
  }
}

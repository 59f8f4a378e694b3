package dev.hapax.bridge;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.calls.CreateZone;
import dev.hapax.protocol.keymgr.KeymgrReply;
import dev.hapax.protocol.keymgr.KeymgrRequest;
import dev.hapax.protocol.keys.Privacy;
import java.util.function.UnaryOperator;

/** Requests to keymgr's host, over any transport of bytes. */
public final class KeymgrClient {
  private final UnaryOperator<byte[]> transport;

  public KeymgrClient(UnaryOperator<byte[]> transport) {
    this.transport = transport;
  }

  /** Returns the zone's id. */
  public ByteString createZone(String name, Privacy privacy) {
    CreateZone zone = CreateZone.newBuilder().setName(name).setPrivacy(privacy).build();
    return ask(KeymgrRequest.newBuilder().setCreateZone(zone)).getId();
  }

  /** Returns the tenant's id. */
  public ByteString createTenant(ByteString zoneId) {
    return ask(KeymgrRequest.newBuilder().setCreateTenant(zoneId)).getId();
  }

  KeymgrReply ask(KeymgrRequest.Builder request) {
    byte[] reply = transport.apply(Format.KEYMGR_REQUEST.encode(request.build()));
    return Format.KEYMGR_REPLY.decodeReply(reply, KeymgrReply.parser());
  }
}

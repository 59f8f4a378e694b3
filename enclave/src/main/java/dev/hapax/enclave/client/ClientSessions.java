package dev.hapax.enclave.client;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.session.Sessions;
import dev.hapax.crypto.Handshake;
import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.enclave.call.Handles;
import dev.hapax.enclave.keys.KeySession;
import dev.hapax.enclave.keys.Keyring;
import dev.hapax.enclave.keys.TenantKeys;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.calls.Greeting;
import dev.hapax.protocol.keys.Proof;

/** The calls that open and close clients' attested sessions. */
public final class ClientSessions {
  private final Keyring keyring;
  private final KeySession cluster;
  private final Handles<ClientSession> sessions =
      new Handles<>("client session", Limits.MAX_CLIENT_SESSIONS, _ -> {});

  public ClientSessions(Keyring keyring, KeySession cluster) {
    this.keyring = keyring;
    this.cluster = cluster;
  }

  public void register(Dispatcher calls) {
    calls.on(Calls.ACCEPT_CLIENT, this::accept);
    calls.accept(Calls.ADMIT_CLIENT, hello -> of(hello).admit(hello.getBytes(), cluster.terms()));
    calls.on(
        Calls.CONFIRM_STORED,
        handle -> Frame.newBuilder().setBytes(sessions.get(handle.getId()).confirm()).build());
    calls.closes(sessions);
  }

  public ClientSession of(Frame frame) {
    return sessions.get(frame.getSession());
  }

  private Frame accept(Greeting greeting) {
    TenantKeys tenant = keyring.tenant(greeting.getTenantId());
    Handshake.Response response =
        Sessions.respond(Sessions.Kind.CLIENT, greeting.getFrame().getBytes());
    Proof proof =
        cluster
            .proveTo(response.channel(), greeting.getDocuments())
            .setZoneDescriptor(tenant.zone().encodedDescriptor())
            .setTenantId(greeting.getTenantId())
            .build();
    ByteString reply = Sessions.reply(response, proof);
    long id =
        sessions.add(
            new ClientSession(response.channel(), Bytes.detach(greeting.getTenantId()), tenant));
    return Frame.newBuilder().setSession(id).setBytes(reply).build();
  }
}

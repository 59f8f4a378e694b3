package dev.hapax.enclave.chunkkeys;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.session.Sessions;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Handshake;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.KeyRegression;
import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.enclave.call.LruCache;
import dev.hapax.enclave.keymgr.ChunkSecret;
import dev.hapax.enclave.keymgr.RootKeeper;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.ClientEncryptionLimits;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.ServeKeys;
import dev.hapax.protocol.chunkkeys.Access;
import dev.hapax.protocol.chunkkeys.Entry;
import dev.hapax.protocol.chunkkeys.KeyAnswer;
import dev.hapax.protocol.chunkkeys.KeyReply;
import dev.hapax.protocol.chunkkeys.Masked;
import dev.hapax.protocol.chunkkeys.Ticket;
import dev.hapax.protocol.chunkkeys.Welcome;
import dev.hapax.protocol.keys.Proof;
import java.util.List;

/**
 * Serves chunk keys to clients that encrypt for themselves. A client carries its grants in an
 * encrypted ticket, so any replica can serve any request, and a restart loses no session.
 */
public final class ChunkKeys {
  private static final int MAX_TENANTS = 50_000;

  private final RootKeeper keeper;
  private final KeyStreams streams = new KeyStreams();
  private final RateLimits rates = new RateLimits();
  private final TunedZones tuned = new TunedZones();

  /** Each tenant's highest revocation count so far. A host that reports less admits nobody. */
  private final LruCache<ByteString, Integer> versions = new LruCache<>(MAX_TENANTS);

  public ChunkKeys(RootKeeper keeper) {
    this.keeper = keeper;
  }

  public void register(Dispatcher calls) {
    calls.on(Calls.SERVE_KEYS, this::serve);
    calls.accept(Calls.PREPARE_MASKS, request -> streams.prepare(request.getNonce()));
  }

  private KeyReply serve(ServeKeys request) {
    var requester =
        new Requester(Bytes.detach(request.getTenantId()), Bytes.sha256(request.getClientBytes()));
    Refusal.require(requester.tenantId().size() == Limits.ID_BYTES, "a tenant's id has 16 bytes");
    return switch (request.getRequest().getRequestCase()) {
      case GREETING -> greet(request, requester);
      case ENTRY -> enter(request, requester);
      case BATCH -> answer(request, requester);
      case REQUEST_NOT_SET ->
          throw Refusal.invalid("the request for keys is of no kind that this build knows");
    };
  }

  private KeyReply greet(ServeKeys request, Requester requester) {
    ChunkSecret secret = keeper.chunkSecretOf(request);
    Handshake.Response response =
        Sessions.respond(Sessions.Kind.CHUNK_KEYS, request.getRequest().getGreeting());
    Proof proof =
        keeper
            .proveTo(response.channel(), request.getDocuments())
            .setZoneDescriptor(secret.zone().encodedDescriptor())
            .setTenantId(requester.tenantId())
            .build();
    ByteString handshake = Sessions.reply(response, proof);
    Ticket ticket = Ticket.newBuilder().setSecret(Bytes.random(Key.BYTES)).build();
    Welcome welcome =
        Welcome.newBuilder()
            .setSecret(ticket.getSecret())
            .setTicket(requester.encrypt(secret, Format.ENTRY_TICKET, ticket))
            .setMemberKey(new GroupMember(secret).publicKey())
            .build();
    return KeyReply.newBuilder()
        .setHandshake(handshake)
        .setWelcome(response.channel().send(Format.WELCOME.encode(welcome)))
        .build();
  }

  private KeyReply enter(ServeKeys request, Requester requester) {
    ChunkSecret secret = keeper.chunkSecretOf(request);
    ByteString shared =
        requester
            .decrypt(secret, Format.ENTRY_TICKET, request.getRequest().getTicket())
            .getSecret();
    Aead boxes = Key.of(shared).derive("entry").aead();
    ByteString box = request.getRequest().getEntry();
    Entry entry = boxes.decrypt(Format.KEY_ENTRY, Entry.parser(), box);
    secret.zone().requireMember(entry.getMember(), Bytes.sha256(shared), keeper.terms());

    var member = new GroupMember(secret);
    Ticket.Builder ticket =
        entry.getGroup().isEmpty() ? member.alone() : member.join(entry.getGroup());
    KeyRegression state = requester.accessAt(secret, versionOf(request, requester));
    Access.Builder access =
        Access.newBuilder()
            .setVersion(state.version())
            .setState(state.state())
            .setTicket(
                requester.encrypt(secret, Format.BATCH_TICKET, ticket.setSecret(shared).build()));
    if (entry.getWantsMountKeys()) {
      Refusal.forbidUnless(
          !request.getLimited(), "only an access key without limits gets the keys for a mount");
      // With an open zone's key, any tenant could test guesses against the others' files at will.
      access
          .setTenantMountKey(secret.tenantMountKey())
          .setZoneMountKey(secret.zone().isPrivate() ? secret.zoneMountKey() : ByteString.EMPTY);
    }
    if (entry.hasDealFor()) {
      access.addAllDealt(member.deal(entry.getDealFor()));
    }
    return KeyReply.newBuilder()
        .setAccess(boxes.encrypt(Format.KEY_ACCESS, access.build().toByteArray(), box))
        .build();
  }

  private KeyReply answer(ServeKeys request, Requester requester) {
    Masked batch = request.getRequest().getBatch();
    int version = versionOf(request, requester);
    if (batch.getVersion() != version) {
      return KeyReply.newBuilder().setBatch(Masked.newBuilder().setVersion(version)).build();
    }
    KeyStream stream =
        streams
            .find(batch.getNonce(), requester, version)
            .orElseGet(() ->
                new KeyStream(keeper.chunkSecretOf(request), requester, request.getRequest()));
    Masked answer =
        stream.exchange(
            batch,
            query -> {
              streams.keep(stream);
              List<ByteString> hashes =
                  Bytes.split(query.getHashes(), ClientEncryptionLimits.HASH_BYTES);
              stream.seeds().requireWellFormed(query, hashes.size());
              rates.take(
                  requester,
                  hashes.size(),
                  stream.zone().clientEncryption().getKeysPerSecond(),
                  request.getNowMillis());
              List<Integer> newest =
                  query.getThetasCount() == 0
                      ? List.of()
                      : tuned.count(stream.zone(), hashes, request.getNowMillis());
              return KeyAnswer.newBuilder()
                  .setShares(stream.seeds().sharesOf(query, hashes, newest))
                  .addAllNewest(newest)
                  .build();
            });
    return KeyReply.newBuilder().setBatch(answer).build();
  }

  private synchronized int versionOf(ServeKeys request, Requester requester) {
    int version = Math.max(request.getRevocations(), versions.get(requester.tenantId()).orElse(0));
    versions.put(requester.tenantId(), version);
    return version;
  }
}

package dev.hapax.enclave.rig;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.session.Sessions;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Handshake;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.KeyRegression;
import dev.hapax.crypto.MaskStream;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.ClientEncryptionLimits;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.calls.PrepareMasks;
import dev.hapax.protocol.calls.ServeKeys;
import dev.hapax.protocol.chunkkeys.Access;
import dev.hapax.protocol.chunkkeys.Entry;
import dev.hapax.protocol.chunkkeys.KeyAnswer;
import dev.hapax.protocol.chunkkeys.KeyQuery;
import dev.hapax.protocol.chunkkeys.KeyReply;
import dev.hapax.protocol.chunkkeys.KeyRequest;
import dev.hapax.protocol.chunkkeys.Masked;
import dev.hapax.protocol.chunkkeys.Welcome;
import dev.hapax.protocol.keys.WrappedKey;

/** A client of a key manager, and a host that relays whatever it sends. */
public final class KeyClient {
  /** What the host adds to each request. */
  public final ServeKeys.Builder relayed;

  public final Welcome welcome;
  public Enclave keymgr;

  private Access access;
  private MaskStream queries;

  public KeyClient(Enclave keymgr, ServeKeys.Builder relayed) {
    this.keymgr = keymgr;
    this.relayed = relayed;
    Handshake handshake = Sessions.Kind.CHUNK_KEYS.handshake();
    KeyReply reply = send(KeyRequest.newBuilder().setGreeting(Sessions.greeting(handshake)));
    welcome =
        Format.WELCOME.decode(
            Sessions.complete(handshake, reply.getHandshake())
                .channel()
                .receive(reply.getWelcome()),
            Welcome.parser());
  }

  /** Of a new tenant, and ready to ask a key manager that acts alone. */
  public static KeyClient in(KeyedEnclaves cluster, ByteString zoneId) {
    var client =
        new KeyClient(cluster.keymgr(), relayFor(cluster, cluster.newTenant(zoneId), "client"));
    client.enter(Entry.newBuilder());
    return client;
  }

  public static ServeKeys.Builder relayFor(
      KeyedEnclaves cluster, ByteString tenantId, String name) {
    WrappedKey tenant = cluster.wrappedKey(tenantId);
    return ServeKeys.newBuilder()
        .setTenantId(tenantId)
        .setClient(name)
        .setTenant(tenant)
        .setZone(cluster.wrappedKey(tenant.getZoneId()))
        .setIngestCredential(KeyedEnclaves.CREDENTIAL);
  }

  public static KeyQuery.Builder queryFor(int seed, int chunks) {
    return KeyQuery.newBuilder()
        .setHashes(Samples.randomBytes(seed, chunks * ClientEncryptionLimits.HASH_BYTES))
        .setAsked(1);
  }

  public Access enter(Entry.Builder entry) {
    Aead boxes = Key.of(welcome.getSecret()).derive("entry").aead();
    ByteString box = boxes.encrypt(Format.KEY_ENTRY, entry.build().toByteArray());
    access =
        boxes.decrypt(
            Format.KEY_ACCESS,
            Access.parser(),
            send(KeyRequest.newBuilder().setEntry(box).setTicket(welcome.getTicket())).getAccess(),
            box);
    useNewNonce(access.getVersion());
    return access;
  }

  /** With the state that it has, whatever version it claims. */
  public void useNewNonce(int version) {
    queries =
        MaskStream.ofQueries(
            welcome.getSecret(),
            new KeyRegression(version, access.getState()),
            Bytes.random(MaskStream.NONCE_BYTES));
  }

  public Masked seal(KeyQuery.Builder query) {
    return queries.encrypt(Format.KEY_QUERY.encode(query.build()), ByteString.EMPTY);
  }

  public Masked send(Masked batch) {
    return send(KeyRequest.newBuilder().setBatch(batch).setTicket(access.getTicket())).getBatch();
  }

  public KeyAnswer ask(KeyQuery.Builder query) {
    Masked batch = seal(query);
    Masked answer = send(batch);
    MaskStream answers =
        MaskStream.ofAnswers(
            welcome.getSecret(),
            new KeyRegression(access.getVersion(), access.getState()),
            answer.getNonce());
    return Format.KEY_ANSWER.decode(answers.decrypt(answer, batch.getTag()), KeyAnswer.parser());
  }

  public void prepareMasks() {
    Calls.PREPARE_MASKS.invoke(keymgr, PrepareMasks.newBuilder().setNonce(queries.nonce()).build());
  }

  private KeyReply send(KeyRequest.Builder request) {
    return Calls.SERVE_KEYS.invoke(keymgr, relayed.clone().setRequest(request).build());
  }
}

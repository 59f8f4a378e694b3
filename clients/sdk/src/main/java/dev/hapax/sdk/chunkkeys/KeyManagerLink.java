package dev.hapax.sdk.chunkkeys;

import com.google.protobuf.ByteString;
import dev.hapax.api.NodeApi;
import dev.hapax.attestation.session.Sessions;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Handshake;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.KeyRegression;
import dev.hapax.crypto.MaskStream;
import dev.hapax.crypto.Quorum;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.chunkkeys.Access;
import dev.hapax.protocol.chunkkeys.DealtKey;
import dev.hapax.protocol.chunkkeys.Entry;
import dev.hapax.protocol.chunkkeys.KeyAnswer;
import dev.hapax.protocol.chunkkeys.KeyQuery;
import dev.hapax.protocol.chunkkeys.KeyReply;
import dev.hapax.protocol.chunkkeys.KeyRequest;
import dev.hapax.protocol.chunkkeys.Masked;
import dev.hapax.protocol.chunkkeys.Roster;
import dev.hapax.protocol.chunkkeys.Welcome;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Role;
import dev.hapax.sdk.transport.Rest;
import dev.hapax.sdk.trust.AttestedPeer;
import dev.hapax.sdk.trust.Keystore;
import dev.hapax.sdk.trust.PinnedTenant;
import dev.hapax.sdk.trust.ServerTrust;
import dev.hapax.sdk.trust.TenantTrust;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** A client's attested connection to one key manager. It is thread-safe. */
public final class KeyManagerLink implements AutoCloseable {
  /** This timeout exceeds the time that a cluster takes to fail over to another replica. */
  private static final Duration TIMEOUT = Duration.ofSeconds(15);

  private static final Duration MAX_RATE_WAIT = Duration.ofMinutes(5);
  private static final int MAX_CATCH_UPS = 4;

  /**
   * What the client requires of the key manager. Either field may be empty.
   *
   * @param zoneId the bucket's zone, for a key manager that acts alone
   * @param group an encoded key group, whose roster names its members
   */
  public record Requirements(ByteString zoneId, ByteString group) {
    public static final Requirements ANY = new Requirements(ByteString.EMPTY, ByteString.EMPTY);
  }

  private record Attested(AttestedPeer keymgr, PinnedTenant tenant, Welcome welcome) {}

  private record Granted(Attested attested, KeyRegression access, ByteString ticket) {}

  /** Batches decrypt only in order, so each request in flight has a stream with its own nonce. */
  private static final class QueryStream {
    private final Granted granted;
    private final MaskStream queries;
    private @Nullable MaskStream answers;

    QueryStream(Granted granted) {
      this.granted = granted;
      queries =
          MaskStream.ofQueries(
              granted.attested().welcome().getSecret(),
              granted.access(),
              Bytes.random(MaskStream.NONCE_BYTES));
    }

    byte[] decrypt(Masked answer, Masked query) {
      if (answers == null || !answers.nonce().equals(answer.getNonce())) {
        answers =
            MaskStream.ofAnswers(
                granted.attested().welcome().getSecret(), granted.access(), answer.getNonce());
      }
      return answers.decrypt(answer, query.getTag());
    }
  }

  private final String name;
  private final Rest rest;
  private final ServerTrust trust;
  private final Keystore keystore;
  private final Requirements requirements;
  private final Queue<QueryStream> idle = new ArrayBlockingQueue<>(16);
  private final ReentrantLock grantLock = new ReentrantLock();
  private volatile @Nullable Granted granted;

  public KeyManagerLink(
      String name, Rest rest, ServerTrust trust, Keystore keystore, Requirements requirements) {
    this.name = name;
    this.rest = rest;
    this.trust = trust;
    this.keystore = keystore;
    this.requirements = requirements;
  }

  String name() {
    return name;
  }

  /** Returns the key that identifies this key manager in a roster. */
  public ByteString memberKey() {
    return granted().attested().welcome().getMemberKey();
  }

  /** Gets the manager's keys for a group. It may deal only for its own subsets. */
  public List<DealtKey> deal(Roster roster) {
    List<DealtKey> dealt =
        enter(granted().attested(), Entry.newBuilder().setDealFor(roster)).getDealtList();
    int place = roster.getMembersList().indexOf(memberKey());
    ServerTrust.requireTrusted(
        dealt.stream().allMatch(it -> Quorum.firstOf(it.getSubset()) == place),
        "the key manager " + name + " has dealt keys that are not its to deal");
    return dealt;
  }

  public Access mountKeys() {
    return enter(granted().attested(), Entry.newBuilder().setWantsMountKeys(true));
  }

  /** Makes the next request start with a new attestation. */
  void reset() {
    granted = null;
  }

  /** Sends a query, and waits and retries while the key manager limits the rate. */
  KeyAnswer ask(KeyQuery query) {
    long deadline = System.nanoTime() + MAX_RATE_WAIT.toNanos();
    for (long pause = 20; ; pause = Math.min(2 * pause, 1000)) {
      try {
        return Format.KEY_ANSWER.decode(
            exchange(Format.KEY_QUERY.encode(query)), KeyAnswer.parser());
      } catch (Refusal refusal) {
        if (refusal.reason() != Reason.RATE_LIMITED
            || System.nanoTime() - deadline > 0
            || Thread.currentThread().isInterrupted()) {
          throw refusal;
        }
        LockSupport.parkNanos(Duration.ofMillis(pause).toNanos());
      }
    }
  }

  private byte[] exchange(byte[] plaintext) {
    Granted current = granted();
    for (int attempt = 0; attempt < MAX_CATCH_UPS; attempt++) {
      QueryStream stream = idle.poll();
      if (stream == null || !stream.granted.equals(current)) {
        stream = new QueryStream(current);
      }
      try {
        Masked query = stream.queries.encrypt(plaintext, ByteString.EMPTY);
        Masked answer =
            post(KeyRequest.newBuilder().setBatch(query).setTicket(current.ticket())).getBatch();
        if (answer.getVersion() == query.getVersion()) {
          return stream.decrypt(answer, query);
        }
        current = catchUp(current, answer.getVersion());
      } finally {
        var _ = idle.offer(stream);
      }
    }
    throw Refusal.unavailable("the key manager's replicas disagree on how many keys were revoked");
  }

  /** Changes to a replica's version of the access key. An earlier key derives from the held one. */
  private Granted catchUp(Granted held, int version) {
    Optional<KeyRegression> earlier = held.access().unwind(version);
    if (earlier.isPresent()) {
      return new Granted(held.attested(), earlier.get(), held.ticket());
    }
    Granted renewed = grant(held.attested());
    granted = renewed;
    return renewed;
  }

  private Granted granted() {
    grantLock.lock();
    try {
      Granted known = granted;
      if (known == null) {
        known = grant(attest());
        granted = known;
      }
      return known;
    } finally {
      grantLock.unlock();
    }
  }

  private Attested attest() {
    Handshake handshake = Sessions.Kind.CHUNK_KEYS.handshake();
    KeyReply reply = post(KeyRequest.newBuilder().setGreeting(Sessions.greeting(handshake)));
    Sessions.UnverifiedSession reached = Sessions.complete(handshake, reply.getHandshake());
    AttestedPeer keymgr = AttestedPeer.check(trust, reached, Role.KEYMGR);
    ServerTrust.requireTrusted(
        requirements.zoneId().isEmpty() || requirements.zoneId().equals(keymgr.zoneId()),
        "the key manager serves another zone than the bucket's");
    return new Attested(
        keymgr,
        new TenantTrust(trust, rest.tokenId()).check(keymgr),
        Format.WELCOME.decode(reached.channel().receive(reply.getWelcome()), Welcome.parser()));
  }

  private Granted grant(Attested attested) {
    Access access = enter(attested, Entry.newBuilder().setGroup(requirements.group()));
    return new Granted(
        attested, new KeyRegression(access.getVersion(), access.getState()), access.getTicket());
  }

  private Access enter(Attested attested, Entry.Builder entry) {
    ByteString session = Bytes.sha256(attested.welcome().getSecret());
    entry.setMember(attested.keymgr().memberProof(keystore, attested.tenant(), session));
    Aead boxes = Key.of(attested.welcome().getSecret()).derive("entry").aead();
    ByteString box = boxes.encrypt(Format.KEY_ENTRY, entry.build().toByteArray());
    KeyReply reply =
        post(KeyRequest.newBuilder().setEntry(box).setTicket(attested.welcome().getTicket()));
    return boxes.decrypt(Format.KEY_ACCESS, Access.parser(), reply.getAccess(), box);
  }

  private KeyReply post(KeyRequest.Builder request) {
    return Format.KEY_REPLY.decode(
        rest.post(NodeApi.CHUNK_KEYS.path(), Format.KEY_REQUEST.encode(request.build()), TIMEOUT),
        KeyReply.parser());
  }

  @Override
  public void close() {
    rest.close();
  }
}

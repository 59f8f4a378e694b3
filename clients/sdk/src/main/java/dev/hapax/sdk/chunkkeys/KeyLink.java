package dev.hapax.sdk.chunkkeys;

import com.google.protobuf.ByteString;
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
import dev.hapax.protocol.chunkkeys.Dealt;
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
import dev.hapax.sdk.trust.Counterpart;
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

/** A client's attested line to one key manager. Safe to share between threads. */
public final class KeyLink implements AutoCloseable {
  /** Above the time in which a cluster turns to another replica. */
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  private static final Duration MAX_RATE_WAIT = Duration.ofMinutes(5);
  private static final int MAX_CATCH_UPS = 4;

  /**
   * What the key manager is held to. Either may be empty.
   *
   * @param zoneId the bucket's, for one that acts alone
   * @param group an encoded one, whose roster names its members
   */
  public record Terms(ByteString zoneId, ByteString group) {
    public static final Terms ANY = new Terms(ByteString.EMPTY, ByteString.EMPTY);
  }

  private record Greeted(Counterpart keymgr, PinnedTenant tenant, Welcome welcome) {}

  private record Granted(Greeted greeted, KeyRegression access, ByteString ticket) {}

  /** Batches open only in order, so each request in flight has a nonce of its own. */
  private static final class Lane {
    private final Granted granted;
    private final MaskStream queries;
    private @Nullable MaskStream answers;

    Lane(Granted granted) {
      this.granted = granted;
      queries =
          MaskStream.ofQueries(
              granted.greeted().welcome().getSecret(),
              granted.access(),
              Bytes.random(MaskStream.NONCE_BYTES));
    }

    byte[] open(Masked answer, Masked query) {
      if (answers == null || !answers.nonce().equals(answer.getNonce())) {
        answers =
            MaskStream.ofAnswers(
                granted.greeted().welcome().getSecret(), granted.access(), answer.getNonce());
      }
      return answers.decrypt(answer, query.getTag());
    }
  }

  private final String name;
  private final Rest rest;
  private final ServerTrust trust;
  private final Keystore keystore;
  private final Terms terms;
  private final Queue<Lane> idle = new ArrayBlockingQueue<>(16);
  private final ReentrantLock entering = new ReentrantLock();
  private volatile @Nullable Granted granted;

  public KeyLink(String name, Rest rest, ServerTrust trust, Keystore keystore, Terms terms) {
    this.name = name;
    this.rest = rest;
    this.trust = trust;
    this.keystore = keystore;
    this.terms = terms;
  }

  String name() {
    return name;
  }

  /** Names it in a roster. */
  public ByteString memberKey() {
    return granted().greeted().welcome().getMemberKey();
  }

  /** One that dealt for a subset of others would know a key too many. */
  public List<Dealt> deal(Roster roster) {
    List<Dealt> dealt =
        enter(granted().greeted(), Entry.newBuilder().setDealFor(roster)).getDealtList();
    int place = roster.getMembersList().indexOf(memberKey());
    ServerTrust.demand(
        dealt.stream().allMatch(it -> Quorum.firstOf(it.getSubset()) == place),
        "the key manager " + name + " has dealt keys that are not its to deal");
    return dealt;
  }

  public Access mountKeys() {
    return enter(granted().greeted(), Entry.newBuilder().setWantsMountKeys(true));
  }

  /** The next request starts with a new attestation. */
  void forget() {
    granted = null;
  }

  /** Waits while the key manager limits its rate. */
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
      Lane lane = idle.poll();
      if (lane == null || !lane.granted.equals(current)) {
        lane = new Lane(current);
      }
      try {
        Masked query = lane.queries.encrypt(plaintext, ByteString.EMPTY);
        Masked answer =
            post(KeyRequest.newBuilder().setBatch(query).setTicket(current.ticket())).getBatch();
        if (answer.getVersion() == query.getVersion()) {
          return lane.open(answer, query);
        }
        current = catchUp(current, answer.getVersion());
      } finally {
        var _ = idle.offer(lane);
      }
    }
    throw Refusal.unavailable("the key manager's replicas disagree on how many keys were revoked");
  }

  /** A replica that lags behind needs an earlier access key, which follows from the one held. */
  private Granted catchUp(Granted held, int version) {
    Optional<KeyRegression> earlier = held.access().unwind(version);
    if (earlier.isPresent()) {
      return new Granted(held.greeted(), earlier.get(), held.ticket());
    }
    Granted renewed = grant(held.greeted());
    granted = renewed;
    return renewed;
  }

  private Granted granted() {
    entering.lock();
    try {
      Granted known = granted;
      if (known == null) {
        known = grant(greet());
        granted = known;
      }
      return known;
    } finally {
      entering.unlock();
    }
  }

  private Greeted greet() {
    Handshake handshake = Sessions.Kind.CHUNK_KEYS.handshake();
    KeyReply reply = post(KeyRequest.newBuilder().setGreeting(Sessions.greeting(handshake)));
    Sessions.Reached reached = Sessions.complete(handshake, reply.getHandshake());
    Counterpart keymgr = Counterpart.check(trust, reached, Role.KEYMGR);
    ServerTrust.demand(
        terms.zoneId().isEmpty() || terms.zoneId().equals(keymgr.zoneId()),
        "the key manager serves another zone than the bucket's");
    return new Greeted(
        keymgr,
        new TenantTrust(trust, rest.tokenId()).check(keymgr),
        Format.WELCOME.decode(reached.channel().receive(reply.getWelcome()), Welcome.parser()));
  }

  private Granted grant(Greeted greeted) {
    Access access = enter(greeted, Entry.newBuilder().setGroup(terms.group()));
    return new Granted(
        greeted, new KeyRegression(access.getVersion(), access.getState()), access.getTicket());
  }

  private Access enter(Greeted greeted, Entry.Builder entry) {
    ByteString session = Bytes.sha256(greeted.welcome().getSecret());
    entry.setMember(greeted.keymgr().memberProof(keystore, greeted.tenant(), session));
    Aead boxes = Key.of(greeted.welcome().getSecret()).derive("entry").aead();
    ByteString box = boxes.encrypt(Format.KEY_ENTRY, entry.build().toByteArray());
    KeyReply reply =
        post(KeyRequest.newBuilder().setEntry(box).setTicket(greeted.welcome().getTicket()));
    return boxes.decrypt(Format.KEY_ACCESS, Access.parser(), reply.getAccess(), box);
  }

  private KeyReply post(KeyRequest.Builder request) {
    return Format.KEY_REPLY.decode(
        rest.post("/v1/chunk-keys", Format.KEY_REQUEST.encode(request.build()), PATIENCE),
        KeyReply.parser());
  }

  @Override
  public void close() {
    rest.close();
  }
}

package dev.hapax.sdk.chunkkeys;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Quorum;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.chunkkeys.KeyAnswer;
import dev.hapax.protocol.chunkkeys.KeyQuery;
import dev.hapax.protocol.chunkkeys.Roster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/** Chooses which key managers to ask. A failed manager is left out until it answers again. */
final class KeyManagerSelector {
  private static final Duration PROBE_PAUSE = Duration.ofSeconds(2);

  /** An attested key manager, and its index in the roster. */
  record Member(KeyManagerLink link, int index) {}

  private final List<KeyManagerLink> links;
  private final Optional<Roster> roster;
  private final Quorum quorum;
  private final Consumer<String> notices;
  private final Map<KeyManagerLink, Member> up = new ConcurrentHashMap<>();
  private final Map<KeyManagerLink, Refusal> down = new ConcurrentHashMap<>();
  private final Set<KeyManagerLink> probed = ConcurrentHashMap.newKeySet();

  KeyManagerSelector(
      List<KeyManagerLink> links, Optional<Roster> roster, Consumer<String> notices) {
    this.links = links;
    this.roster = roster;
    this.notices = notices;
    quorum =
        roster.map(it -> new Quorum(it.getQuorum(), it.getMembersCount())).orElse(Quorum.ALONE);
  }

  int needed() {
    return quorum.needed();
  }

  /** Returns the answers of a quorum, or of all available managers. Each is told who is asked. */
  List<KeyAnswer> ask(KeyQuery.Builder query, boolean all) {
    for (int attempt = 0; attempt <= quorum.members() - quorum.needed(); attempt++) {
      List<Member> members = availableMembers();
      List<Member> chosen = all ? members : members.subList(0, quorum.needed());
      KeyQuery sent = query.setAsked(chosen.stream().mapToInt(it -> 1 << it.index()).sum()).build();
      List<KeyAnswer> answers =
          onEach(chosen.stream().map(Member::link).toList(), link -> link.ask(sent));
      if (answers.size() == chosen.size()) {
        return answers;
      }
    }
    throw tooFew();
  }

  private List<Member> availableMembers() {
    List<KeyManagerLink> missing = links.stream().filter(it -> !up.containsKey(it)).toList();
    if (up.size() < quorum.needed()) {
      var _ = onEach(missing, this::attest);
    } else {
      missing.stream()
          .filter(probed::add)
          .forEach(link -> Thread.ofVirtual().start(() -> probe(link)));
    }
    List<Member> members = links.stream().flatMap(link -> Stream.ofNullable(up.get(link))).toList();
    Refusal.require(
        members.stream().map(Member::index).distinct().count() == members.size(),
        "two profiles of HAPAX_KEY_MANAGERS reach one key manager");
    if (members.size() < quorum.needed()) {
      throw tooFew();
    }
    return members;
  }

  private Member attest(KeyManagerLink link) {
    ByteString key = link.memberKey();
    var member = new Member(link, roster.map(it -> it.getMembersList().indexOf(key)).orElse(0));
    up.put(link, member);
    down.remove(link);
    return member;
  }

  private void probe(KeyManagerLink link) {
    LockSupport.parkNanos(PROBE_PAUSE.toNanos());
    var _ = attempt(link, this::attest);
    probed.remove(link);
  }

  /** Runs the request on the links concurrently, and leaves failed ones out of the result. */
  private <T> List<T> onEach(List<KeyManagerLink> some, Function<KeyManagerLink, T> request) {
    Stream<Optional<T>> results =
        some.size() == 1
            ? some.stream().map(link -> attempt(link, request))
            : some.stream()
                .gather(
                    Gatherers.mapConcurrent(Quorum.MAX_MEMBERS, link -> attempt(link, request)));
    return results.flatMap(Optional::stream).toList();
  }

  private <T> Optional<T> attempt(KeyManagerLink link, Function<KeyManagerLink, T> request) {
    try {
      return Optional.of(request.apply(link));
    } catch (Refusal refusal) {
      up.remove(link);
      link.reset();
      if (down.put(link, refusal) == null && roster.isPresent()) {
        notices.accept("The key manager " + link.name() + " is left out: " + refusal.getMessage());
      }
      return Optional.empty();
    }
  }

  private Refusal tooFew() {
    List<Map.Entry<KeyManagerLink, Refusal>> failed = List.copyOf(down.entrySet());
    if (failed.isEmpty()) {
      return Refusal.unavailable("the key managers come and go");
    }
    Refusal first = failed.getFirst().getValue();
    return roster.isEmpty()
        ? first
        : new Refusal(
            first.reason(),
            "chunk keys need "
                + quorum.needed()
                + " key managers; "
                + failed.stream()
                    .map(it -> it.getKey().name() + ": " + it.getValue().getMessage())
                    .sorted()
                    .collect(Collectors.joining("; ")),
            first);
  }
}

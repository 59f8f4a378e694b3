package dev.hapax.sdk.backup.upkeep;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.backup.LogRecord;
import dev.hapax.protocol.backup.LogState;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.ForgetOptions;
import dev.hapax.sdk.ForgetResult;
import dev.hapax.sdk.KeepPolicy;
import dev.hapax.sdk.SnapshotFilter;
import dev.hapax.sdk.backup.store.History;
import dev.hapax.sdk.backup.store.PackFormat;
import dev.hapax.sdk.backup.store.Packs;
import dev.hapax.sdk.backup.store.Repository;
import dev.hapax.sdk.backup.store.StoredSnapshot;
import dev.hapax.sdk.backup.tree.BlockWalk;
import dev.hapax.sdk.backup.tree.Trees;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Removes snapshots, and then the data that only they needed. It first announces this in the log. A
 * backup that adds its record later sees the announcement, and an earlier backup is seen here.
 */
public final class Forget {
  private final Repository repository;
  private final ForgetOptions options;

  public Forget(Repository repository, ForgetOptions options) {
    this.repository = repository;
    this.options = options;
  }

  /** The decision on one snapshot, which is kept if there is a reason. */
  private record Verdict(StoredSnapshot snapshot, List<String> reasons) {}

  public ForgetResult byPolicy(KeepPolicy policy, SnapshotFilter filter) {
    Refusal.require(
        !policy.equals(KeepPolicy.NONE), "a policy that keeps nothing would forget every snapshot");
    return run(history -> {
      List<StoredSnapshot> matching =
          history
              .readAll((_, damage) -> {
                throw damage;
              })
              .stream()
              .filter(it -> filter.matches(it.info()))
              .toList();
      List<List<String>> reasons =
          KeepRules.reasons(
              matching.stream().map(StoredSnapshot::info).toList(),
              policy,
              ZonedDateTime.now(ZoneId.systemDefault()));
      return IntStream.range(0, matching.size())
          .mapToObj(i -> verdictOn(matching.get(i), reasons.get(i)))
          .sorted(Comparator.comparing(it -> it.snapshot().info().time()))
          .toList();
    });
  }

  /** Forgets a damaged snapshot even if it is locked, because it would block every later forget. */
  public ForgetResult byIds(List<String> ids) {
    return run(history ->
        ids.stream()
            .map(history::find)
            .distinct()
            .map(it ->
                it.isLocked() && !SnapshotCheck.isIntact(it, repository.bucket())
                    ? new Verdict(it, List.of())
                    : verdictOn(it, List.of()))
            .toList());
  }

  private static Verdict verdictOn(StoredSnapshot snapshot, List<String> reasons) {
    return new Verdict(
        snapshot,
        reasons.isEmpty() && snapshot.isLocked() ? List.of(ForgetResult.LOCKED) : reasons);
  }

  private ForgetResult run(Function<History, List<Verdict>> decide) {
    if (!options.isDryRun()) {
      repository.bucket().requireMayDelete();
    }
    Plan plan = withHistory(history -> new Plan(history, decide.apply(history)));
    List<ForgetResult.Decision> decisions = new ArrayList<>();
    if (options.isDryRun()) {
      plan.verdicts.forEach(it -> decisions.add(decisionOf(it.snapshot(), it.reasons())));
      return new ForgetResult(
          decisions, sweepOf(plan.packs, plan.live, plan.endedRuns).bytesToFree());
    }
    record(plan);
    for (Verdict verdict : plan.verdicts) {
      ForgetResult.Decision decision = decisionOf(verdict.snapshot(), verdict.reasons());
      boolean isHeld = decision.reasons().isEmpty() && !verdict.snapshot().delete();
      decisions.add(
          isHeld ? decisionOf(verdict.snapshot(), List.of(ForgetResult.LOCKED)) : decision);
    }
    var reusable =
        new AtomicReference<@Nullable LiveBlocks>(plan.live.hasSkipped() ? null : plan.live);
    Sweep sweep =
        withHistory(history -> {
          history.strays().forEach(StoredSnapshot::delete);
          history.warnOfInactive(repository.notices());
          plan.packs.listAgain();
          // A walk that has failed cannot be continued, so a retry starts a new one.
          LiveBlocks live =
              Objects.requireNonNullElseGet(
                  reusable.getAndSet(null), () -> new LiveBlocks(plan.packs));
          live.mark(history, history.snapshots());
          return sweepOf(plan.packs, live, plan.endedRuns);
        });
    return new ForgetResult(decisions, sweep.run());
  }

  private Sweep sweepOf(Packs packs, LiveBlocks live, Set<ByteString> closedRuns) {
    Set<ByteString> ended = live.runs();
    ended.addAll(closedRuns);
    return new Sweep(repository, packs, live.ranges(), ended, options.maxUnusedPercent());
  }

  private static ForgetResult.Decision decisionOf(StoredSnapshot snapshot, List<String> reasons) {
    return new ForgetResult.Decision(
        snapshot.id(),
        History.damageOf(snapshot).isEmpty() ? Optional.of(snapshot.info()) : Optional.empty(),
        reasons);
  }

  private void record(Plan plan) {
    LogRecord record =
        LogRecord.newBuilder()
            .addAllForgotten(plan.dropped.stream().map(StoredSnapshot::rawId).toList())
            .addAllClosedRuns(plan.endedRuns)
            .build();
    if (record.getForgottenCount() == 0
        && Set.copyOf(plan.history.state().getClosedRunsList()).containsAll(plan.endedRuns)) {
      return;
    }
    LogState state = plan.history.state();
    for (int race = 0; !repository.append(state, record); race++) {
      if (race == Repository.MAX_RACES) {
        throw Repository.tooBusy();
      }
      state = repository.history().state();
    }
  }

  /** Retries the work if another forget deleted a snapshot meanwhile, which looks like damage. */
  private <T> T withHistory(Function<History, T> work) {
    History history = repository.history();
    for (int race = 0; race < Repository.MAX_RACES; race++) {
      try {
        return work.apply(history);
      } catch (Refusal refusal) {
        refusal.rethrowUnlessDamage();
        History now = repository.history();
        if (history.snapshots().stream().allMatch(now::has)) {
          throw refusal.reason() != Reason.DAMAGED
              ? refusal
              : new Refusal(
                  Reason.DAMAGED,
                  refusal.getMessage()
                      + ". No space can be freed while it stays; forget it by its id",
                  refusal);
        }
        history = now;
      }
    }
    throw Repository.tooBusy();
  }

  /** The snapshots and runs to remove, as of one state of the log. */
  private final class Plan {
    private final History history;
    private final List<Verdict> verdicts;
    private final List<StoredSnapshot> dropped;
    private final Packs packs = new Packs(repository.bucket());
    private final LiveBlocks live = new LiveBlocks(packs);

    /** The closed or abandoned runs that have packs, and that no kept snapshot refers to. */
    private final Set<ByteString> endedRuns = new HashSet<>();

    Plan(History history, List<Verdict> verdicts) {
      this.history = history;
      this.verdicts = verdicts;
      dropped =
          verdicts.stream().filter(it -> it.reasons().isEmpty()).map(Verdict::snapshot).toList();
      Set<StoredSnapshot> isDropped = Set.copyOf(dropped);
      live.mark(
          history, history.snapshots().stream().filter(it -> !isDropped.contains(it)).toList());
      Set<ByteString> known = runsOfDropped();
      known.addAll(history.state().getClosedRunsList());
      Instant abandoned = Instant.now().minus(options.grace());
      lastWrites()
          .forEach((run, written) -> {
            if (known.contains(run) || written.isBefore(abandoned)) {
              endedRuns.add(run);
            }
          });
      endedRuns.removeAll(live.runs());
    }

    /** Returns the dropped snapshots' runs. A run that damage hides is found by its age. */
    private Set<ByteString> runsOfDropped() {
      Set<ByteString> runs = new HashSet<>();
      var walk =
          new BlockWalk(
              new Trees(packs),
              (block, _) -> runs.add(Bytes.detach(PackFormat.runOf(block.getPack()))));
      for (StoredSnapshot snapshot : dropped) {
        if (History.damageOf(snapshot).isEmpty()) {
          runs.add(snapshot.body().getRun());
          walk.walk(snapshot.body().getRoot().getContent(), _ -> {});
        }
      }
      return runs;
    }

    private Map<ByteString, Instant> lastWrites() {
      Map<ByteString, Instant> newest = new HashMap<>();
      packs
          .ids()
          .forEach(id ->
              packs
                  .copiesOf(id)
                  .forEach(copy ->
                      newest.merge(
                          PackFormat.runOf(id),
                          copy.object().modified(),
                          BinaryOperator.maxBy(Comparator.naturalOrder()))));
      return newest;
    }
  }
}

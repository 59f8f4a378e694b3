package dev.hapax.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.jobs.ClusterState;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.protocol.jobs.JobCommand;
import dev.hapax.protocol.jobs.Node;
import java.time.Duration;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class JobsTest {
  private final CatalogPartition catalog = new CatalogPartition();

  @Test
  void aNewClusterRunsNothingButARestoreAndCollectsOnlyWhenTold() {
    assertThat(start(Job.Kind.GC, "a", 1, 0)).isEqualTo("NOT_READY");
    assertThat(start(Job.Kind.RESTORE, "a", 1, 0)).isEqualTo("done");
    run(
        JobCommand.newBuilder()
            .setRestore(JobCommand.Restore.newBuilder().setCheckpoint(7).setLastNumber(50)));
    assertThat(
            run(
                JobCommand.newBuilder()
                    .setRestore(JobCommand.Restore.newBuilder().setCheckpoint(6))))
        .isEqualTo("CONFLICT");
    run(JobCommand.newBuilder().setEstablish(1));
    assertThat(start(Job.Kind.RESTORE, "a", 2, 0)).isEqualTo("CONFLICT");
    assertThat(start(Job.Kind.GC, "a", 1, 0)).isEqualTo("CONFLICT");
    run(JobCommand.newBuilder().setCollectionOn(true));
    assertThat(start(Job.Kind.GC, "a", 1, 0)).isEqualTo("done");
    assertThat(Jobs.all(catalog.state).getLast().getId()).isEqualTo(51);
  }

  @Test
  void aJobIsInTheWayUntilItsNodeRestartsOrFallsSilent() {
    run(JobCommand.newBuilder().setEstablish(1));
    start(Job.Kind.GC, "a", 1, 0);
    Job first = Jobs.all(catalog.state).getFirst();
    assertThat(start(Job.Kind.SCRUB, "a", 1, 1000)).isEqualTo("BUSY");
    assertThat(start(Job.Kind.CHECKPOINT, "b", 1, 1000)).isEqualTo("done");
    assertThat(start(Job.Kind.SCRUB, "a", 2, 1000)).isEqualTo("done");
    assertThat(run(JobCommand.newBuilder().setUpdate(first))).isEqualTo("CONFLICT");
    assertThat(start(Job.Kind.GC, "b", 1, 100_000)).isEqualTo("BUSY");
    assertThat(start(Job.Kind.GC, "b", 1, 200_000)).isEqualTo("done");
  }

  @Test
  void aNodeWithAWrongDateGivesUpNoLiveJob() {
    long year = Duration.ofDays(365).toMillis();
    run(JobCommand.newBuilder().setEstablish(1));
    tick(1000);
    start(Job.Kind.GC, "a", 1, 1000);

    assertThat(start(Job.Kind.GC, "b", 1, year)).isEqualTo("BUSY");
    tick(200_000);
    assertThat(start(Job.Kind.GC, "b", 1, 1000)).isEqualTo("done");
  }

  @Test
  void anExemptionMovesUpOnlyForANewCauseAndItsEndErasesAgain() {
    run(JobCommand.newBuilder().setNoteErased(1));
    long first = exempt(1, 2).getExemptions(0).getGeneration();

    assertThat(exempt(2).getExemptions(0).getGeneration()).isEqualTo(first);
    ClusterState withNewCause = exempt(2, 3);
    assertThat(withNewCause.getExemptions(0).getGeneration()).isGreaterThan(first);
    assertThat(withNewCause.getRemovalsErased()).isOne();
    run(JobCommand.newBuilder().setExempt(JobCommand.Exempt.getDefaultInstance()));
    assertThat(CatalogTables.clusterState(catalog.state).getRemovalsErased()).isZero();
  }

  @Test
  void frequentJobsDoNotPushOutRareOnes() {
    run(JobCommand.newBuilder().setEstablish(1));
    start(Job.Kind.SCRUB, "b", 1, 0);
    IntStream.range(0, 30).forEach(run -> start(Job.Kind.CHECKPOINT, "a", run, 0));
    assertThat(Jobs.all(catalog.state))
        .hasSize(11)
        .first()
        .extracting(Job::getKind)
        .isEqualTo(Job.Kind.SCRUB);
  }

  private void tick(long millis) {
    run(
        JobCommand.newBuilder()
            .setTick(JobCommand.Tick.newBuilder().setSteadyMillis(millis).setDateMillis(millis)));
  }

  private ClusterState exempt(long... causes) {
    run(JobCommand.newBuilder().setDrawNumber(JobCommand.Nothing.getDefaultInstance()));
    JobCommand.Builder command = JobCommand.newBuilder();
    command
        .getExemptBuilder()
        .addExemptionsBuilder()
        .addAllCauses(LongStream.of(causes).mapToObj(Bytes::of).toList());
    run(command);
    return CatalogTables.clusterState(catalog.state);
  }

  private String start(Job.Kind kind, String node, int run, long now) {
    Node.Builder on = Node.newBuilder().setName(node).setRun(Bytes.of(run));
    return run(
        JobCommand.newBuilder()
            .setStart(Job.newBuilder().setKind(kind).setNode(on).setStartedMillis(now)));
  }

  private String run(JobCommand.Builder command) {
    return catalog.run(CatalogCommand.newBuilder().setJob(command));
  }
}

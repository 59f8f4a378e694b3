package dev.hapax.lab.study;

import dev.hapax.lab.leak.HostView;
import dev.hapax.lab.leak.Linking;
import dev.hapax.lab.scheme.Scheme;
import dev.hapax.lab.scheme.TagTable;
import dev.hapax.lab.scheme.Zone;
import dev.hapax.lab.workload.Chunks;
import dev.hapax.lab.workload.Version;
import dev.hapax.lab.workload.Workload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a workload through each scheme, one at a time, since each may need large tables. */
public final class Study {
  private final Workload workload;
  private final Chunks chunks;
  private final Settings settings;
  private final Consumer<String> progress;
  private final @Nullable Attacker attacker;

  public Study(Workload workload, Settings settings, Consumer<String> progress) {
    this.workload = workload;
    this.settings = settings;
    this.progress = progress;
    chunks = workload.chunks();
    attacker = workload.known().map(it -> new Attacker(workload, it, settings.seed())).orElse(null);
  }

  /** Refuses what the server would, without waiting for a workload to be read. */
  public static void check(Settings settings) {
    var _ = Candidate.all(settings, 1);
  }

  public Results run() {
    List<Row> rows = Candidate.all(settings, workload.length()).stream().map(this::row).toList();
    return new Results(
        Results.VERSION,
        settings,
        workload.versions().stream().map(this::describe).toList(),
        chunks.count(),
        chunks.bytes(),
        attacker == null ? null : attacker.target(),
        rows,
        settings.linking() ? linking() : List.of(),
        Recommendation.choose(rows, settings, Zone.fitsInTopK(chunks, settings.server())));
  }

  private Row row(Candidate candidate) {
    progress.accept(candidate.name());
    Scheme scheme = candidate.start().apply(chunks);
    HostView view = HostView.watch(scheme, workload.versions());
    TagTable tagTable = scheme.tagTable();
    int window = candidate.family().isBaseline() ? 1 : settings.server().window();
    Attacker.Recovered recovered =
        attacker == null ? null : attacker.attack(view, tagTable, window);
    return new Row(
        candidate.family(),
        candidate.parameter(),
        candidate.zoneOptions(),
        tagTable.storedChunks(),
        tagTable.storedBytes(),
        (double) tagTable.storedChunks() / chunks.count(),
        (double) tagTable.storedBytes() / chunks.bytes(),
        view.lookups(),
        view.divergence(),
        view.mostLookups(),
        recovered == null ? null : recovered.byFrequency(),
        recovered == null ? null : recovered.byLocality());
  }

  private List<Linking> linking() {
    progress.accept("linking across an epoch");
    List<Linking> linking = new ArrayList<>();
    Version last = workload.last();
    for (Version before : Stream.concat(Stream.of(last), workload.known().stream()).toList()) {
      for (int window : IntStream.of(settings.server().window(), 1).distinct().toArray()) {
        linking.add(
            Linking.measure(
                chunks, before, last, settings.server().withWindow(window), settings.seed()));
      }
    }
    return linking;
  }

  private Results.Input describe(Version version) {
    return new Results.Input(
        version.name(),
        version.readAs(),
        version.chunks().length,
        version.distinct().cardinality(),
        Arrays.stream(version.chunks()).mapToLong(chunks::size).sum());
  }
}

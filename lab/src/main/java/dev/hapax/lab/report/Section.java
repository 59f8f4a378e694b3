package dev.hapax.lab.report;

import static dev.hapax.lab.report.Text.count;
import static dev.hapax.lab.report.Text.decimal;
import static dev.hapax.lab.report.Text.share;
import static dev.hapax.lab.report.Text.size;

import dev.hapax.lab.study.Recommendation;
import dev.hapax.lab.study.Results;
import dev.hapax.lab.study.Row;
import dev.hapax.lab.study.Settings;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A part of the report, in the words that the terminal and the page share.
 *
 * @param table the heading and then the rows, or nothing
 * @param wordColumns the number of leading text columns; the rest hold numbers
 * @param command a command for the user to run, or empty
 */
record Section(
    String title, List<List<String>> table, int wordColumns, List<String> notes, String command) {

  static List<Section> of(Results results) {
    return Stream.of(inputs(results), rows(results), linking(results), recommendation(results))
        .filter(section -> section.table.size() != 1)
        .toList();
  }

  private static Section inputs(Results results) {
    Settings settings = results.settings();
    return tabular(
        "Inputs",
        List.of("version", "read as", "chunks", "distinct", "size"),
        2,
        results.inputs().stream()
            .map(it ->
                List.of(
                    it.name(),
                    it.readAs(),
                    count(it.chunks()),
                    count(it.distinctChunks()),
                    size(it.bytes()))),
        "Exact deduplication stores %s chunks, %s."
            .formatted(count(results.distinctChunks()), size(results.distinctBytes())),
        "Window %s, shards %s, top-k %s, sketch width %s, table entries %s, seed %s."
            .formatted(
                settings.server().window(),
                settings.server().shards(),
                settings.server().topK(),
                settings.sketchWidth(),
                settings.tableEntries(),
                settings.seed()));
  }

  private static Section rows(Results results) {
    Results.Target target = results.target();
    return tabular(
        "Space and leak",
        List.of(
            "policy",
            "x chunks",
            "x bytes",
            "KL bits",
            "most look-ups",
            "frequency attack",
            "locality attack"),
        1,
        results.rows().stream().map(row -> cells(row, target)),
        "A row with * is a baseline, which the server does not offer. Space is a multiple of exact"
            + " deduplication's. KL is the divergence from uniform of the look-ups of each tag."
            + " Dummy look-ups are uneven on purpose, so they may raise it while they foil an attack.",
        target == null
            ? "The attacks need two inputs: a version that the attacker knows, and a later one."
            : ("The attacks know %s, and count what they recover of the last version's %s distinct"
                    + " chunks. The two versions share %s. Blind guessing gets about one right.")
                .formatted(
                    target.known(),
                    count(target.chunks()),
                    share(target.shared(), target.chunks())));
  }

  private static List<String> cells(Row row, Results.@Nullable Target target) {
    return List.of(
        row.name() + (row.family().isBaseline() ? " *" : ""),
        decimal(row.chunkBlowup()),
        decimal(row.byteBlowup()),
        decimal(row.divergence()),
        count(row.mostLookups()),
        recovered(row.frequencyAttack(), target),
        recovered(row.localityAttack(), target));
  }

  private static String recovered(@Nullable Integer chunks, Results.@Nullable Target target) {
    return chunks == null || target == null ? "-" : share(chunks, target.chunks());
  }

  private static Section linking(Results results) {
    return tabular(
        "Linking across an epoch",
        List.of("before the rotation", "window", "linked", "narrowed", "median candidates"),
        1,
        results.linking().stream()
            .map(it ->
                List.of(
                    it.before(),
                    count(it.window()),
                    share(it.linked(), it.tags()),
                    share(it.narrowed(), it.tags()),
                    count(it.medianCandidates()))),
        "An exact zone without top-k gets one version, rotates, and gets the last version. A new"
            + " tag's candidates are the old tags that occurred in the same batches. It is narrowed"
            + " if the right one is among them, and linked if that is the only one.");
  }

  private static Section recommendation(Results results) {
    Recommendation advice = results.recommendation();
    return new Section(
        "Recommended for %s times exact's space: %s"
            .formatted(
                results.settings().budget(), Objects.requireNonNullElse(advice.policy(), "none")),
        List.of(),
        0,
        advice.reasons(),
        Objects.requireNonNullElse(advice.command(), ""));
  }

  private static Section tabular(
      String title,
      List<String> heading,
      int wordColumns,
      Stream<List<String>> rows,
      String... notes) {
    return new Section(
        title, Stream.concat(Stream.of(heading), rows).toList(), wordColumns, List.of(notes), "");
  }
}

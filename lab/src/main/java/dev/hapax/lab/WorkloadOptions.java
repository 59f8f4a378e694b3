package dev.hapax.lab;

import dev.hapax.lab.workload.Inputs;
import dev.hapax.lab.workload.Workload;
import dev.hapax.lab.workload.Zipf;
import dev.hapax.protocol.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that say what is uploaded. */
final class WorkloadOptions {
  @Parameters(
      paramLabel = "INPUT",
      description = "One version each, oldest first: a folder, a file, a trace, or - for stdin.")
  List<String> inputs = new ArrayList<>();

  @Option(
      names = "--as",
      paramLabel = "trace|data",
      description = "Without it, traces are - and *.trace, .fsl, .txt, .csv and .tsv.")
  Optional<Inputs.Form> form = Optional.empty();

  @Option(
      names = "--zipf",
      paramLabel = "S",
      description = "Instead of inputs, generate TED's workload with this skew.")
  Optional<Double> skew = Optional.empty();

  @Option(
      names = "--chunks",
      paramLabel = "N",
      description = "The length of that workload (" + Zipf.PAPER_LENGTH + ").")
  Optional<Integer> length = Optional.empty();

  @Option(
      names = "--ratio",
      paramLabel = "R",
      description = "Its chunks for each distinct one (" + Zipf.PAPER_RATIO + ").")
  Optional<Double> ratio = Optional.empty();

  Workload load(InputStream stdin, long seed) throws IOException {
    if (skew.isPresent()) {
      Refusal.require(inputs.isEmpty() && form.isEmpty(), "--zipf takes no inputs and no --as");
      return zipf(skew.get()).generate(seed);
    }
    Refusal.require(length.isEmpty() && ratio.isEmpty(), "--chunks and --ratio need --zipf");
    Refusal.require(!inputs.isEmpty(), "name an input, or say --zipf; see hapax lab --help");
    return new Inputs(form.orElse(Inputs.Form.AUTO), stdin, seed, Workload.MAX_CHUNKS).read(inputs);
  }

  private Zipf zipf(double s) {
    var zipf = new Zipf(s, length.orElse(Zipf.PAPER_LENGTH), ratio.orElse(Zipf.PAPER_RATIO));
    Refusal.require(s >= 0 && s <= 10, "--zipf must be from 0 to 10");
    Refusal.require(
        zipf.length() >= 1 && zipf.length() <= Workload.MAX_CHUNKS,
        "--chunks must be from 1 to " + Workload.MAX_CHUNKS);
    Refusal.require(
        zipf.ratio() >= 1 && zipf.ratio() <= zipf.length(), "--ratio must be from 1 to --chunks");
    return zipf;
  }
}

package dev.hapax.lab.workload;

import dev.hapax.chunking.FastCdc;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;

/** Reads the user's inputs, each as one version, and decides which of them are traces. */
public final class Inputs {
  /** AUTO goes by the name, and stops if the content disagrees. */
  public enum Form {
    AUTO,
    TRACE,
    DATA
  }

  private static final String STDIN = "-";
  private static final Pattern TRACE_NAME =
      Pattern.compile("(?is)-|.*\\.(trace|fsl|txt|csv|tsv)(\\.gz)?");

  private final Form form;
  private final InputStream stdin;
  private final Recorder recorder;
  private final TraceReader traces;
  private final DataReader data;

  public Inputs(Form form, InputStream stdin, long seed, int maxChunks) {
    this.form = form;
    this.stdin = stdin;
    Key key = Key.of(Bytes.sha256(Bytes.of(seed)));
    recorder = new Recorder(key.derive("fingerprint").prf(), maxChunks);
    traces = new TraceReader(recorder);
    data = new DataReader(new FastCdc(key.expand(FastCdc.SECRET_BYTES, "gear")), recorder);
  }

  public Workload read(List<String> names) throws IOException {
    check(names);
    List<Version> versions = new ArrayList<>();
    for (String name : names) {
      String readAs = isFolder(name) ? readFolder(name) : readStream(name);
      var version = new Version(name, readAs, recorder.endVersion());
      if (version.chunks().length == 0) {
        throw new IOException(name + " has no chunks; it was read as " + readAs);
      }
      versions.add(version);
    }
    return Workload.of(recorder.chunks(), versions);
  }

  /** This runs before anything is read, since reading may take minutes. */
  private void check(List<String> names) throws NoSuchFileException {
    Refusal.require(Collections.frequency(names, STDIN) < 2, "only one input can be -");
    for (String name : names) {
      if (!name.equals(STDIN) && Files.notExists(Path.of(name))) {
        throw new NoSuchFileException(name);
      }
      Refusal.require(
          form != Form.TRACE || !isFolder(name),
          name + " is a folder; name each trace in it, oldest first");
      Refusal.require(
          form == Form.DATA || !name.endsWith(".hash.anon"),
          name + " is named like fs-hasher's binary form; give the lab the output of hf-stat -h");
      Refusal.require(
          isTrace(name) == isTrace(names.getFirst()),
          "by their names, only one of %s and %s is a trace; say --as trace or --as data"
              .formatted(names.getFirst(), name));
    }
  }

  private String readStream(String name) throws IOException {
    // Unlike a channel's stream, FileInputStream also reads pipes.
    InputStream raw = name.equals(STDIN) ? stdin : new FileInputStream(name);
    try (raw;
        Source source = Source.of(raw)) {
      String unpacked = source.gzipped() ? ", after gunzip" : "";
      if (isTrace(name)) {
        traces.read(source);
        return "a fingerprint trace" + unpacked;
      }
      Refusal.require(
          form == Form.DATA || !TraceReader.resembles(source),
          name + " looks like a fingerprint trace; say --as trace or --as data");
      data.read(source.bytes());
      return "plain data, cut as one stream" + unpacked;
    } catch (EOFException e) {
      throw new IOException(name + ": the gzip stream is cut short", e);
    } catch (IOException e) {
      throw new IOException(name + ": " + e.getMessage(), e);
    }
  }

  private String readFolder(String name) throws IOException {
    Folder folder = Folder.list(Path.of(name));
    int traceFiles = 0;
    for (Path file : folder.files()) {
      traceFiles += isTraceFile(file) ? 1 : 0;
      try (InputStream content = Files.newInputStream(file)) {
        data.read(content);
      }
    }
    return "plain data, a folder (files: %s; links and special files skipped: %s%s)"
        .formatted(
            folder.files().size(),
            folder.skipped(),
            traceFiles == 0 ? "" : "; traces cut as plain data: " + traceFiles);
  }

  private static boolean isTraceFile(Path file) throws IOException {
    if (!TRACE_NAME.matcher(file.toString()).matches()) {
      return false;
    }
    try (InputStream content = Files.newInputStream(file)) {
      return TraceReader.resembles(Source.withoutGunzip(content));
    }
  }

  private boolean isTrace(String name) {
    return form == Form.TRACE
        || (form == Form.AUTO && !isFolder(name) && TRACE_NAME.matcher(name).matches());
  }

  private static boolean isFolder(String name) {
    return !name.equals(STDIN) && Files.isDirectory(Path.of(name));
  }
}

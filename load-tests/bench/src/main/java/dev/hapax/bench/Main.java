package dev.hapax.bench;

import dev.hapax.bench.data.BlockCount;
import dev.hapax.bench.data.Edits;
import dev.hapax.bench.data.MemberTar;
import dev.hapax.bench.data.Text;
import dev.hapax.bench.index.IndexFill;
import dev.hapax.bench.keys.KeyRace;
import dev.hapax.bench.link.ShapedLink;
import dev.hapax.bench.load.ObjectLoad;
import dev.hapax.bench.stages.Profile;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;

/** What bin/bench cannot do quickly enough in the shell. */
public final class Main {
  private static final String USAGE =
      """
      expected one of
        text SEED BYTES                  text that compresses but does not repeat
        members SEED COUNT               a tar of distinct small members
        edit SEED PLACES FILE            the file, slightly changed
        put|get URL TOKEN SEED OBJECTS BYTES CONNECTIONS
                                         prints wall and CPU ms, and the median request's microseconds;
                                         {} in URL is an object's number
        index STORE SEED ENTRIES         adds noise to a stopped shard's index; prints its size
        blocks FILE                      prints its blocks of 4 KiB, and the distinct ones
        link PORT BITS FILE              a port of that speed before PORT; prints its URL, counts bytes in FILE
        keys URL TOKEN FOLDER BITS ROUNDS  chunk keys a second, against blind RSA
        stages RECORDING WINDOWS         CPU per stage in each window of a JFR recording\
      """;

  private Main() {}

  public static void main(String[] args) throws InterruptedException {
    // Not System.out, which hides a closed pipe.
    try (var out = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16)) {
      run(args, out);
    } catch (IllegalArgumentException e) {
      System.err.println("hapax-bench: " + e.getMessage());
      System.exit(2);
    } catch (IOException e) {
      System.err.println("hapax-bench: " + e);
      System.exit(1);
    }
  }

  private static void run(String[] args, OutputStream out)
      throws IOException, InterruptedException {
    switch (args.length == 0 ? "" : args[0] + "/" + (args.length - 1)) {
      case "text/2" -> Text.write(number(args[1]), number(args[2]), out);
      case "members/2" -> MemberTar.write(number(args[1]), number(args[2]), out);
      case "edit/3" -> {
        Path file = Path.of(args[3]);
        try (InputStream in = Files.newInputStream(file)) {
          Edits.apply(number(args[1]), count(args[2]), in, Files.size(file), out);
        }
      }
      case "put/6", "get/6" -> {
        var load =
            new ObjectLoad(
                args[1], args[2], number(args[3]), count(args[4]), count(args[5]), count(args[6]));
        ObjectLoad.Cost cost = args[0].equals("put") ? load.put() : load.get();
        new PrintStream(out)
            .printf(
                "%d %d %d%n",
                cost.wall().toMillis(),
                cost.cpu().toMillis(),
                cost.medianRequest().toNanos() / 1000);
      }
      case "index/3" ->
          new PrintStream(out)
              .println(IndexFill.add(Path.of(args[1]), number(args[2]), number(args[3])));
      case "blocks/1" -> {
        BlockCount blocks = BlockCount.of(Path.of(args[1]));
        new PrintStream(out).println(blocks.all() + " " + blocks.distinct());
      }
      case "link/3" -> {
        try (var link = new ShapedLink(count(args[1]), number(args[2]))) {
          new PrintStream(out, true).println(link.url());
          link.reportTo(Path.of(args[3]));
        }
      }
      case "keys/5" ->
          KeyRace.run(
              URI.create(args[1]),
              args[2],
              Path.of(args[3]),
              number(args[4]),
              count(args[5]),
              new PrintStream(out));
      case "stages/2" -> Profile.summarize(Path.of(args[1]), Path.of(args[2]), out);
      default -> throw new IllegalArgumentException(USAGE);
    }
  }

  private static long number(String text) {
    if (!text.matches("[0-9]{1,18}")) {
      throw new IllegalArgumentException("'" + text + "' is not a whole number");
    }
    return Long.parseLong(text);
  }

  private static int count(String text) {
    long number = number(text);
    if (number < 1 || number > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(text + " is not between 1 and " + Integer.MAX_VALUE);
    }
    return (int) number;
  }
}

package dev.hapax.cli;

import java.io.EOFException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;

/** Runs one command of the client after another in the same JVM, which spares each its start. */
public final class CommandLoop {
  private CommandLoop() {}

  /** Reads arguments from stdin until that ends, and writes each exit code as a byte. */
  @SuppressWarnings("BanSerializableRead") // Its own test writes the stream.
  public static void main(String[] unused) throws IOException, ClassNotFoundException {
    System.setProperty("slf4j.internal.verbosity", "ERROR");
    var commands = new ObjectInputStream(System.in);
    System.setIn(InputStream.nullInputStream());
    try {
      while (true) {

        var arguments = (String[]) commands.readObject();
        int exitCode;
        try (var out = new FileOutputStream("last.out");
            var err = new FileOutputStream("last.err")) {
          exitCode = Main.run(System.getenv(), out, err, arguments);
        }
        System.out.write(exitCode);
        System.out.flush();
      }
    } catch (EOFException testHasEnded) {
      System.exit(0);
    }
  }
}

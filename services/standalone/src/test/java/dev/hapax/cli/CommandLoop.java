package dev.hapax.cli;

import java.io.EOFException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.util.Map;

/** Runs one command of the client after another in the same JVM, which spares each its start. */
public final class CommandLoop {
  private CommandLoop() {}

  /**
   * Reads variables and arguments from stdin until that ends, and writes each exit code as a byte.
   */
  @SuppressWarnings({"unchecked", "BanSerializableRead"}) // Its own test writes the stream.
  public static void main(String[] unused) throws IOException, ClassNotFoundException {
    System.setProperty("slf4j.internal.verbosity", "ERROR");
    var commands = new ObjectInputStream(System.in);
    System.setIn(InputStream.nullInputStream());
    try {
      while (true) {
        var variables = (Map<String, String>) commands.readObject();
        var arguments = (String[]) commands.readObject();
        int exitCode;
        try (var out = new FileOutputStream("last.out");
            var err = new FileOutputStream("last.err")) {
          exitCode = Main.run(variables, out, err, arguments);
        }
        System.out.write(exitCode);
        System.out.flush();
      }
    } catch (EOFException testHasEnded) {
      System.exit(0);
    }
  }
}

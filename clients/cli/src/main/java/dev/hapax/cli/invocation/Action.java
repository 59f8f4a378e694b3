package dev.hapax.cli.invocation;

import java.io.IOException;

/** A command that does something, as opposed to one that groups others. */
public interface Action {
  void runIn(Invocation invocation) throws IOException;
}

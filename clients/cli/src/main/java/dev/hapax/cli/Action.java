package dev.hapax.cli;

import java.io.IOException;

/** A command that does something, as opposed to one that groups others. */
interface Action {
  void runIn(Invocation invocation) throws IOException;
}

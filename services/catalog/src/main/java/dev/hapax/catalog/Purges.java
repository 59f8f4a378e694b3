package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.Table;
import dev.hapax.protocol.catalog.Purge;
import java.util.List;
import java.util.Map;

/**
 * Deletes all keys with a prefix that is never used again: at once if they are few, or else in
 * rounds.
 */
final class Purges {
  private static final int DELETES_PER_ROUND = 12_000;

  private final State state;
  private int budget = DELETES_PER_ROUND;

  /** This flag spares an idle partition the scan. */
  private boolean mayHaveWork = true;

  Purges(State state) {
    this.state = state;
  }

  void purge(ByteString prefix) {
    deleteBatch(prefix, prefix);
  }

  /** Makes the next round scan for purges, since a restore may have brought unfinished ones. */
  void rescan() {
    mayHaveWork = true;
  }

  boolean mayHaveWork() {
    return mayHaveWork;
  }

  /** Each command has a whole budget, so that its effect does not depend on earlier ones. */
  void renewBudget() {
    budget = DELETES_PER_ROUND;
  }

  void maintain() {
    renewBudget();
    if (mayHaveWork) {
      Map<ByteString, Purge> waiting =
          CatalogTables.PURGES.page(state, ByteString.EMPTY, ByteString.EMPTY, 100);
      mayHaveWork = !waiting.isEmpty();
      waiting.forEach((prefix, purge) -> {
        if (deleteBatch(prefix, purge.getFrom())) {
          CatalogTables.PURGES.delete(state, prefix);
        }
      });
    }
  }

  /** Deletes as much as this round's budget allows, and returns whether the purge has finished. */
  private boolean deleteBatch(ByteString prefix, ByteString from) {
    List<ByteString> deleted =
        budget == 0 ? List.of() : state.deleteRange(from, Table.prefixEnd(prefix), budget);
    budget -= deleted.size();
    if (budget > 0) {
      return true;
    }
    mayHaveWork = true;
    CatalogTables.PURGES.put(
        state,
        prefix,
        Purge.newBuilder().setFrom(deleted.isEmpty() ? from : deleted.getLast()).build());
    return false;
  }
}

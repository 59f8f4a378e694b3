package dev.hapax.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.MemoryState;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogReply;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.messaging.Position;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Drives a catalog machine as its stream task does, through bytes. */
final class CatalogPartition {
  static final String CREATED = "created";
  static final String DONE = "done";

  final MemoryState state = new MemoryState();
  private CatalogMachine machine = new CatalogMachine(state);

  /** Returns {@link #CREATED}, {@link #DONE} or the name of the reason for a refusal. */
  String run(CatalogCommand.Builder command) {
    return run(Bytes.randomId(), command.setBasis(state.position()).build());
  }

  String run(ByteString requestId, CatalogCommand command) {
    Map<ByteString, byte[]> replies = new HashMap<>();
    try {
      machine.apply(requestId, Format.CATALOG_COMMAND.encode(command), replies::put);
      return Format.CATALOG_REPLY
              .decodeReply(replies.get(requestId), CatalogReply.parser())
              .getCreated()
          ? CREATED
          : DONE;
    } catch (Refusal refusal) {
      return refusal.reason().name();
    } finally {
      moveTo(state.position() + 1);
    }
  }

  /** Throws what the catalog refuses. */
  CatalogReply reply(CatalogCommand.Builder command) {
    List<byte[]> replies = new ArrayList<>();
    machine.apply(
        Bytes.randomId(),
        Format.CATALOG_COMMAND.encode(command.setBasis(state.position()).build()),
        (_, reply) -> replies.add(reply));
    moveTo(state.position() + 1);
    return Format.CATALOG_REPLY.decodeReply(replies.getFirst(), CatalogReply.parser());
  }

  CatalogResult ask(CatalogQuery.Builder query) {
    byte[] result =
        CatalogQueries.answer(state, Bytes.wrap(Format.CATALOG_QUERY.encode(query.build())));
    return Format.CATALOG_RESULT.decode(result, CatalogResult.parser());
  }

  void moveTo(long position) {
    state.put(
        StateView.POSITION_KEY,
        Bytes.wrap(Format.POSITION.encode(Position.newBuilder().setOffset(position).build())));
  }

  void maintain() {
    machine.maintain();
  }

  boolean isBehind() {
    return machine.isBehind();
  }

  void restart() {
    machine = new CatalogMachine(state);
  }

  ByteString newTenant(String name, long quota) {
    ByteString id = Bytes.randomId();
    assertThat(run(Commands.createTenant(id, name, name, quota))).isEqualTo(CREATED);
    return id;
  }
}

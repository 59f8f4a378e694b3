package dev.hapax.dedup.shard;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.Table;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.CheckMarks;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.calls.Mark;
import dev.hapax.protocol.calls.MarkSetId;
import dev.hapax.protocol.calls.SegmentVerdict;
import dev.hapax.protocol.calls.SweepIndex;
import dev.hapax.protocol.calls.SweepIndexResult;
import dev.hapax.protocol.calls.SweepSegments;
import dev.hapax.protocol.calls.ZoneSegments;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.jobs.Exemption;
import dev.hapax.protocol.shard.Generations;
import dev.hapax.protocol.shard.Ids;
import dev.hapax.protocol.shard.MarkSetCommand;
import dev.hapax.protocol.shard.MarkSetReply;
import dev.hapax.protocol.shard.Marks;
import dev.hapax.protocol.shard.SegmentRecord;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * A shard's part in a collection or a scrub. The mark set lives only in memory and in the enclave,
 * and a generation opens only once. So after a restart, a rebalance or an aborted transaction,
 * which lose its pins, every later step of that cycle is refused.
 */
final class ShardMarkSet {
  private static final int INDEX_ENTRIES_PER_STEP = 4000;
  private static final int SEGMENTS_PER_STEP = 400;

  /** The stages of a sweep. A dead chunk's bytes may go only once nothing hands out its address. */
  private enum Stage {
    TOP_K,
    INDEX,
    SEGMENTS,
    DONE
  }

  private final State state;
  private final ShardInEnclave enclave;
  private final SegmentRegistry registry;
  private long open;
  private Stage stage = Stage.DONE;
  private ByteString cursor = ByteString.EMPTY;

  ShardMarkSet(State state, ShardInEnclave enclave, SegmentRegistry registry) {
    this.state = state;
    this.enclave = enclave;
    this.registry = registry;
  }

  static Collection<Map<ByteString, SegmentRecord>> byZone(
      Map<ByteString, SegmentRecord> segments) {
    Map<ByteString, Map<ByteString, SegmentRecord>> zones = new LinkedHashMap<>();
    segments.forEach((id, record) ->
        zones.computeIfAbsent(record.getZoneId(), _ -> new LinkedHashMap<>()).put(id, record));
    return zones.values();
  }

  MarkSetReply run(MarkSetCommand command) {
    if (!command.hasOpen() && (open == 0 || command.getGeneration() != open)) {
      throw Refusal.unavailable(
          "the shard has restarted, moved or begun another cycle since this one began");
    }
    MarkSetReply.Builder reply = MarkSetReply.newBuilder();
    switch (command.getCommandCase()) {
      case OPEN -> open(command.getGeneration(), command.getOpen());
      case MARK ->
          mark(command.getMark().getZoneId(), Mark.newBuilder().setTraced(command.getMark()));
      case CHECK -> reply.setMissing(lacksAny(command.getCheck()));
      case SWEEP -> sweep(command.getSweep().getExemptionsList(), reply);
      case MARK_READABLE -> markReadable(reply);
      case CLOSE -> {
        reply.setReached(
            enclave.inMarkSet(Calls.CLOSE_MARK_SET, ByteString.EMPTY, id()).getReached());
        open = 0;
      }
      case COMMAND_NOT_SET -> throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown mark set command");
    }
    return reply.setDone(stage == Stage.DONE).build();
  }

  /** The enclave pins chunks by itself. A pin that fails ends the cycle, and not the upload. */
  void pinPages(List<ByteString> ids) {
    if (open != 0 && !ids.isEmpty()) {
      try {
        mark(ByteString.EMPTY, Mark.newBuilder().setPages(Ids.newBuilder().addAllIds(ids)));
      } catch (Refusal refusal) {
        open = 0;
      }
    }
  }

  private void open(long generation, long from) {
    Generations generations = ShardTables.generations(state);
    if (generation <= generations.getCurrent()) {
      throw new Refusal(Reason.CONFLICT, "the shard has opened this or a later generation already");
    }
    open = 0;
    ShardTables.GENERATIONS.put(
        state, ByteString.EMPTY, generations.toBuilder().setCurrent(generation).build());
    enclave.openMarkSet(generation, from);
    open = generation;
    goTo(Stage.TOP_K);
  }

  private void sweep(List<Exemption> exemptions, MarkSetReply.Builder reply) {
    switch (stage) {
      case TOP_K -> {
        // The first call sweeps top-k, even if the index has no entries.
        sweepInEnclave(SweepIndex.newBuilder());
        // The catalog has closed the older generations, so no upload that rests on one can commit.
        ShardTables.GENERATIONS.put(
            state,
            ByteString.EMPTY,
            ShardTables.generations(state).toBuilder().setFloor(open).build());
        goTo(Stage.INDEX);
      }
      case INDEX -> sweepIndex();
      case SEGMENTS ->
          eachZoneOfNextSegments(reply, segments -> sweepSegments(segments, exemptions, reply));
      case DONE -> {}
    }
  }

  private void sweepIndex() {
    Map<ByteString, SweepIndex.Builder> byPrefix = new LinkedHashMap<>();
    List<ByteString> keys = new ArrayList<>();
    state.scan(
        cursor.isEmpty() ? ShardTables.INDEX : cursor,
        Table.prefixEnd(ShardTables.INDEX),
        (key, value) -> {
          ByteString prefix = ShardTables.prefixOf(key);
          byPrefix
              .computeIfAbsent(prefix, _ -> SweepIndex.newBuilder())
              .addEntries(
                  LookupResult.Entry.newBuilder()
                      .setTag(key.substring(prefix.size()))
                      .setValue(value));
          return keys.add(key) && keys.size() < INDEX_ENTRIES_PER_STEP;
        });
    byPrefix.forEach(this::sweepEntries);
    if (keys.size() < INDEX_ENTRIES_PER_STEP) {
      goTo(Stage.SEGMENTS);
    } else {
      cursor = Bytes.successor(keys.getLast());
    }
  }

  /**
   * Sweeps entries of one epoch of one zone. A past epoch loses all its entries, since removing
   * only the dead ones would show which entries of the next epoch are the same.
   */
  private void sweepEntries(ByteString prefix, SweepIndex.Builder entries) {
    ByteString zoneId = ShardTables.zoneOf(state, prefix).orElse(null);
    if (zoneId == null
        || Bytes.compare(
                prefix,
                ShardTables.indexPrefix(
                    zoneId, ShardTables.zone(state, zoneId).getEpoch().getNumber()))
            < 0) {
      entries.getEntriesList().forEach(it -> state.delete(prefix.concat(it.getTag())));
      ShardTables.countEntries(state, -entries.getEntriesCount());
    } else {
      SweepIndexResult swept = sweepInEnclave(entries.setZoneId(zoneId));
      FingerprintIndex.remove(state, zoneId, prefix, swept.getDeadTagsList());
      swept.getEntriesList().forEach(it -> state.put(prefix.concat(it.getTag()), it.getValue()));
    }
  }

  private void sweepSegments(
      Map<ByteString, SegmentRecord> segments,
      List<Exemption> exemptions,
      MarkSetReply.Builder reply) {
    Predicate<SegmentRecord> mayGo =
        segment ->
            exemptions.stream()
                .noneMatch(it ->
                    (it.getZoneId().isEmpty() || it.getZoneId().equals(segment.getZoneId()))
                        && segment.getGeneration() <= it.getGeneration());
    SweepSegments request =
        SweepSegments.newBuilder().setSet(id()).setSegments(select(segments, mayGo)).build();
    for (SegmentVerdict verdict :
        enclave
            .inMarkSet(Calls.SWEEP_SEGMENTS, request.getSegments().getZoneId(), request)
            .getVerdictsList()) {
      reply.setChunksDropped(reply.getChunksDropped() + verdict.getDropped());
      SegmentRecord swept = requireNonNull(segments.get(verdict.getSegmentId()));
      registry.applyVerdict(swept, verdict);
      registry.noteSwept(swept);
    }
  }

  /** Marks what can be read: the chunks that each manifest still lists, and undamaged pages. */
  private void markReadable(MarkSetReply.Builder reply) {
    Predicate<SegmentRecord> isReadable =
        it -> !it.getDamaged() || !Format.isPage(it.getManifest());
    if (stage != Stage.DONE) {
      eachZoneOfNextSegments(
          reply,
          segments -> {
            ZoneSegments readable = select(segments, isReadable);
            mark(readable.getZoneId(), Mark.newBuilder().setReadable(readable));
          });
    }
  }

  private void eachZoneOfNextSegments(
      MarkSetReply.Builder reply, Consumer<Map<ByteString, SegmentRecord>> work) {
    Map<ByteString, SegmentRecord> page =
        ShardTables.SEGMENTS.page(state, ByteString.EMPTY, cursor, SEGMENTS_PER_STEP);
    byZone(page).forEach(work);
    reply.setSegmentsSeen(page.size());
    if (page.size() < SEGMENTS_PER_STEP) {
      goTo(Stage.DONE);
    } else {
      cursor = Bytes.successor(List.copyOf(page.keySet()).getLast());
    }
  }

  private void goTo(Stage next) {
    stage = next;
    cursor = ByteString.EMPTY;
  }

  private MarkSetId id() {
    return enclave.markSet(open);
  }

  private void mark(ByteString zoneId, Mark.Builder request) {
    enclave.inMarkSet(Calls.MARK, zoneId, request.setSet(id()).build());
  }

  private boolean lacksAny(Marks marks) {
    CheckMarks request = CheckMarks.newBuilder().setSet(id()).setMarks(marks).build();
    return enclave.inMarkSet(Calls.CHECK_MARKS, marks.getZoneId(), request).getMissing();
  }

  private SweepIndexResult sweepInEnclave(SweepIndex.Builder request) {
    return enclave.inMarkSet(Calls.SWEEP_INDEX, request.getZoneId(), request.setSet(id()).build());
  }

  private static ZoneSegments select(
      Map<ByteString, SegmentRecord> ofZone, Predicate<SegmentRecord> wanted) {
    ZoneSegments.Builder selected = ZoneSegments.newBuilder();
    ofZone.forEach((id, record) -> {
      selected.setZoneId(record.getZoneId());
      if (wanted.test(record)) {
        selected.addEntries(SegmentRegistry.entryOf(id, record));
      }
    });
    return selected.build();
  }
}

package dev.hapax.dedup;

import com.google.protobuf.ByteString;
import dev.hapax.dedup.shard.ShardTables;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.ContainerIds;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.shard.ContainerRecord;
import dev.hapax.protocol.shard.CopiedRecords;
import dev.hapax.protocol.shard.RecordPage;
import dev.hapax.protocol.shard.ShardQuery;
import java.util.List;
import java.util.Map;

/** Reads a page of a shard's records for its child shards to copy. */
final class SplitRecords {
  private static final int CONTAINERS_PER_PAGE = 2000;
  private static final int BYTES_PER_PAGE = 4 << 20;

  /** A batch may exceed this by one container's records, and still fits in a Kafka record. */
  private static final int BYTES_PER_BATCH = 128 * 1024;

  private SplitRecords() {}

  static RecordPage page(StateView state, ShardQuery.CopyRecords query) {
    ByteString from = Bytes.successor(query.getAfter());
    return switch (query.getKind()) {
      case CONTAINERS -> containers(state, from, 0);
      // No container below the floor can have been registered since the split began.
      case RECENT_CONTAINERS -> containers(state, from, ShardTables.generations(state).getFloor());
      case CONDEMNATIONS -> condemnations(state, from);
      case UNRECOGNIZED -> throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown kind of records");
    };
  }

  private static RecordPage condemnations(StateView state, ByteString from) {
    List<ByteString> ids =
        List.copyOf(
            ShardTables.CONDEMNED
                .page(state, ByteString.EMPTY, from, CONTAINERS_PER_PAGE)
                .keySet());
    return ids.isEmpty()
        ? RecordPage.getDefaultInstance()
        : RecordPage.newBuilder()
            .addBatches(CopiedRecords.newBuilder().addAllCondemnedIds(ids))
            .setLastKey(ids.getLast())
            .build();
  }

  private static RecordPage containers(StateView state, ByteString from, long oldestGeneration) {
    RecordPage.Builder page = RecordPage.newBuilder();
    int pageBytes = 0;
    int batchBytes = BYTES_PER_BATCH;
    for (Map.Entry<ByteString, ContainerRecord> container :
        ShardTables.CONTAINERS
            .page(state, ByteString.EMPTY, from, CONTAINERS_PER_PAGE)
            .entrySet()) {
      if (pageBytes >= BYTES_PER_PAGE) {
        break;
      }
      if (ContainerIds.generationOf(container.getKey()) >= oldestGeneration) {
        if (batchBytes >= BYTES_PER_BATCH) {
          page.addBatchesBuilder();
          batchBytes = 0;
        }
        CopiedRecords records = recordsOf(state, container.getKey(), container.getValue());
        page.getBatchesBuilder(page.getBatchesCount() - 1).mergeFrom(records);
        batchBytes += records.getSerializedSize();
        pageBytes += records.getSerializedSize();
      }
      page.setContainersSeen(page.getContainersSeen() + 1).setLastKey(container.getKey());
    }
    return page.build();
  }

  private static CopiedRecords recordsOf(
      StateView state, ByteString id, ContainerRecord container) {
    CopiedRecords.Builder records = CopiedRecords.newBuilder();
    records.addContainersBuilder().setId(id).setRecord(container);
    ShardTables.segmentsIn(state, id, container)
        .forEach(
            (segment, record) -> records.addSegmentsBuilder().setId(segment).setRecord(record));
    return records.build();
  }
}

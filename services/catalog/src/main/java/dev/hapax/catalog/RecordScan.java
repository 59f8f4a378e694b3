package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.StateView;
import dev.hapax.messaging.state.Table;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.Records;
import java.util.NavigableMap;
import java.util.TreeMap;

/** One page of a partition's records, for a checkpoint or a scrub. */
final class RecordScan {
  private static final int PAGE_BYTES = 512 * 1024;
  private static final int PAGE_RECORDS = 2000;

  private final StateView state;
  private final NavigableMap<ByteString, ByteString> page = new TreeMap<>(Bytes::compare);
  private final ByteString from;
  private final ByteString end;

  /** The page has every record before this key. */
  private ByteString next;

  private int bytes;
  private int records;

  private RecordScan(StateView state, ByteString first, ByteString end, ByteString from) {
    this.state = state;
    this.from = from.isEmpty() ? first : from;
    this.end = end;
    next = end;
  }

  static Records answer(StateView state, CatalogQuery.Scan query) {
    if (query.getSnapshot() == 0) {
      return objectsThenVersions(state, query.getFrom());
    }
    var scan =
        new RecordScan(
            state,
            CatalogTables.FIRST_CHECKPOINTED,
            CatalogTables.PAST_CHECKPOINTED,
            query.getFrom());
    // The order matters: a key that changes before the first read ends has a shadow by the second.
    scan.readCurrent().undoChangesSince(query.getSnapshot());
    SnapshotState.requireOpen(CatalogTables.partition(state), query.getSnapshot());
    return scan.result();
  }

  private static Records objectsThenVersions(StateView state, ByteString from) {
    ByteString versions = CatalogTables.VERSIONS.keyOf(ByteString.EMPTY);
    boolean inVersions = from.startsWith(versions);
    ByteString table = inVersions ? versions : CatalogTables.OBJECTS.keyOf(ByteString.EMPTY);
    Records page =
        new RecordScan(state, table, Table.prefixEnd(table), from).readCurrent().result();
    return inVersions || !page.getNext().isEmpty()
        ? page
        : page.toBuilder().setNext(versions).build();
  }

  private RecordScan readCurrent() {
    state.scan(from, end, (key, value) -> fits(key, value.size()) && page.put(key, value) == null);
    return this;
  }

  private void undoChangesSince(long snapshot) {
    bytes = 0;
    records = 0;
    ByteString prefix = Bytes.of(snapshot);
    CatalogTables.SHADOWS.scan(
        state,
        prefix,
        prefix.concat(from),
        (shadowKey, shadow) -> {
          ByteString key = shadowKey.substring(prefix.size());
          if (Bytes.compare(key, next) >= 0 || !fits(key, shadow.getValue().size())) {
            return false;
          }
          page.compute(key, (_, _) -> shadow.hasValue() ? shadow.getValue() : null);
          return true;
        });
  }

  /** Counts a record towards the page's limits. If it does not fit, the page ends before it. */
  private boolean fits(ByteString key, int valueBytes) {
    if (bytes >= PAGE_BYTES || records == PAGE_RECORDS) {
      next = key;
      return false;
    }
    bytes += 2 * key.size() + valueBytes;
    records++;
    return true;
  }

  private Records result() {
    Records.Builder result =
        Records.newBuilder().setNext(next.equals(end) ? ByteString.EMPTY : next);
    page.headMap(next)
        .forEach((key, value) -> {
          Records.Entry.Builder entry = Records.Entry.newBuilder().setKey(key).setValue(value);
          CatalogTables.ownerOf(key, value).ifPresent(entry::setOwner);
          result.addEntries(entry);
        });
    return result.build();
  }
}

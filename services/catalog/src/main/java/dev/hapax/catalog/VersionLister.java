package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.StateView;
import dev.hapax.messaging.state.Table;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.Listing;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.object.VersionState;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One page of a bucket's versions: the current objects, merged with the archived ones. */
final class VersionLister {
  /** A version, or a common prefix if it has no entry. Items sort by key, then newest first. */
  private record Item(String key, Listing.@Nullable Entry entry) {}

  private final StateView state;
  private final CatalogQuery.ListVersions query;
  private final CatalogQuery.ListObjects range;
  private final ByteString bucket;
  private final NavigableMap<ByteString, Item> items = new TreeMap<>(Bytes::compare);

  /** Items up to this one were on earlier pages. */
  private final ByteString resumeAfter;

  VersionLister(StateView state, CatalogQuery.ListVersions query) {
    range = query.getRange();
    Refusal.require(
        range.getLimit() >= 1 && range.getLimit() <= Limits.MAX_LIST_ENTRIES, "limit is 1 to 1000");
    CatalogTables.bucket(state, range.getTenantId(), range.getBucket());
    this.state = state;
    this.query = query;
    bucket = CatalogTables.objectPrefix(range.getTenantId(), range.getBucket());
    resumeAfter =
        VersionKeys.of(
            range.getAfter(), query.hasAfterVersion() ? sequenceOf(query.getAfterVersion()) : 0);
  }

  Listing list() {
    Optional<String> commonPrefix =
        range.getAfter().startsWith(range.getPrefix())
            ? ObjectLister.commonPrefixOf(range, range.getAfter())
            : Optional.empty();
    // Objects are read first, so that a version that is being archived is seen twice and not
    // missed.
    collect(
        CatalogTables.OBJECTS,
        CatalogTables::text,
        ByteString::toStringUtf8,
        commonPrefix,
        range.getAfterBytes());
    collect(
        CatalogTables.VERSIONS,
        VersionKeys::ofPrefix,
        VersionKeys::keyIn,
        commonPrefix,
        resumeAfter);
    Listing.Builder page = Listing.newBuilder();
    Item last = null;
    for (Item item : items.values()) {
      if (last != null && page.getObjectsCount() + page.getPrefixesCount() == range.getLimit()) {
        page.setNext(last.key());
        if (last.entry() != null) {
          page.setNextVersion(
              VersionIds.of(last.entry().getVersion(), last.entry().getVersionState()));
        }
        break;
      }
      Listing.Entry entry = item.entry();
      if (entry == null) {
        page.addPrefixes(item.key());
      } else {
        boolean first = last == null || last.entry() == null || !last.key().equals(item.key());
        page.addObjects(entry.toBuilder().setLatest(first && isLatestOfFirst(entry)));
      }
      last = item;
    }
    return page.build();
  }

  /** Takes one more item from a table than a page holds, and jumps over each common prefix. */
  private void collect(
      Table<Recipe> table,
      Function<String, ByteString> encode,
      Function<ByteString, String> decode,
      Optional<String> afterCommonPrefix,
      ByteString after) {
    Function<String, ByteString> past =
        prefix -> Table.prefixEnd(bucket.concat(encode.apply(prefix)));
    ByteString prefix = bucket.concat(encode.apply(range.getPrefix()));
    ByteString start = afterCommonPrefix.map(past).orElse(bucket.concat(after));
    Deque<ByteString> starts =
        new ArrayDeque<>(List.of(Bytes.compare(start, prefix) > 0 ? start : prefix));
    var room = new AtomicInteger(range.getLimit() + 1);
    while (!starts.isEmpty() && room.get() > 0) {
      table.scan(
          state,
          prefix,
          starts.remove(),
          (fullKey, recipe) -> {
            String key = decode.apply(fullKey.substring(bucket.size()));
            Optional<String> commonPrefix = ObjectLister.commonPrefixOf(range, key);
            if (commonPrefix.isPresent()) {
              items.put(VersionKeys.ofKey(commonPrefix.get()), new Item(commonPrefix.get(), null));
              starts.add(past.apply(commonPrefix.get()));
              room.decrementAndGet();
              return false;
            }
            return !add(key, recipe) || room.decrementAndGet() > 0;
          });
    }
  }

  private boolean add(String key, Recipe recipe) {
    ByteString place = VersionKeys.of(key, recipe.getVersionState().getSequence());
    if (Bytes.compare(place, resumeAfter) <= 0) {
      return false;
    }
    VersionState.Builder versionState = recipe.getVersionState().toBuilder().clearUploadId();
    versionState.setTags(
        query.getWithTags() ? Bytes.detach(versionState.getTags()) : ByteString.EMPTY);
    items.put(
        place,
        new Item(key, ObjectLister.entryOf(key, recipe).setVersionState(versionState).build()));
    return true;
  }

  /** A key's first version on this page is its latest, unless the page starts within that key. */
  private boolean isLatestOfFirst(Listing.Entry entry) {
    return !entry.getKey().equals(range.getAfter())
        || history().latest().filter(it -> it.getVersion().equals(entry.getVersion())).isPresent();
  }

  /** If the null version has gone its place is unknown, and the key's versions start again. */
  private long sequenceOf(VersionId id) {
    return id.getVersion().isEmpty()
        ? history().find(id).map(it -> it.getVersionState().getSequence()).orElse(Long.MAX_VALUE)
        : id.getSequence();
  }

  private VersionHistory history() {
    return new VersionHistory(
        state,
        ObjectName.newBuilder()
            .setTenantId(range.getTenantId())
            .setBucket(range.getBucket())
            .setKey(range.getAfter())
            .build());
  }
}

package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.StateView;
import dev.hapax.messaging.state.Table;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.Listing;
import dev.hapax.protocol.recipe.Recipe;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One page of a bucket's keys, in byte order. Keys with the delimiter roll up into common prefixes.
 */
final class ObjectLister {
  private final StateView state;
  private final CatalogQuery.ListObjects query;
  private final ByteString bucket;
  private final Listing.Builder page = Listing.newBuilder();
  private String last = "";

  /** The next scan starts at this key, which is null when the page is finished. */
  private @Nullable ByteString from;

  ObjectLister(StateView state, CatalogQuery.ListObjects query) {
    Refusal.require(
        query.getLimit() >= 1 && query.getLimit() <= Limits.MAX_LIST_ENTRIES, "limit is 1 to 1000");
    CatalogTables.bucket(state, query.getTenantId(), query.getBucket());
    this.state = state;
    this.query = query;
    bucket = CatalogTables.objectPrefix(query.getTenantId(), query.getBucket());
  }

  Listing list() {
    ByteString prefix = bucket.concat(query.getPrefixBytes());
    from =
        Collections.max(List.of(prefix, start()), ByteString.unsignedLexicographicalComparator());
    while (from != null) {
      ByteString start = from;
      from = null;
      CatalogTables.OBJECTS.scan(state, prefix, start, this::visit);
    }
    return page.build();
  }

  /**
   * A common prefix at or before {@code after} was on an earlier page, so all its keys are skipped.
   */
  private ByteString start() {
    String after = query.getAfter();
    Optional<String> commonPrefix =
        after.startsWith(query.getPrefix()) ? commonPrefixOf(query, after) : Optional.empty();
    return commonPrefix
        .map(this::past)
        .orElseGet(() -> bucket.concat(CatalogTables.text(after + "\0")));
  }

  private boolean visit(ByteString fullKey, Recipe recipe) {
    if (page.getObjectsCount() + page.getPrefixesCount() == query.getLimit()) {
      page.setNext(last);
      return false;
    }
    String key = fullKey.substring(bucket.size()).toStringUtf8();
    Optional<String> commonPrefix = commonPrefixOf(query, key);
    last = commonPrefix.orElse(key);
    if (commonPrefix.isPresent()) {
      // The scan jumps past the prefix, so that a folder of a million keys costs one step.
      page.addPrefixes(last);
      from = past(last);
      return false;
    }
    page.addObjects(entryOf(key, recipe));
    return true;
  }

  /** Copies the bytes, since a page must not keep a thousand whole records in memory. */
  static Listing.Entry.Builder entryOf(String key, Recipe recipe) {
    return Listing.Entry.newBuilder()
        .setKey(key)
        .setVersion(Bytes.detach(recipe.getVersion()))
        .setSize(recipe.getSize())
        .setKeyId(Bytes.detach(recipe.getKeyId()))
        .setModifiedMillis(recipe.getModifiedMillis())
        .setDigests(
            recipe.getCustomerKeyed() ? ByteString.EMPTY : Bytes.detach(recipe.getDigests()));
  }

  /** Returns the common prefix that a key rolls up into, if there is one. */
  static Optional<String> commonPrefixOf(CatalogQuery.ListObjects query, String key) {
    String delimiter = query.getDelimiter();
    int at = delimiter.isEmpty() ? -1 : key.indexOf(delimiter, query.getPrefix().length());
    return at < 0 ? Optional.empty() : Optional.of(key.substring(0, at + delimiter.length()));
  }

  private ByteString past(String prefix) {
    return Table.prefixEnd(bucket.concat(CatalogTables.text(prefix)));
  }
}

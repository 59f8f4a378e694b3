package dev.hapax.simulation;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.StateView;
import dev.hapax.messaging.state.Table;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Listing;
import dev.hapax.protocol.catalog.Usage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/** Compares the catalog with the model after every step that has changed it. */
final class CatalogChecker {
  private final Run run;
  private final Deployment deployment;
  private final Model model;
  private final GracePeriodChecker grace;
  private final ByteString[] positions;
  private final Map<Integer, List<ByteString>> compared = new HashMap<>();
  private final long[] snapshots;

  CatalogChecker(Run run, Deployment deployment, Model model, GracePeriodChecker grace) {
    this.grace = grace;
    this.run = run;
    this.deployment = deployment;
    this.model = model;
    positions = new ByteString[run.setup.catalogPartitions()];
    snapshots = new long[positions.length];
  }

  void afterStep() {
    for (int partition = 0; partition < positions.length && !run.lost; partition++) {
      StateView state = deployment.catalog.answered(partition);
      ByteString position = state.get(StateView.POSITION_KEY);
      if (!Objects.equals(position, positions[partition])) {
        positions[partition] = position;
        List<ByteString> records = watchedRecords(state);
        if (!records.equals(compared.put(partition, records))) {
          compare(partition);
        }
      }
    }
  }

  void compareAll() {
    IntStream.range(0, positions.length).forEach(this::compare);
  }

  /** Empty if there is no such object. */
  ByteString versionOf(KeyHistory key) {
    return list(key.account).stream()
        .filter(entry -> entry.getKey().equals(key.key))
        .map(Listing.Entry::getVersion)
        .findFirst()
        .orElse(ByteString.EMPTY);
  }

  /** The partition's own record, objects and usage. Most commands are a job's and change none. */
  private static List<ByteString> watchedRecords(StateView state) {
    List<ByteString> records = new ArrayList<>();
    for (String table : List.of("P", "o", "u")) {
      ByteString prefix = ByteString.copyFromUtf8(table);
      state.scan(
          prefix, Table.prefixEnd(prefix), (key, value) -> records.add(key) && records.add(value));
    }
    return records;
  }

  private void compare(int partition) {
    CatalogResult totals =
        deployment.peek(
            partition,
            CatalogQuery.newBuilder().setTotals(CatalogQuery.Totals.getDefaultInstance()));
    long snapshot = totals.getPartition().getSnapshot();
    for (TenantModel account : model.accounts) {
      if (account.isActive() && partitionOf(account) == partition) {
        // First: the same transaction may have changed keys after it opened the snapshot.
        if (snapshot != snapshots[partition]) {
          model.noteSnapshot(snapshot, account);
        }
        compare(account);
      }
    }
    snapshots[partition] = snapshot;
  }

  private void compare(TenantModel account) {
    List<Listing.Entry> listed = list(account);
    for (KeyHistory key : account.allKeys()) {
      Optional<Listing.Entry> found =
          listed.stream().filter(entry -> entry.getKey().equals(key.key)).findFirst();
      grace.noteCurrent(key, found.map(Listing.Entry::getVersion).orElse(ByteString.EMPTY));
      found.ifPresentOrElse(
          entry -> key.observeListed(entry.getVersion(), entry.getSize()),
          () -> key.observeAbsent(model.ticks.next()));
    }
    Usage usage =
        deployment
            .peek(partitionOf(account), CatalogQuery.newBuilder().setUsage(account.tenant.getId()))
            .getUsage();
    Run.check(
        usage.getObjects() == listed.size()
            && usage.getLogicalBytes() == listed.stream().mapToLong(Listing.Entry::getSize).sum(),
        "%s has the usage %s for %s",
        account.name(),
        usage,
        listed);
  }

  private List<Listing.Entry> list(TenantModel account) {
    CatalogQuery.ListObjects.Builder all =
        CatalogQuery.ListObjects.newBuilder()
            .setTenantId(account.tenant.getId())
            .setBucket(TenantModel.BUCKET)
            .setLimit(Limits.MAX_LIST_ENTRIES);
    return deployment
        .peek(partitionOf(account), CatalogQuery.newBuilder().setListObjects(all))
        .getListing()
        .getObjectsList();
  }

  private int partitionOf(TenantModel account) {
    return account.caller().route().hash() % positions.length;
  }
}

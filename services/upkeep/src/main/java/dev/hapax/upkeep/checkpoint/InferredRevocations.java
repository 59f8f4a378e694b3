package dev.hapax.upkeep.checkpoint;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames.RevokedKey;
import dev.hapax.cluster.RevokedKeys;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.Checkpoint;
import dev.hapax.protocol.catalog.Credential;
import dev.hapax.protocol.catalog.Records;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.upkeep.jobs.Progress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Version 0.1.0 revoked keys without writing tombstones. This class writes them for a restore, by
 * finding the keys of that version which a later checkpoint no longer has.
 */
record InferredRevocations(CheckpointStore store, RevokedKeys revokedKeys) {
  private static final Logger LOG = LoggerFactory.getLogger(InferredRevocations.class);

  /** A tenant in one checkpoint: the keys that version 0.1.0 made, and its count of revocations. */
  private static final class TenantKeys {
    final Set<String> ids = new HashSet<>();
    int revocations;
  }

  void addTombstones(Checkpoint chosen, int partition, Progress progress) {
    List<Checkpoint> later =
        store.usable().stream().filter(it -> it.getNumber() > chosen.getNumber()).toList();
    if (later.isEmpty()) {
      return;
    }
    Map<ByteString, TenantKeys> before = tenantsIn(chosen, partition, progress);
    before.values().removeIf(it -> it.ids.isEmpty());
    long newest = later.getFirst().getNumber();
    for (Checkpoint checkpoint : before.isEmpty() ? List.<Checkpoint>of() : later) {
      try {
        Map<ByteString, TenantKeys> after = tenantsIn(checkpoint, partition, progress);
        before.forEach((tenantId, keys) -> {
          for (String id : revokedBetween(keys, after.getOrDefault(tenantId, keys))) {
            revokedKeys.add(new RevokedKey(tenantId, id, 0, newest));
            progress.report();
          }
        });
      } catch (Refusal refusal) {
        refusal.rethrowUnlessDamage();
        LOG.warn("Looking for revoked keys: {}", refusal.getMessage());
      }
    }
  }

  /**
   * A later checkpoint also lacks a key if it follows a restore to before that key was made. So
   * missing keys count only if the tenant has revoked at least as many.
   */
  private static List<String> revokedBetween(TenantKeys before, TenantKeys after) {
    List<String> missing = before.ids.stream().filter(id -> !after.ids.contains(id)).toList();
    return missing.size() <= after.revocations - before.revocations ? missing : List.of();
  }

  private Map<ByteString, TenantKeys> tenantsIn(
      Checkpoint checkpoint, int partition, Progress progress) {
    Map<ByteString, TenantKeys> tenants = new HashMap<>();
    for (Iterator<Records.Entry> all = store.records(checkpoint, partition, progress);
        all.hasNext(); ) {
      ByteString value = all.next().getValue();
      if (Format.CREDENTIAL.isKindOf(value)) {
        Credential key = Format.CREDENTIAL.decode(value, Credential.parser());
        if (!key.hasAfterCheckpoint()) {
          keysOf(key.getTenantId(), tenants).ids.add(key.getKeyId());
        }
      } else if (Format.TENANT.isKindOf(value)) {
        Tenant tenant = Format.TENANT.decode(value, Tenant.parser());
        keysOf(tenant.getId(), tenants).revocations = tenant.getRevocations();
      } else if (Format.RECIPE.isKindOf(value)) {
        // Every key and every tenant has a record that sorts before the objects.
        return tenants;
      }
    }
    return tenants;
  }

  private static TenantKeys keysOf(ByteString tenantId, Map<ByteString, TenantKeys> tenants) {
    return tenants.computeIfAbsent(Bytes.detach(tenantId), _ -> new TenantKeys());
  }
}

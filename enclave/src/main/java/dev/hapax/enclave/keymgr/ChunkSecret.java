package dev.hapax.enclave.keymgr;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.keys.ZoneKeys;

/**
 * The secret that a zone's chunk keys derive from. It has two parts: the zone's sub-secret, which
 * the share holders could recover, and the operator's ingest credential. Neither party has both.
 *
 * @param tenantMountKey the inner key of a tenant's mounts. It must outlast a recovery, so it does
 *     not depend on the credential
 * @param zoneMountKey the same kind of key for the whole zone
 */
public record ChunkSecret(
    ZoneKeys zone, Key key, ByteString tenantMountKey, ByteString zoneMountKey) {}

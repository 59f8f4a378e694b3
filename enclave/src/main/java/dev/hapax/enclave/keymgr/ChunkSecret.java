package dev.hapax.enclave.keymgr;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.keys.ZoneKeys;

/**
 * What a zone's chunk keys come from. It is made of two sub-secrets: the zone's, which the share
 * holders could recover, and the operator's ingest credential. Neither party has both.
 *
 * @param tenantMountKey a mount's inner key. It must outlast a recovery, so it has no part of the
 *     credential
 * @param zoneMountKey likewise
 */
public record ChunkSecret(
    ZoneKeys zone, Key key, ByteString tenantMountKey, ByteString zoneMountKey) {}

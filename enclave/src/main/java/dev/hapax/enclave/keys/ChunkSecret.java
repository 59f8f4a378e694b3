package dev.hapax.enclave.keys;

import dev.hapax.crypto.Key;

/**
 * What a zone's chunk keys come from. It is made of two sub-secrets: the zone's, which the share
 * holders could recover, and the operator's ingest credential. Neither party has both.
 */
public record ChunkSecret(ZoneKeys zone, Key key) {}

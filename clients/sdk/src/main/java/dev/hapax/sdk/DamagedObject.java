package dev.hapax.sdk;

import java.util.List;
import java.util.Optional;

/**
 * A version that a read, a cycle or a scrub could not read or repair.
 *
 * @param key empty for an unfinished upload
 * @param blobs some of the damaged blobs that it needs, where they are known
 * @param remedy what the operator can do, in words
 */
public record DamagedObject(
    String tenant,
    String bucket,
    String key,
    Optional<String> versionId,
    List<String> blobs,
    String remedy) {}

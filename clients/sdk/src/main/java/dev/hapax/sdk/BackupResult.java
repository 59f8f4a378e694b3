package dev.hapax.sdk;

/**
 * What a backup has done. After a dry run, the snapshot has an empty id.
 *
 * @param addedBytes of the packs that it has sent, which count against the quota
 */
public record BackupResult(SnapshotInfo snapshot, long filesRead, long addedBytes) {}

/**
 * The objects that make up a bucket's backups: the log, the snapshots and the packs. None is ever
 * changed. docs/design/backup-design.md says why they stay consistent without a lock.
 */
package dev.hapax.sdk.backup.store;

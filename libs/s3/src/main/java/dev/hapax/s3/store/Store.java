package dev.hapax.s3.store;

/** What the S3 front stands on. Its parts check the key's rights, and throw refusals. */
public record Store(String owner, BucketStore buckets, ObjectStore objects, UploadStore uploads) {}

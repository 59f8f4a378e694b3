package dev.hapax.s3.store;

import dev.hapax.http.Exchange;
import java.util.function.Consumer;

/**
 * What the S3 front stands on. Its parts check the key's rights, and throw refusals.
 *
 * @param admission gets each request whose signature is good, and may refuse it
 */
public record Store(
    String owner,
    Consumer<Exchange> admission,
    BucketStore buckets,
    ObjectStore objects,
    UploadStore uploads) {}

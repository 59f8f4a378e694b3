package dev.hapax.sdk;

/**
 * An upload that this client has begun. To go on in another process, make it again with the same
 * values: a sealed bucket gets the metadata only with the completion.
 */
public record MultipartUpload(String bucket, String key, String id, PutOptions options) {}

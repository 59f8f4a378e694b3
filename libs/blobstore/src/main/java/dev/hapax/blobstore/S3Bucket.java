package dev.hapax.blobstore;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.TrustManager;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/**
 * Where an {@link S3BlobStore} lies, and how to reach it.
 *
 * @param prefix a folder in the bucket, or empty
 * @param endpoint empty for AWS
 * @param trust empty for the Java runtime's certificate authorities
 */
public record S3Bucket(
    String name,
    String prefix,
    Optional<URI> endpoint,
    String region,
    AwsCredentialsProvider credentials,
    List<TrustManager> trust) {
  private static final int ATTEMPTS = 4;
  private static final int MAX_CONNECTIONS = 256;

  /** The timeout is short, since a request that stalls is best retried. */
  private static final Duration SOCKET_TIMEOUT = Duration.ofSeconds(6);

  private static final Duration MAX_CALL = Duration.ofSeconds(50);

  S3Client connect() {
    Apache5HttpClient.Builder http =
        Apache5HttpClient.builder()
            .maxConnections(MAX_CONNECTIONS)
            .connectionTimeout(SOCKET_TIMEOUT.dividedBy(2))
            .socketTimeout(SOCKET_TIMEOUT)
            .expectContinueEnabled(false);
    if (!trust.isEmpty()) {
      http.tlsTrustManagersProvider(() -> trust.toArray(TrustManager[]::new));
    }
    S3ClientBuilder client =
        S3Client.builder()
            .httpClientBuilder(http)
            .region(Region.of(region))
            .credentialsProvider(credentials)
            // Many stores lack the newer checksums, and what is read is authenticated anyway.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .serviceConfiguration(it -> it.chunkedEncodingEnabled(false))
            .overrideConfiguration(it ->
                it.apiCallTimeout(MAX_CALL)
                    .retryStrategy(
                        AwsRetryStrategy.standardRetryStrategy().toBuilder()
                            .maxAttempts(ATTEMPTS)
                            .build()));
    endpoint.ifPresent(url -> client.endpointOverride(url).forcePathStyle(true));
    return client.build();
  }
}

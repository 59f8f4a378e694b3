package dev.hapax.host;

import dev.hapax.blobstore.S3BlobStore;
import dev.hapax.blobstore.S3Bucket;
import dev.hapax.protocol.Refusal;
import dev.hapax.tls.Pem;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;

/** The bucket that a cluster keeps its blobs in. */
public final class BlobFlags {
  @Option(
      names = "--blob-bucket",
      required = true,
      paramLabel = "NAME",
      description = "An S3 bucket that exists.")
  private String bucket = "";

  @Option(
      names = "--blob-prefix",
      paramLabel = "FOLDER",
      description = "A folder in it that holds nothing else.")
  private String prefix = "";

  @Option(
      names = "--blob-endpoint",
      paramLabel = "URL",
      description = "For a store other than AWS; addressed by path.")
  private @Nullable URI endpoint;

  @Option(names = "--blob-region", paramLabel = "REGION", description = "For signatures.")
  private String region = "us-east-1";

  @Option(
      names = "--blob-ca",
      paramLabel = "FILE",
      description = "The store's certificate authorities, in PEM.")
  private @Nullable Path authorities;

  @Option(
      names = "--blob-access-key-file",
      paramLabel = "FILE",
      description = "Without it, the AWS SDK looks for credentials.")
  private @Nullable Path accessKey;

  @Option(names = "--blob-secret-key-file", paramLabel = "FILE", description = "Its secret.")
  private @Nullable Path secretKey;

  /** Returns once the store has answered. */
  public WatchedBlobStore open(Components components, MeterRegistry metrics, boolean holdsKeys) {
    Refusal.require(
        endpoint == null
            || (endpoint.toString().matches("https?://.*") && endpoint.getHost() != null),
        "--blob-endpoint must look like https://host:port");
    S3BlobStore store =
        components.add(
            new S3BlobStore(
                new S3Bucket(
                    bucket,
                    prefix.replaceAll("^/+|/+$", ""),
                    Optional.ofNullable(endpoint),
                    region,
                    credentials(),
                    authorities == null ? List.of() : Pem.trusting(authorities))));
    var watched = new WatchedBlobStore(store, metrics);
    Program.retryWhileUnavailable(
        "the bucket " + bucket,
        () -> {
          if (holdsKeys) {
            store.requireConditionalWrites();
          }
          watched.probe();
          return watched;
        });
    components.repeat(WatchedBlobStore.PROBE_INTERVAL, watched::probeQuietly);
    return watched;
  }

  private AwsCredentialsProvider credentials() {
    if (accessKey != null && secretKey != null) {
      return StaticCredentialsProvider.create(
          AwsBasicCredentials.create(
              SecretFile.read(accessKey, "--blob-access-key-file"),
              SecretFile.read(secretKey, "--blob-secret-key-file")));
    }
    Refusal.require(
        accessKey == null && secretKey == null,
        "--blob-access-key-file and --blob-secret-key-file go together");
    return DefaultCredentialsProvider.builder().build();
  }
}

package dev.hapax.standalone.cluster;

import dev.hapax.blobstore.DurableFiles;
import dev.hapax.blobstore.S3BlobStore;
import dev.hapax.blobstore.S3Bucket;
import dev.hapax.protocol.Refusal;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;

/**
 * SeaweedFS as a local cluster's object store: master, volume server, filer and S3 in one process,
 * on loopback.
 */
public final class SeaweedFs {
  public static final String BUCKET = "hapax";

  private static final List<String> PARTS = List.of("master", "volume", "filer", "s3");

  private final ClusterFolder folder;
  private final ClusterProcess member;

  public SeaweedFs(ClusterFolder folder, Path program) throws IOException {
    this.folder = folder;
    Path home = folder.root().resolve("seaweedfs");
    DurableFiles.createFolder(home);
    List<String> command =
        new ArrayList<>(
            List.of(
                program.toString(),
                "server",
                "-dir=.",
                "-filer",
                "-s3",
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-s3.ip.bind=127.0.0.1",
                "-s3.port.iceberg=0",
                "-s3.localSocket=s3.sock",
                "-filer.localSocket=filer.sock",
                "-master.telemetry=false",
                "-volume.max=1000",
                "-master.volumeSizeLimitMB=1024",
                "-volume.preStopSeconds=0"));
    for (String part : PARTS) {
      command.add("-" + part + ".port=" + folder.port("seaweedfs-" + part));
      command.add("-" + part + ".port.grpc=" + folder.port("seaweedfs-" + part + "-grpc"));
    }
    var builder = new ProcessBuilder(command).directory(home.toFile());
    // An environment of its own keeps the user's settings out.
    builder.environment().clear();
    builder
        .environment()
        .putAll(
            Map.of(
                "HOME",
                home.toString(),
                "TMPDIR",
                home.toString(),
                "AWS_ACCESS_KEY_ID",
                folder.secret("blob-access-key"),
                "AWS_SECRET_ACCESS_KEY",
                folder.secret("blob-secret-key")));
    member = new ClusterProcess("seaweedfs", builder, folder.logOf("seaweedfs"), this::hasBucket);
  }

  public ClusterProcess member() {
    return member;
  }

  public URI url() {
    return URI.create("http://" + folder.address("seaweedfs-s3"));
  }

  public S3Bucket bucket(String prefix) {
    return new S3Bucket(
        BUCKET,
        prefix,
        Optional.of(url()),
        "us-east-1",
        StaticCredentialsProvider.create(
            AwsBasicCredentials.create(
                folder.secret("blob-access-key"), folder.secret("blob-secret-key"))),
        List.of());
  }

  /** Deletes the sockets that SeaweedFS leaves in /tmp. No flag can move them. */
  public void deleteSockets() {
    for (String part : PARTS) {
      var _ =
          new File(
                  "/tmp/seaweedfs-"
                      + part
                      + "-grpc-"
                      + folder.port("seaweedfs-" + part + "-grpc")
                      + ".sock")
              .delete();
    }
  }

  /**
   * A folder under /buckets is a bucket. Its first write makes the master add volumes, and fails
   * until it has.
   */
  private boolean hasBucket() {
    URI trial =
        URI.create(
            "http://"
                + folder.address("seaweedfs-filer")
                + "/buckets/"
                + BUCKET
                + "/ready?fsync=true");
    if (!Probes.succeeds(
        HttpRequest.newBuilder(trial)
            .PUT(HttpRequest.BodyPublishers.ofByteArray(new byte[4096])))) {
      return false;
    }
    try (var store = new S3BlobStore(bucket(""))) {
      store.delete("ready");
      return true;
    } catch (Refusal notYet) {
      return false;
    }
  }
}

package dev.hapax.standalone.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.DurableFiles;
import dev.hapax.bridge.KeymgrClient;
import dev.hapax.host.Program;
import dev.hapax.host.tls.TlsFolder;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keymgr.KeymgrReply;
import dev.hapax.protocol.keymgr.KeymgrRequest;
import dev.hapax.protocol.keymgr.OwnerReply;
import dev.hapax.protocol.keymgr.OwnerRequest;
import dev.hapax.standalone.files.EnvFiles;
import dev.hapax.standalone.files.RecoveryFiles;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.time.Duration;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Sets up a new local cluster: it makes the root key, and a default zone and tenant. */
public final class ClusterSetup {
  private final LocalCluster cluster;
  private final ClusterFolder folder;
  private final HttpClient http;

  private ClusterSetup(LocalCluster cluster) {
    this.cluster = cluster;
    folder = cluster.folder();
    http =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .sslContext(TlsFolder.mutual(folder.tls()))
            .build();
  }

  /**
   * Each step is skipped if it has been done. It leaves admin.env and tenant.env in the cluster's
   * folder. The listener hears where the shares are.
   */
  public static void prepare(
      LocalCluster cluster, RecoveryFiles recovery, Consumer<String> listener) throws IOException {
    var first = new ClusterSetup(cluster);
    try (HttpClient _ = first.http) {
      first.makeRootKey(recovery, listener);
      first.makeTenant();
    }
  }

  private void makeRootKey(RecoveryFiles recovery, Consumer<String> listener) throws IOException {
    var keymgr =
        new KeymgrClient(request -> {
          OwnerRequest owners =
              Format.KEYMGR_REQUEST.decode(request, KeymgrRequest.parser()).getOwner();
          byte[] reply = post("keymgr", Format.OWNER_REQUEST.encode(owners));
          return Format.KEYMGR_REPLY.encode(
              KeymgrReply.newBuilder()
                  .setOwner(Format.OWNER_REPLY.decode(reply, OwnerReply.parser()))
                  .build());
        });
    boolean isNew = Program.retryWhileUnavailable("keymgr", keymgr::clusterId).isEmpty();
    recovery.moveOutOfData(keymgr, listener);
    if (isNew) {
      recovery.initialise(keymgr);
    }
    Program.retryWhileUnavailable("keymgr", () -> recovery.reminder(keymgr)).ifPresent(listener);
    write("admin.env", "HAPAX_ADMIN_TOKEN=" + folder.secret("admin-token") + "\n");
  }

  private void makeTenant() throws IOException {
    if (Files.exists(folder.root().resolve("tenant.env"))) {
      return;
    }
    byte[] named = "{\"name\":\"default\"}".getBytes(UTF_8);
    try {
      var _ = Program.retryWhileUnavailable("the zone", () -> post("zones", named));
    } catch (Refusal refusal) {
      refusal.rethrowUnless(Reason.ALREADY_EXISTS);
    }
    JsonNode access =
        JsonMapper.shared()
            .readTree(Program.retryWhileUnavailable("the tenant", () -> post("tenants", named)));
    write(
        "tenant.env",
        "HAPAX_TOKEN=%s\nAWS_ENDPOINT_URL=%s\nAWS_ACCESS_KEY_ID=%s\nAWS_SECRET_ACCESS_KEY=%s\nAWS_CA_BUNDLE=%s\n"
            .formatted(
                access.required("token").stringValue(),
                cluster.s3Urls().getFirst(),
                access.required("accessKeyId").stringValue(),
                access.required("secretAccessKey").stringValue(),
                EnvFiles.quoted(folder.authority())));
  }

  private void write(String name, String lines) throws IOException {
    DurableFiles.write(
        folder.root().resolve(name),
        ByteString.copyFromUtf8(
            "HAPAX_URL=%s\nHAPAX_CA_FILE=%s\nHAPAX_ALLOW_SIMULATED=true\n%s"
                .formatted(cluster.urls().getFirst(), EnvFiles.quoted(folder.authority()), lines)));
  }

  private byte[] post(String route, byte[] body) {
    HttpRequest request =
        HttpRequest.newBuilder(cluster.urls().getFirst().resolve("/v1/admin/" + route))
            .header("Authorization", "Bearer " + folder.secret("admin-token"))
            .POST(HttpRequest.BodyPublishers.ofByteArray(body))
            .build();
    HttpResponse<byte[]> response =
        Waiting.get(
            http.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray()),
            Duration.ofMinutes(2),
            "ingest");
    if (response.statusCode() / 100 != 2) {
      Reason reason =
          switch (response.statusCode()) {
            case 409 -> Reason.ALREADY_EXISTS;
            case 503 -> Reason.UNAVAILABLE;
            default -> Reason.INTERNAL;
          };
      throw new Refusal(
          reason, JsonMapper.shared().readTree(response.body()).path("detail").asString());
    }
    return response.body();
  }
}

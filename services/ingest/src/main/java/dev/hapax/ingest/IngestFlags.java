package dev.hapax.ingest;

import dev.hapax.cluster.ShardClient;
import dev.hapax.host.Jvm;
import dev.hapax.host.tls.TlsFolder;
import dev.hapax.ingest.operations.access.OidcTokens;
import dev.hapax.protocol.Refusal;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that an ingest node has in a cluster and in standalone alike. */
public final class IngestFlags {
  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The REST port; 0 picks one (default: ${DEFAULT-VALUE}).")
  private int port = 8080;

  @Option(
      names = "--s3-port",
      paramLabel = "N",
      description = "The S3 port; 0 picks one (default: ${DEFAULT-VALUE}).")
  private int s3Port = 9000;

  @Option(
      names = "--s3-domain",
      paramLabel = "NAME",
      description =
          "S3 takes the host BUCKET.NAME for that bucket; may be repeated (always: localhost).")
  private List<String> s3Domains = new ArrayList<>();

  @Option(
      names = "--tls",
      paramLabel = "DIR",
      description = "With tls.crt and tls.key: both ports speak HTTPS. A renewed pair is taken up.")
  private @Nullable Path tls;

  @Option(
      names = "--direct-containers",
      negatable = true,
      defaultValue = "true",
      fallbackValue = "true",
      description =
          "Ingest writes most containers itself (the default). With --no-direct-containers, all bytes go through Kafka.")
  private boolean directContainers = true;

  @Option(
      names = "--audit",
      paramLabel = "WHAT",
      description =
          "changes, or all for reads and writes of objects too (default: ${DEFAULT-VALUE}).")
  private String audit = "changes";

  @Option(
      names = "--oidc-issuer",
      paramLabel = "URL",
      description = "Also accept this provider's tokens.")
  private @Nullable URI issuer;

  @Option(names = "--oidc-audience", paramLabel = "NAME", description = "What their aud must hold.")
  private String audience = "";

  @Option(
      names = "--oidc-tenant-claim",
      paramLabel = "NAME",
      description = "The claim that names the tenant (default: ${DEFAULT-VALUE}).")
  private String tenantClaim = "hapax_tenant";

  @Option(
      names = "--oidc-roles-claim",
      paramLabel = "NAME",
      description = "The claim that lists roles (default: ${DEFAULT-VALUE}).")
  private String rolesClaim = "roles";

  @Option(
      names = "--oidc-admin-role",
      paramLabel = "NAME",
      description = "The role of operators (default: none).")
  private String adminRole = "";

  @Mixin private UpkeepFlags upkeep = new UpkeepFlags();

  public IngestService.Settings settings(String host) {
    Refusal.require(port == 0 || port != s3Port, "--port and --s3-port must differ");
    Refusal.require(
        s3Domains.stream().allMatch(it -> it.matches("[A-Za-z0-9-]+(\\.[A-Za-z0-9-]+)*")),
        "--s3-domain must be a host name, without scheme or port");
    Refusal.require(
        audit.equals("changes") || audit.equals("all"), "--audit must be changes or all");
    Refusal.require(
        (issuer == null) == audience.isEmpty(), "--oidc-issuer and --oidc-audience go together");
    return new IngestService.Settings(
        Jvm.address(host, port, "--port"),
        Jvm.address(host, s3Port, "--s3-port"),
        Optional.ofNullable(tls).map(TlsFolder::new),
        Stream.concat(s3Domains.stream(), Stream.of("localhost")).toList(),
        Optional.ofNullable(issuer)
            .map(it ->
                new OidcTokens.Provider(
                    it,
                    audience,
                    tenantClaim,
                    rolesClaim,
                    Optional.of(adminRole).filter(role -> !role.isEmpty()))),
        audit.equals("all"),
        directContainers ? OptionalInt.of(ShardClient.DIRECT_CONTAINER_BYTES) : OptionalInt.empty(),
        upkeep.settings());
  }
}

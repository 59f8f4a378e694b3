package dev.hapax.standalone.tenancy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.s3.S3Server;
import dev.hapax.s3.call.Operations;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Reply;
import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/**
 * Aims every route of both ports at one tenant's things, with a neighbour's credentials and with
 * none.
 */
@ExtendWith(SharedServer.class)
class IsolationIT {
  private static final String SECRET = "what only its owner may read";

  private Server server;
  private Admin admin;
  private Tenant owner;
  private Tenant neighbour;
  private String upload;
  private Map<String, String> variables;
  private String before;

  @BeforeEach
  void giveTheOwnerOneOfEverything(Server shared) {
    server = shared;
    admin = server.admin();
    Admin.Zone zone = admin.newZone();
    owner = admin.newTenant(zone);
    neighbour = admin.newTenant(zone);
    owner.put("private", SECRET).expect(201);
    String path = owner.beginUpload("{'key':'private'}");
    owner.putPart(path, 1, SECRET.getBytes(UTF_8));
    upload = path.substring(path.lastIndexOf('/') + 1);
    variables =
        Map.of(
            "bucket",
            "files",
            "key",
            "private",
            "upload",
            upload,
            "number",
            "1",
            "id",
            S3.of(owner).keyId(),
            "tenant",
            Admin.nameOf(owner),
            "zone",
            zone.name(),
            "job",
            "1",
            "volume",
            "private");
    before = ownersThings();
  }

  @AfterEach
  void nothingOfTheOwnersHasChanged() {
    assertThat(ownersThings()).isEqualTo(before);
  }

  /** The neighbour's bucket has the same name, or is not there. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void rest(boolean hasTheBucket) {
    JsonNode paths = server.anonymous().call("GET", "/v1/openapi.json").json().required("paths");
    List<String> tried = new ArrayList<>();
    paths.forEachEntry((path, operations) ->
        operations.forEachEntry((name, operation) -> {
          if (name.equals("parameters") || operation.required("security").isEmpty()) {
            return;
          }
          String method = name.toUpperCase(Locale.ROOT);
          String target =
              Pattern.compile("\\{(\\w+)}")
                  .matcher(path)
                  .replaceAll(it -> requireNonNull(variables.get(it.group(1)), it.group()));
          server.anonymous().call(method, target).expect(401);
          reset(hasTheBucket);
          Reply reply = neighbour.call(method, target, method.equals("POST") ? bodyFor(path) : "");
          if (operation.required("security").required(0).has("admin")) {
            reply.expect(403);
          }
          assertShowsNothing(method + " " + path, reply);
          tried.add(method + " " + path);
        }));
    reset(hasTheBucket);
    neighbour.copy("stolen", "private").expect(404);
    assertThat(tried).hasSizeGreaterThan(35);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void s3(boolean hasTheBucket) throws IOException {
    S3 signer = S3.of(neighbour);
    List<Operations.Operation> all = S3Server.operations(Clock.systemUTC()).all();
    for (Operations.Operation operation : all) {
      String method = operation.target().split(" ", 2)[0];
      String target =
          operation.target().split(" ", 2)[1].replace("bucket", "files").replace("key", "private")
              + queryOf(operation);
      assertThat(
              signer
                  .sendUnsigned(method, target, "", "Host: localhost", "Connection: close")
                  .status())
          .as(operation.name())
          .isEqualTo(501);
      reset(hasTheBucket);
      assertShowsNothing(
          operation.target() + queryOf(operation),
          signer.send(method, target, "", "connection", "close"));
    }
    reset(hasTheBucket);
    signer.send("PUT", "/files/stolen", "", "x-amz-copy-source", "files/private").expect(404);
    assertThat(all).hasSizeGreaterThan(35);
  }

  private void assertShowsNothing(String route, Reply reply) {
    assertThat(reply.status()).as(route).isNotIn(500, 503);
    if (reply.status() < 300) {
      assertThat(reply.text()).as(route).doesNotContain(SECRET, upload, variables.get("id"));
      // These name the owner's upload, key or object, and can succeed only by finding it.
      assertThat(route)
          .doesNotContainPattern("\\{upload}|\\{id}|uploadId|(GET|HEAD) .*(\\{key}|/bucket/key)");
      if (route.startsWith("GET")) {
        assertThat(reply.text()).as(route).doesNotContain("private");
      }
    }
  }

  /** An earlier route may have made or removed things of the neighbour's own. */
  private void reset(boolean hasTheBucket) {
    neighbour.delete("private");
    neighbour.call("DELETE", Tenant.BUCKET);
    if (hasTheBucket) {
      neighbour.call("PUT", Tenant.BUCKET).expect(201);
    }
  }

  private String queryOf(Operations.Operation operation) {
    return switch (operation.picker()) {
      case "" -> "";
      case "uploadId" ->
          (operation.parameters().contains("partNumber") ? "?partNumber=1&" : "?")
              + "uploadId="
              + upload;
      case "list-type" -> "?list-type=2";
      default -> "?" + operation.picker();
    };
  }

  private static String bodyFor(String path) {
    return path.endsWith("/uploads")
        ? "{'key':'private'}"
        : path.endsWith("/complete") ? "{'parts':[]}" : "{}";
  }

  private String ownersThings() {
    return Stream.of(
            Tenant.path("private"),
            Tenant.OBJECTS,
            Tenant.BUCKET + "/uploads",
            "/v1/buckets",
            "/v1/keys")
        .map(it -> owner.call("GET", it).expect(200).text())
        .collect(Collectors.joining());
  }
}

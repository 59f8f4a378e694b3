package dev.hapax.standalone.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Client;
import dev.hapax.standalone.fixture.IdentityProvider;
import dev.hapax.standalone.fixture.Reply;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

/** The routes that tell a token's holder, or the operator, where things stand. */
@ExtendWith(SharedServer.class)
class OverviewIT {
  @Test
  void aTokenIsAnOperatorsATenantsOrBoth(Server server, Admin admin, Tenant tenant) {
    String name = Admin.nameOf(tenant);
    IdentityProvider provider = IdentityProvider.SHARED;
    List<String> roles = List.of("operator");

    assertThat(identityOf(admin)).isEqualTo("true null");
    assertThat(identityOf(tenant)).isEqualTo("false " + name);
    assertThat(
            identityOf(
                new Client(server, provider.sign(provider.claims(name).claim("roles", roles)))))
        .isEqualTo("true " + name);
    assertThat(
            identityOf(
                new Client(server, provider.sign(provider.claims("nobody").claim("roles", roles)))))
        .isEqualTo("true null");
    new Client(server, provider.sign(provider.claims("nobody")))
        .call("GET", "/v1/identity")
        .expectProblem(403, "forbidden", "no tenant");
  }

  @Test
  void zonesAreListedByNameAcrossPartitions(Admin admin) {
    List<String> names = IntStream.range(0, 5).mapToObj(it -> "zz-listed-" + it).toList();
    names.forEach(it -> admin.call("POST", "/v1/admin/zones", "{'name':'" + it + "'}").expect(201));

    JsonNode first =
        admin.call("GET", "/v1/admin/zones?after=zz-listed-&limit=3").expect(200).json();
    JsonNode rest =
        admin.call("GET", "/v1/admin/zones?after=" + first.required("next").stringValue()).json();

    assertThat(first.findValuesAsString("name")).isEqualTo(names.subList(0, 3));
    assertThat(rest.findValuesAsString("name")).isEqualTo(names.subList(3, 5));
    assertThat(rest.hasNonNull("next")).isFalse();
  }

  @Test
  void whatIsDeletedReplacedOrLeftOutOfAnUploadAwaitsCollection(Admin admin, Tenant tenant) {
    long before = admin.stat("deletedBytes");
    tenant.put("key", new byte[1]).expect(201);
    String upload = tenant.beginUpload("{'key':'key'}");
    Reply listed = tenant.putPart(upload, 1, new byte[20]).expect(201);
    tenant.putPart(upload, 2, new byte[300]).expect(201);

    tenant.complete(upload, List.of(listed)).expect(200);
    assertThat(admin.stat("deletedBytes") - before).isEqualTo(301);
    tenant.delete("key").expect(204);
    assertThat(admin.stat("deletedBytes") - before).isEqualTo(321);
  }

  private static String identityOf(Client client) {
    JsonNode identity = client.call("GET", "/v1/identity").expect(200).json();
    return identity.required("operator") + " " + identity.required("tenant").asString("null");
  }
}

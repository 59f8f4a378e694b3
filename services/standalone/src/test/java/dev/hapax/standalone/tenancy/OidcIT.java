package dev.hapax.standalone.tenancy;

import static org.awaitility.Awaitility.await;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Client;
import dev.hapax.standalone.fixture.IdentityProvider;
import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedServer.class)
class OidcIT {
  private final IdentityProvider provider = IdentityProvider.SHARED;

  @Test
  void aTokenActsForItsTenantAndCanFetchS3Keys(Server server, Tenant tenant) {
    var user = new Tenant(server, provider.sign(provider.claims(Admin.nameOf(tenant))));

    user.put("key", "by single sign-on").expect(201);

    tenant.assertHolds("key", "by single sign-on");
    S3.of(user).assertHolds("key", "by single sign-on");
    user.call("GET", "/v1/admin/stats").expect(403);
  }

  @Test
  void onlyTheOperatorsRoleOpensTheAdminRoutes(Server server) {
    Function<Object, Client> withRoles =
        roles -> new Client(server, provider.sign(provider.claims(null).claim("roles", roles)));

    withRoles.apply(List.of("reader", "operator")).call("GET", "/v1/admin/stats").expect(200);
    withRoles.apply(List.of("operators")).call("GET", "/v1/admin/stats").expect(403);
    withRoles
        .apply("operator")
        .call("GET", "/v1/buckets")
        .expectProblem(403, "forbidden", "hapax_tenant");
  }

  @Test
  void aTokenThatIsWrongInAnyOneWayIsRefused(Server server, Tenant tenant) throws JOSEException {
    Supplier<JWTClaimsSet.Builder> good =
        () -> provider.claims(Admin.nameOf(tenant)).claim("roles", "operator");
    var withSharedSecret =
        new SignedJWT(
            new JWSHeader.Builder(JWSAlgorithm.HS256).keyID("first").build(), good.get().build());
    withSharedSecret.sign(new MACSigner(new byte[32]));

    for (String token :
        List.of(
            provider.sign(good.get().issuer("https://other.example")),
            provider.sign(good.get().audience("another-service")),
            provider.sign(good.get().expirationTime(IdentityProvider.inSeconds(-2))),
            provider.sign(good.get().expirationTime(null)),
            provider.sign(good.get().notBeforeTime(IdentityProvider.inSeconds(300))),
            provider.sign(good.get().subject(null)),
            IdentityProvider.sign(good.get(), IdentityProvider.newKey("first")),
            IdentityProvider.sign(good.get(), IdentityProvider.newKey("unknown")),
            new PlainJWT(good.get().build()).serialize(),
            withSharedSecret.serialize(),
            "a.b.c")) {
      new Client(server, token).call("GET", "/v1/buckets").expect(401);
      new Client(server, token).call("GET", "/v1/admin/stats").expect(401);
    }
    new Client(server, provider.sign(provider.claims("nobody")))
        .call("GET", "/v1/buckets")
        .expectProblem(403, "forbidden", "no tenant");
  }

  @Test
  void aNewKeyOfTheProviderIsFetched(Server server, Tenant tenant) {
    new Client(server, provider.sign(provider.claims(Admin.nameOf(tenant))))
        .call("GET", "/v1/buckets")
        .expect(200);

    var user =
        new Client(
            server,
            IdentityProvider.sign(provider.claims(Admin.nameOf(tenant)), provider.publishNewKey()));

    await().atMost(Server.PATIENCE).until(() -> user.call("GET", "/v1/buckets").status() == 200);
  }
}

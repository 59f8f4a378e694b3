package dev.hapax.standalone.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.LastingServer;
import dev.hapax.standalone.fixture.Reply;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * One server for the tests of jobs, which act on the whole store. Each test starts with an empty
 * one: afterwards its tenants are removed, and one cycle must then leave nothing.
 */
final class UpkeepServer implements ParameterResolver, AfterEachCallback {
  /** The server of one test. */
  record Store(Server server, Admin admin, Admin.Zone zone, List<Tenant> tenants) {
    /** They all share the zone. */
    Tenant newTenant() {
      tenants.add(admin.newTenant(zone));
      return tenants.getLast();
    }

    Reply remove(Tenant tenant) {
      return admin.call("DELETE", "/v1/admin/tenants/" + Admin.nameOf(tenant));
    }

    long storedBytes() {
      // The blobs go a moment after the shards have stopped counting them.
      await()
          .atMost(Server.PATIENCE)
          .ignoreExceptions()
          .untilAsserted(() ->
              assertThat(admin.settledBytes())
                  .isEqualTo(
                      server.containers().stream().mapToLong(it -> it.toFile().length()).sum()));
      return admin.stat("storedBytes");
    }
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Store.class;
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    Server server =
        // So that no checkpoint comes between a test's steps.
        LastingServer.of(
            UpkeepServer.class, home -> new Server(home).start("--checkpoint-every", "0"));
    var store = new Store(server, server.admin(), server.admin().newZone(), new ArrayList<>());
    context.getStore(ExtensionContext.Namespace.GLOBAL).put(Store.class, store);
    return store;
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    Store store = context.getStore(ExtensionContext.Namespace.GLOBAL).get(Store.class, Store.class);
    // A container that is rewritten for its surplus during the cycle would stay until the next one.
    var _ = store.admin().settledBytes();
    store.tenants().forEach(store::remove);
    store.admin().collect();
    assertThat(store.server().containers()).isEmpty();
    assertThat(
            Stream.of("storedBytes", "logicalBytes", "objects", "indexEntries", "damagedSegments")
                .map(store.admin()::stat))
        .containsOnly(0L);
    assertThat(store.server().blobBytes()).isLessThan(Content.MIB);
  }
}

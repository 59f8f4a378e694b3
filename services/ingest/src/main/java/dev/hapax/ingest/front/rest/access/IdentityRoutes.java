package dev.hapax.ingest.front.rest.access;

import dev.hapax.http.Exchange;
import dev.hapax.ingest.front.common.Admission;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.ingest.operations.access.Authenticator;
import dev.hapax.ingest.operations.access.Caller;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tells the holder of a token what it is good for. */
public final class IdentityRoutes implements Router.Routes {
  record Identity(
      boolean operator,
      @Nullable String tenant,
      @Nullable String accessKeyId,
      Map<String, Object> limits) {}

  private final Admission admission;

  public IdentityRoutes(Admission admission) {
    this.admission = admission;
  }

  @Override
  public void addTo(Router router) {
    router.forAnyToken("GET /v1/identity", this::identify);
  }

  private void identify(Exchange exchange, Authenticator.Bearer bearer) {
    Optional<Caller> caller = bearer.caller();
    exchange.sendJson(
        200,
        new Identity(
            bearer.isOperator(),
            caller.map(it -> admission.tenantOf(it).getName()).orElse(null),
            caller.filter(it -> !it.isFederated()).map(Caller::keyId).orElse(null),
            caller.map(it -> AccessKeyRoutes.limitsOf(it.scope())).orElse(Map.of())));
  }
}

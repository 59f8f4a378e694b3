package dev.hapax.enclave.compose;

import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.enclave.call.Handles;
import dev.hapax.enclave.client.ClientSession;
import dev.hapax.enclave.client.ClientSessions;
import dev.hapax.enclave.keys.Keyring;
import dev.hapax.enclave.keys.TenantKeys;
import dev.hapax.enclave.recipe.RecipeCodec;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.BeginCompose;
import dev.hapax.protocol.calls.Begun;
import dev.hapax.protocol.calls.FinishCompose;
import dev.hapax.protocol.calls.Finished;
import dev.hapax.protocol.recipe.Header;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.sealed.ClientMessage;
import org.jspecify.annotations.Nullable;

/** The calls for copies and for completing multipart uploads. They move no chunk. */
public final class Compositions {
  private record Open(Composition composition, @Nullable ClientSession client, Object ticket) {}

  private final Keyring keyring;
  private final ClientSessions clients;
  private final Handles<Open> open = new Handles<>("composition", Limits.MAX_TRANSFERS);

  public Compositions(Keyring keyring, ClientSessions clients) {
    this.keyring = keyring;
    this.clients = clients;
  }

  public void register(Dispatcher calls) {
    calls.on(Calls.BEGIN_COMPOSE, this::begin);
    calls.on(
        Calls.ADD_PARTS,
        request -> open.get(request.getComposition()).composition().add(request.getPartsList()));
    calls.on(Calls.FINISH_COMPOSE, this::finish);
    calls.accept(Calls.CLOSE_COMPOSE, handle -> open.remove(handle.getId()));
  }

  private Begun begin(BeginCompose request) {
    ObjectName name = request.getName();
    Refusal.require(
        name.getUploadId().isEmpty() && name.getPart() == 0, "a part cannot be composed");
    ClientSession client = request.hasRequest() ? clients.of(request.getRequest()) : null;
    TenantKeys tenant =
        client == null
            ? keyring.tenant(name.getTenantId()).forCustomer(request.getCustomerKey())
            : client.keys();
    tenant.requirePageKeyVersion(request.getKeyVersion());
    var ticket = new Object();
    ClientMessage.Compose asked =
        client == null ? null : client.beginCompose(name, request.getRequest().getBytes(), ticket);
    boolean given = asked == null ? request.hasMetadata() : asked.hasMetadata();
    Header header =
        RecipeCodec.newHeader(name, asked == null ? request.getMetadata() : asked.getMetadata());
    var composition =
        new Composition(header.getName(), tenant, given ? header.getMetadata() : null, asked);
    return Begun.newBuilder()
        .setUpload(open.add(new Open(composition, client, ticket)))
        .setZoneId(tenant.zone().id())
        .build();
  }

  private Finished finish(FinishCompose request) {
    Open begun = open.get(request.getComposition());
    Finished finished =
        request.hasSource()
            ? begun.composition().copy(request.getSource(), request.getModifiedMillis())
            : begun.composition().join(request.getModifiedMillis());
    if (begun.client() != null) {
      begun.client().made(begun.ticket(), finished.getRecipe());
    }
    return finished;
  }
}

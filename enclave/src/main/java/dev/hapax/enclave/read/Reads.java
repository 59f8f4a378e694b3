package dev.hapax.enclave.read;

import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.enclave.call.Handles;
import dev.hapax.enclave.keys.Keyring;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.calls.OpenObject;
import dev.hapax.protocol.calls.Opened;
import dev.hapax.protocol.recipe.ObjectName;

/** The read calls. None of them returns a chunk except through a recipe that opens. */
public final class Reads {
  private final Keyring keyring;
  private final Handles<Read> reads = new Handles<>("read", Limits.MAX_TRANSFERS);

  public Reads(Keyring keyring) {
    this.keyring = keyring;
  }

  public void register(Dispatcher calls) {
    calls.on(Calls.OPEN_OBJECT, this::open);
    calls.on(Calls.PLAN_READ, request -> reads.get(request.getRead()).plan(request));
    calls.on(Calls.ASSEMBLE, request -> reads.get(request.getRead()).assemble(request));
    calls.accept(Calls.CLOSE_READ, handle -> reads.remove(handle.getId()));
  }

  private Opened open(OpenObject request) {
    ObjectName name = request.getName();
    var read = new Read(keyring.tenant(name.getTenantId()), name, request.getRecipe());
    return Opened.newBuilder().setRead(reads.add(read)).setMetadata(read.metadata()).build();
  }
}

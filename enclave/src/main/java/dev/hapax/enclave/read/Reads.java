package dev.hapax.enclave.read;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.enclave.call.Handles;
import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.enclave.client.ClientSession;
import dev.hapax.enclave.client.ClientSessions;
import dev.hapax.enclave.keys.Keyring;
import dev.hapax.enclave.keys.TenantKeys;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.calls.OpenObject;
import dev.hapax.protocol.calls.OpenObjectResult;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.sealed.ClientMessage;
import dev.hapax.protocol.sealed.EnclaveMessage;

/** The read calls. They return a chunk only through a recipe that the caller's keys decrypt. */
public final class Reads {
  /** The budget for pages and plans. An honest host's 256 reads of the largest objects fit. */
  private static final long MEMORY_BYTES = 192L << 20;

  private static final long CACHE_BYTES = 64L << 20;

  private final Keyring keyring;
  private final ClientSessions clients;
  private final Handles<Read> reads = new Handles<>("read", Limits.MAX_TRANSFERS, Read::close);
  private final MemoryBudget memory = new MemoryBudget("reads", MEMORY_BYTES);
  private final MemoryBudget cache = new MemoryBudget("opened segments", CACHE_BYTES);

  public Reads(Keyring keyring, ClientSessions clients) {
    this.keyring = keyring;
    this.clients = clients;
  }

  public void register(Dispatcher calls) {
    calls.on(
        Calls.OPEN_OBJECT,
        request -> request.hasRequest() ? openForClient(request) : open(request));
    calls.on(Calls.PLAN_READ, request -> reads.get(request.getRead()).plan(request));
    calls.on(Calls.ASSEMBLE, request -> reads.get(request.getRead()).assemble(request));
    calls.closes(reads);
  }

  private OpenObjectResult open(OpenObject request) {
    ObjectName name = request.getName();
    var read =
        new Read(
            keyring.tenant(name.getTenantId()).forCustomer(request.getCustomerKey()),
            name,
            request.getRecipe(),
            null,
            new Range(0, Long.MAX_VALUE),
            memory,
            cache);
    return OpenObjectResult.newBuilder()
        .setRead(reads.add(read))
        .setMetadata(read.metadata())
        .build();
  }

  /** The data gets its own key, so that steps can be encrypted in parallel and in any order. */
  private OpenObjectResult openForClient(OpenObject request) {
    ClientSession client = clients.of(request.getRequest());
    TenantKeys tenant = client.keys();
    tenant.requirePageKeyVersion(Format.keyVersionOf(request.getRecipe().getHeader()));
    ByteString readKey = Bytes.random(Key.BYTES);
    OpenObjectResult.Builder opened = OpenObjectResult.newBuilder();
    ByteString found =
        client.get(
            request.getName(),
            request.getRequest().getBytes(),
            request.getRecipe(),
            asked -> {
              var read =
                  new Read(
                      tenant,
                      request.getName(),
                      request.getRecipe(),
                      Key.of(readKey),
                      rangeOf(asked),
                      memory,
                      cache);
              opened.setRead(reads.add(read));
              return EnclaveMessage.newBuilder().setMetadata(read.metadata()).setReadKey(readKey);
            });
    return opened.setReply(found).build();
  }

  private static Range rangeOf(ClientMessage.Get asked) {
    long start = Math.clamp(asked.getStart(), 0, Limits.MAX_OBJECT_BYTES);
    long length = asked.hasLength() ? asked.getLength() : Long.MAX_VALUE;
    return new Range(start, start + Math.clamp(length, 0, Limits.MAX_OBJECT_BYTES));
  }
}

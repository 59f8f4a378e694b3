package dev.hapax.enclave.upload;

import static java.util.Objects.requireNonNull;

import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.enclave.call.Handles;
import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.enclave.client.ClientSession;
import dev.hapax.enclave.client.ClientSessions;
import dev.hapax.enclave.keys.Keyring;
import dev.hapax.enclave.keys.TenantKeys;
import dev.hapax.enclave.prover.Passes;
import dev.hapax.enclave.recipe.RecipeCodec;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.AskClient;
import dev.hapax.protocol.calls.Asked;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.calls.Begun;
import dev.hapax.protocol.calls.Fed;
import dev.hapax.protocol.calls.Feed;
import dev.hapax.protocol.calls.FinishUpload;
import dev.hapax.protocol.calls.Finished;
import dev.hapax.protocol.recipe.Extents;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.sealed.ClientMessage;
import org.jspecify.annotations.Nullable;

/** The upload calls. Outside gateway buckets, what is fed are the frames of a client's session. */
public final class Uploads {

  /** A write to a volume whose blocks have their addresses. */
  public record StoredBlocks(
      ClientSession client, Object ticket, ObjectName name, Extents blocks) {}

  private record Open(Upload<?> upload, @Nullable ClientSession client, Object ticket) {}

  private final Keyring keyring;
  private final ClientSessions clients;
  private final Passes passes;
  private final Handles<Open> uploads = new Handles<>("upload", Limits.MAX_TRANSFERS);
  private final MemoryBudget memory = new MemoryBudget("uploads", Limits.MAX_UPLOAD_MEMORY);

  /** Apart, since a claim of a few bytes makes the enclave hold many. */
  private final MemoryBudget claims =
      new MemoryBudget("client-encrypted uploads", Limits.MAX_UPLOAD_MEMORY / 2);

  private final Slabs.Pool slabs = new Slabs.Pool();

  public Uploads(Keyring keyring, ClientSessions clients, Passes passes) {
    this.passes = passes;
    this.keyring = keyring;
    this.clients = clients;
  }

  public void register(Dispatcher calls) {
    calls.on(Calls.BEGIN_UPLOAD, this::begin);
    calls.on(Calls.FEED, this::feed);
    calls.on(Calls.ASK_CLIENT, this::ask);
    calls.on(Calls.PACK, request -> uploads.get(request.getUpload()).upload().pack(request));
    calls.on(Calls.MAKE_PAGE, request -> uploads.get(request.getUpload()).upload().seal(request));
    calls.on(
        Calls.OFFER_WINDOW,
        request ->
            uploads
                .get(request.getUpload())
                .upload()
                .offer(request.getWindow(), request.getShards()));
    calls.on(
        Calls.RELEASE_WINDOW,
        request -> uploads.get(request.getUpload()).upload().release(request.getWindow()));
    calls.on(Calls.FINISH_UPLOAD, this::finish);
    calls.accept(
        Calls.CLOSE_UPLOAD,
        handle -> uploads.remove(handle.getId()).ifPresent(it -> it.upload().close()));
  }

  public StoredBlocks blocksOf(long handle) {
    Open open = uploads.get(handle);
    if (!(open.upload() instanceof BlockUpload upload)) {
      throw Refusal.invalid("the upload is not a volume's");
    }
    return new StoredBlocks(
        requireNonNull(open.client()), open.ticket(), upload.name(), upload.extents());
  }

  private Begun begin(BeginUpload request) {
    int shards = Limits.checkedShards(request.getShards());
    ObjectName name = request.getName();
    ClientSession client = request.hasRequest() ? clients.of(request.getRequest()) : null;
    TenantKeys tenant =
        client == null
            ? keyring.tenant(name.getTenantId()).forCustomer(request.getCustomerKey())
            : client.keys();
    tenant.requirePageKeyVersion(request.getKeyVersion());
    var ticket = new Object();
    Metadata metadata =
        client == null
            ? request.getMetadata()
            : client.beginPut(name, request.getRequest().getBytes(), ticket);
    var start =
        new Upload.Start(
            RecipeCodec.newHeader(name, metadata), shards, tenant, request.getLimitedKey());
    Upload<?> upload =
        switch (name.getMode()) {
          case CLIENT_ENCRYPTED -> new ClaimedUpload(start, claims);
          case VOLUME -> new BlockUpload(start, memory, slabs);
          default -> new StreamedUpload(start, memory, slabs);
        };
    return Begun.newBuilder()
        .setUpload(uploads.add(new Open(upload, client, ticket)))
        .setZoneId(tenant.zone().id())
        .build();
  }

  private Fed feed(Feed request) {
    Open open = uploads.get(request.getUpload());
    ClientSession client = open.client();
    boolean onlyFlush = request.getData().isEmpty() && !request.getLast();
    if (open.upload() instanceof StreamedUpload upload && (client == null || onlyFlush)) {
      return upload.feed(request);
    }
    // One lock over both steps, or the host could have a block overtake or go missing.
    synchronized (requireNonNull(client)) {
      try {
        return feedFrame(open, client, request);
      } catch (RuntimeException e) {
        // The frame is spent. Going on would leave a gap in the object.
        open.upload().close();
        client.fail();
        throw e;
      }
    }
  }

  private Fed feedFrame(Open open, ClientSession client, Feed request) {
    return switch (open.upload()) {
      case StreamedUpload upload ->
          upload.feed(
              request.toBuilder()
                  .setData(client.nextBlock(request.getData(), request.getLast()))
                  .build());
      case ClaimedUpload upload -> {
        ClientMessage message = client.nextClaimOrSupply(request.getData(), open.ticket());
        yield message.hasClaim()
            ? upload.claim(message.getClaim(), passes.proves(client, message.getClaim()))
            : upload.supply(message.getSupply());
      }
    };
  }

  private Asked ask(AskClient request) {
    Open open = uploads.get(request.getUpload());
    if (!(open.upload() instanceof ClaimedUpload upload)) {
      throw Refusal.invalid("the upload is not a client-encrypted one");
    }
    return upload.ask(request, wanted -> requireNonNull(open.client()).ask(wanted, open.ticket()));
  }

  private Finished finish(FinishUpload request) {
    Open open = uploads.get(request.getUpload());
    Finished finished = open.upload().finish(request.getModifiedMillis());
    if (open.client() != null) {
      open.client().made(open.ticket(), finished.getRecipe());
    }
    return finished;
  }
}

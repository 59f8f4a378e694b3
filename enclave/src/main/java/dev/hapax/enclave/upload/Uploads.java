package dev.hapax.enclave.upload;

import static java.util.Objects.requireNonNull;

import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.enclave.call.Handles;
import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.enclave.client.ClientSession;
import dev.hapax.enclave.client.ClientSession.RequestId;
import dev.hapax.enclave.client.ClientSessions;
import dev.hapax.enclave.keys.Keyring;
import dev.hapax.enclave.keys.TenantKeys;
import dev.hapax.enclave.prover.ProverPasses;
import dev.hapax.enclave.recipe.RecipeCodec;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.calls.BeginUploadResult;
import dev.hapax.protocol.calls.Feed;
import dev.hapax.protocol.calls.FeedResult;
import dev.hapax.protocol.calls.FinishUpload;
import dev.hapax.protocol.calls.FinishUploadResult;
import dev.hapax.protocol.calls.PrepareWindow;
import dev.hapax.protocol.calls.PrepareWindowResult;
import dev.hapax.protocol.recipe.Extents;
import dev.hapax.protocol.recipe.Header;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.sealed.ClientMessage;
import org.jspecify.annotations.Nullable;

/**
 * The enclave's side of an upload, with its calls in the order in which the host makes them. The
 * host sends a gateway bucket's content itself. In every other mode it relays a client's frames.
 */
public final class Uploads {
  /** A write to a volume whose blocks have their addresses. */
  public record StoredBlocks(
      ClientSession client, RequestId requestId, ObjectName name, Extents blocks) {}

  /** The client is null for a gateway bucket. The id ties the write to one of its requests. */
  private record Open(Write write, @Nullable ClientSession client, RequestId requestId) {
    <T> T as(Class<T> kind) {
      Refusal.require(kind.isInstance(write), "the upload is not of the kind that takes this call");
      return kind.cast(write);
    }
  }

  private final Keyring keyring;
  private final ClientSessions clients;
  private final ProverPasses passes;
  private final Handles<Open> uploads =
      new Handles<>("upload", Limits.MAX_TRANSFERS, open -> open.write().close());
  private final MemoryBudget memory = new MemoryBudget("uploads", Limits.MAX_UPLOAD_MEMORY);

  /** Claims have their own budget, since a claim of a few bytes makes the enclave hold many. */
  private final MemoryBudget claims =
      new MemoryBudget("client-encrypted uploads", Limits.MAX_UPLOAD_MEMORY / 2);

  /** A window for which this has no room is stored without deltas. */
  private final MemoryBudget deltas = new MemoryBudget("deltas", 128L << 20);

  private final Slabs.Pool slabs = new Slabs.Pool();

  public Uploads(Keyring keyring, ClientSessions clients, ProverPasses passes) {
    this.keyring = keyring;
    this.clients = clients;
    this.passes = passes;
  }

  public void register(Dispatcher calls) {
    calls.on(Calls.BEGIN_UPLOAD, this::begin);
    calls.on(Calls.FEED, this::feed);
    calls.on(
        Calls.OFFER_WINDOW, it -> upload(it.getUpload()).offer(it.getWindow(), it.getShards()));
    calls.on(Calls.PREPARE_WINDOW, this::prepare);
    calls.on(Calls.PACK, it -> upload(it.getUpload()).pack(it));
    calls.on(Calls.MAKE_PAGE, it -> upload(it.getUpload()).makePage(it));
    calls.on(Calls.RELEASE_WINDOW, it -> upload(it.getUpload()).release(it.getWindow()));
    calls.on(
        Calls.ADD_PARTS,
        it -> uploads.get(it.getUpload()).as(Composition.class).add(it.getPartsList()));
    calls.on(Calls.FINISH_UPLOAD, this::finish);
    calls.closes(uploads);
  }

  private BeginUploadResult begin(BeginUpload request) {
    ClientSession client = request.hasRequest() ? clients.of(request.getRequest()) : null;
    TenantKeys tenant =
        client == null
            ? keyring.tenant(request.getName().getTenantId()).forCustomer(request.getCustomerKey())
            : client.keys();
    tenant.requirePageKeyVersion(request.getKeyVersion());
    var requestId = new RequestId();
    Write write;
    if (request.hasStaged()) {
      Refusal.require(client == null, "destaging needs no client");
      write = Destaging.of(request.getStaged(), tenant, memory, slabs);
    } else if (request.getOfExistingPages()) {
      write = newComposition(request, tenant, client, requestId);
    } else {
      write = newUpload(request, tenant, client, requestId);
    }
    return BeginUploadResult.newBuilder()
        .setUpload(uploads.add(new Open(write, client, requestId)))
        .setZoneId(tenant.zone().id())
        .setTakesParents(write instanceof StreamedUpload streamed && streamed.takesParents())
        .build();
  }

  private Upload<?> newUpload(
      BeginUpload request, TenantKeys tenant, @Nullable ClientSession client, RequestId requestId) {
    int shards = Limits.checkedShards(request.getShards());
    ObjectName name = request.getName();
    ClientMessage.Put put =
        client == null
            ? ClientMessage.Put.newBuilder().setMetadata(request.getMetadata()).build()
            : client.beginPut(name, request.getRequest().getBytes(), requestId);
    var start =
        new Upload.Start(
            RecipeCodec.newHeader(name, put.getMetadata()),
            shards,
            tenant,
            request.getLimitedKey(),
            RecipeCodec.newPageSecret(name.getMode()));
    return switch (name.getMode()) {
      case CLIENT_ENCRYPTED -> new ClaimedUpload(start, claims);
      case VOLUME -> new BlockUpload(start, memory, slabs);
      default -> {
        // A part's root becomes a page of the object, and a ticket has no customer's key.
        boolean canStage = name.getUploadId().isEmpty() && request.getCustomerKey().isEmpty();
        var upload = new StreamedUpload(start, memory, slabs, request.getMayStage() && canStage);
        upload.allowParents(put.getHintsList());
        yield upload;
      }
    };
  }

  private static Composition newComposition(
      BeginUpload request, TenantKeys tenant, @Nullable ClientSession client, RequestId requestId) {
    ObjectName name = request.getName();
    Refusal.require(
        name.getUploadId().isEmpty() && name.getPart() == 0, "a part cannot be composed");
    ClientMessage.Compose asked =
        client == null
            ? null
            : client.beginCompose(name, request.getRequest().getBytes(), requestId);
    boolean hasMetadata = asked == null ? request.hasMetadata() : asked.hasMetadata();
    Header header =
        RecipeCodec.newHeader(name, asked == null ? request.getMetadata() : asked.getMetadata());
    return new Composition(
        header.getName(), tenant, hasMetadata ? header.getMetadata() : null, asked);
  }

  private FeedResult feed(Feed request) {
    Open open = uploads.get(request.getUpload());
    Upload<?> upload = open.as(Upload.class);
    ClientSession client = open.client();
    boolean onlyFlush = request.getData().isEmpty() && !request.getLast();
    if (upload instanceof StreamedUpload streamed && (client == null || onlyFlush)) {
      return streamed.feed(request);
    }
    // A frame is opened and fed under one lock, or the host could reorder or drop a block.
    synchronized (requireNonNull(client)) {
      try {
        return switch (upload) {
          case StreamedUpload streamed ->
              streamed.feed(
                  request.toBuilder()
                      .setData(client.nextBlock(request.getData(), request.getLast()))
                      .build());
          case ClaimedUpload claimed -> {
            ClientMessage message = client.nextClaimOrSupply(request.getData(), open.requestId());
            yield message.hasClaim()
                ? claimed.claim(message.getClaim(), passes.proves(client, message.getClaim()))
                : claimed.supply(message.getSupply());
          }
        };
      } catch (RuntimeException e) {
        // The frame cannot be opened again, so going on would leave a gap in the object.
        upload.close();
        client.fail();
        throw e;
      }
    }
  }

  private PrepareWindowResult prepare(PrepareWindow request) {
    Open open = uploads.get(request.getUpload());
    if (open.write() instanceof StreamedUpload streamed) {
      return streamed.compare(request, deltas);
    }
    return open.as(ClaimedUpload.class)
        .ask(request, wanted -> requireNonNull(open.client()).ask(wanted, open.requestId()));
  }

  private FinishUploadResult finish(FinishUpload request) {
    Open open = uploads.get(request.getUpload());
    FinishUploadResult finished = open.write().finish(request);
    if (open.client() != null) {
      open.client().setPendingRecipe(open.requestId(), finished.getRecipe());
    }
    return finished;
  }

  /** Ends a write to a volume, in place of FINISH_UPLOAD. A volume task takes the blocks. */
  public StoredBlocks blocksOf(long handle) {
    Open open = uploads.get(handle);
    BlockUpload upload = open.as(BlockUpload.class);
    return new StoredBlocks(
        requireNonNull(open.client()), open.requestId(), upload.name(), upload.extents());
  }

  private Upload<?> upload(long handle) {
    return uploads.get(handle).as(Upload.class);
  }
}

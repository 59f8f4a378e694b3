package dev.hapax.enclave.upload;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.keys.TenantKeys;
import dev.hapax.enclave.recipe.RecipeCodec;
import dev.hapax.enclave.recipe.TreeBuilder;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.PartLists;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.FinishUpload;
import dev.hapax.protocol.calls.FinishUploadResult;
import dev.hapax.protocol.calls.PageToStore;
import dev.hapax.protocol.calls.Pages;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.Header;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Page;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.sealed.ClientMessage;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A new header over existing pages: those of another object, or those of an upload's parts. */
final class Composition implements Write {
  private final ObjectName name;
  private final TenantKeys tenant;
  private final RecipeCodec codec;
  private final TreeBuilder tree;

  /** The client's request, or null in a gateway bucket. The host can change nothing in it. */
  private final ClientMessage.@Nullable Compose clientRequest;

  private @Nullable Metadata metadata;
  private ByteString uploadId = ByteString.EMPTY;
  private ByteString partsDigest = PartLists.empty();
  private int lastPart = -1;
  private long size;
  private boolean failed;

  Composition(
      ObjectName name,
      TenantKeys tenant,
      @Nullable Metadata metadata,
      ClientMessage.@Nullable Compose clientRequest) {
    Refusal.require(name.getMode() != Mode.VOLUME, "a volume is copied by a snapshot or clone");
    this.name = name;
    this.tenant = tenant;
    this.metadata = metadata;
    this.clientRequest = clientRequest;
    codec = new RecipeCodec(tenant, name.getMode());
    tree = new TreeBuilder(codec);
  }

  /** The host stores the parts' roots itself, beside the pages that this returns. */
  synchronized Pages add(List<NamedRecipe> parts) {
    Refusal.require(!failed, "the composition has failed");
    parts.forEach(
        part -> tenant.requirePageKeyVersion(Format.keyVersionOf(part.getRecipe().getHeader())));
    failed = true;
    Pages.Builder pages = Pages.newBuilder();
    parts.forEach(part -> pages.addAllPages(add(part.getName(), part.getRecipe())));
    failed = false;
    return pages.build();
  }

  @Override
  public FinishUploadResult finish(FinishUpload request) {
    return request.hasSource()
        ? copy(request.getSource(), request.getModifiedMillis())
        : join(request.getModifiedMillis());
  }

  @Override
  public void close() {}

  private synchronized FinishUploadResult join(long modifiedMillis) {
    Refusal.require(!failed && lastPart > 0, "an upload needs at least one part");
    Refusal.forbidUnless(
        clientRequest == null
            || (clientRequest.getUploadId().equals(uploadId)
                && clientRequest.getPartsDigest().equals(partsDigest)),
        "the host names other parts than the client");
    TreeBuilder.Tree joined =
        tree.finish(
            size == 0
                ? List.of(Page.newBuilder().setLiteral(ByteString.EMPTY).build())
                : List.of());
    Header.Builder header = Header.newBuilder().setSize(size).setModifiedMillis(modifiedMillis);
    Recipe recipe = codec.encryptRecipe(named(header), joined.root());
    return FinishUploadResult.newBuilder().setRecipe(recipe).addAllPages(joined.pages()).build();
  }

  private synchronized FinishUploadResult copy(NamedRecipe source, long modifiedMillis) {
    ObjectName from = source.getName();
    Recipe recipe = source.getRecipe();
    Refusal.require(from.getUploadId().isEmpty(), "a part cannot be copied");
    Refusal.forbidUnless(
        clientRequest == null
            || (clientRequest.getUploadId().isEmpty()
                && from.getBucket().equals(clientRequest.getSourceBucket())
                && from.getKey().equals(clientRequest.getSourceKey())
                && (clientRequest.getSourceVersion().isEmpty()
                    || clientRequest.getSourceVersion().equals(recipe.getVersion()))),
        "the host names another source than the client");

    RecipeCodec opener =
        clientRequest != null && clientRequest.getSourceKeysCount() > 0
            ? new RecipeCodec(tenant.withKeys(clientRequest.getSourceKeysList()), name.getMode())
            : codec;
    Header.Builder header = named(open(opener, from, recipe).toBuilder());
    if (clientRequest != null && clientRequest.getReseal()) {
      Refusal.require(from.equals(name), "a version is resealed under its own name");
    } else {
      header.setVersion(Bytes.randomId()).setModifiedMillis(modifiedMillis);
    }
    return FinishUploadResult.newBuilder()
        .setRecipe(
            codec.encryptHeader(header, recipe.getRoot()).toBuilder().setTicket(recipe.getTicket()))
        .build();
  }

  private List<PageToStore> add(ObjectName part, Recipe recipe) {
    Header header = open(codec, part, recipe);
    if (lastPart < 0) {
      uploadId = Bytes.detach(part.getUploadId());
    }
    Refusal.require(
        !uploadId.isEmpty()
            && uploadId.equals(part.getUploadId())
            && part.getBucket().equals(name.getBucket()),
        "the part belongs to another upload");
    Refusal.require(
        part.getPart() > lastPart && part.getPart() <= Limits.MAX_PARTS,
        "parts go in rising order");
    lastPart = part.getPart();
    if (lastPart == 0) {
      Refusal.forbidUnless(
          clientRequest == null, "a sealed upload's metadata comes from its client");
      metadata = Objects.requireNonNullElse(metadata, header.getMetadata());
      return List.of();
    }
    if (header.getSize() > Limits.MAX_OBJECT_BYTES - size) {
      throw new Refusal(Reason.TOO_LARGE, "an object is at most 64 TiB");
    }
    size += header.getSize();
    partsDigest = PartLists.extend(partsDigest, lastPart, header.getVersion());
    return header.getSize() == 0
        ? List.of()
        : tree.add(
            RecipeCodec.childOf(
                recipe.getRoot(), header.getSize(), Bytes.detach(header.getPageSecret())));
  }

  /** Page keys differ between tenants, modes and clients, so another's recipe does not decrypt. */
  private static Header open(RecipeCodec opener, ObjectName source, Recipe recipe) {
    Header header = opener.decryptHeader(source, recipe);
    var _ = opener.decryptRoot(recipe, header);
    return header;
  }

  /** Without metadata of its own, a composition keeps what the header has. */
  private Header.Builder named(Header.Builder header) {
    return header
        .setName(name)
        .setMetadata(Objects.requireNonNullElse(metadata, header.getMetadata()));
  }
}

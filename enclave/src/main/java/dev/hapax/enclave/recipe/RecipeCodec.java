package dev.hapax.enclave.recipe;

import com.google.protobuf.ByteString;
import dev.hapax.chunking.Packing;
import dev.hapax.crypto.Sealer;
import dev.hapax.enclave.keys.TenantKeys;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.segment.Address;
import dev.hapax.enclave.segment.Exchange;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.Child;
import dev.hapax.protocol.recipe.Extents;
import dev.hapax.protocol.recipe.Header;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Page;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.recipe.References;
import dev.hapax.protocol.recipe.Segment;
import java.nio.ByteBuffer;

/** Seals and opens the header and pages of a tenant's recipes. */
public final class RecipeCodec {
  private static final int MAX_HEADER_BYTES = 3 * Limits.MAX_METADATA_BYTES;

  private final ZoneKeys zone;
  private final TenantKeys tenant;
  private final Mode mode;

  public RecipeCodec(TenantKeys tenant, Mode mode) {
    tenant.requireMode(mode);
    zone = tenant.zone();
    this.tenant = tenant;
    this.mode = mode;
  }

  /** The result has bytes of its own, so that it does not keep the whole call in memory. */
  public static Header newHeader(ObjectName name, Metadata metadata) {
    Header header = Header.newBuilder().setName(name).setMetadata(metadata).build();
    Refusal.require(
        header.getSerializedSize() <= MAX_HEADER_BYTES, "the name and metadata are too large");
    return Format.HEADER.parse(header.toByteString(), Header.parser());
  }

  public Segment sealPage(Page page) {
    ByteString id = Bytes.randomId();
    ByteString body = seal(Format.PAGE, Packing.pack(page.toByteArray()), id);
    return Segment.newBuilder()
        .setId(id)
        .setBody(body)
        .setManifest(new Exchange(zone).sealReferences(id, referencesOf(page, body)))
        .build();
  }

  /** Opens a page if it is the one that its parent or header names by hash. */
  public Page openPage(ByteString id, ByteString body, ByteString hash) {
    if (!Bytes.sha256(body).equals(hash)) {
      throw Refusal.damaged("a page is not the one that its recipe names");
    }
    ByteBuffer page = Packing.unpack(open(Format.PAGE, body, id));
    return Format.PAGE.parse(ByteString.copyFrom(page), Page.parser());
  }

  /** The header must have come from {@link #openHeader} for this recipe. */
  public Page openRoot(Recipe recipe, Header header) {
    return openPage(recipe.getRoot().getId(), recipe.getRoot().getBody(), header.getRootHash());
  }

  /** Gives the tree under the root a name, a new version and metadata. */
  public Recipe sealRecipe(Header.Builder header, Segment root) {
    header.setVersion(Bytes.randomId()).setRootHash(Bytes.sha256(root.getBody()));
    Recipe recipe =
        Recipe.newBuilder()
            .setVersion(header.getVersion())
            .setSize(header.getSize())
            .setModifiedMillis(header.getModifiedMillis())
            .setHeader(seal(Format.HEADER, Packing.padOnly(header.build().toByteArray())))
            .setRoot(root)
            .build();
    return recipe.toBuilder().setCheck(new RecipeChecks(zone).of(header.getName(), recipe)).build();
  }

  public Header openHeader(ObjectName name, Recipe recipe) {
    ByteBuffer plain = Packing.unpack(open(Format.HEADER, recipe.getHeader()));
    Header header = Format.HEADER.parse(ByteString.copyFrom(plain), Header.parser());
    if (!header.getName().equals(name)) {
      throw Refusal.damaged("the recipe belongs to another object");
    }
    if (!header.getVersion().equals(recipe.getVersion())
        || header.getSize() != recipe.getSize()
        || header.getModifiedMillis() != recipe.getModifiedMillis()) {
      throw Refusal.damaged("the catalog record disagrees with its sealed header");
    }
    return header;
  }

  private ByteString seal(Format format, byte[] plaintext, ByteString... context) {
    int generation = tenant.pageGeneration();
    return tenant.pageKey(mode, generation).sealer().seal(format, generation, plaintext, context);
  }

  private byte[] open(Format format, ByteString box, ByteString... context) {
    return tenant
        .pageKey(mode, Sealer.generationOf(format, box))
        .sealer()
        .open(format, box, context);
  }

  private static References referencesOf(Page page, ByteString body) {
    Extents extents = page.hasStrips() ? page.getStrips().getChunks() : page.getExtents();
    return References.newBuilder()
        .setBodyHash(Bytes.sha256(body))
        .setAddresses(Bytes.wrap(Address.encode(Extent.addressesIn(extents))))
        .addAllPages(
            page.getChildren().getPagesList().stream()
                .filter(Child::hasPage)
                .map(Child::getPage)
                .toList())
        .build();
  }
}

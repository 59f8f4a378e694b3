package dev.hapax.enclave.recipe;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.session.Memberships;
import dev.hapax.chunking.Packing;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.keys.TenantKeys;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.privacy.Senders;
import dev.hapax.enclave.segment.Address;
import dev.hapax.enclave.segment.ShardMessages;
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
import dev.hapax.protocol.recipe.SegmentRef;
import dev.hapax.protocol.recipe.StagingTicket;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Encrypts and decrypts the header and pages of a tenant's recipes. Outside gateway buckets, only
 * the header is under the client's key. The header holds the root page's secret, and each page
 * those of its children, so a recipe can get another key without a change to any page.
 */
public final class RecipeCodec {
  private static final int MAX_HEADER_BYTES = 3 * Limits.MAX_METADATA_BYTES;

  /** What a destaged root takes over from the literal one. */
  public record StagedRoot(ByteString id, int keyVersion, ByteString hash) {
    public static StagedRoot of(Segment root) {
      return new StagedRoot(
          Bytes.detach(root.getId()),
          Format.keyVersionOf(root.getBody()),
          Bytes.sha256(root.getBody()));
    }
  }

  private final ZoneKeys zone;
  private final TenantKeys tenant;
  private final Mode mode;

  /** The secret of the pages that this codec encrypts. It is empty in a gateway bucket. */
  private final ByteString pageSecret;

  /** The limited access key of the upload, if any. It helps to identify the pages' sender. */
  private final ByteString limitedKey;

  public RecipeCodec(TenantKeys tenant, Mode mode) {
    this(tenant, mode, newPageSecret(mode), ByteString.EMPTY);
  }

  public RecipeCodec(TenantKeys tenant, Mode mode, ByteString pageSecret, ByteString limitedKey) {
    tenant.requireMode(mode);
    zone = tenant.zone();
    this.tenant = tenant;
    this.mode = mode;
    this.pageSecret = pageSecret;
    this.limitedKey = Bytes.detach(limitedKey);
  }

  public static ByteString newPageSecret(Mode mode) {
    return mode == Mode.GATEWAY ? ByteString.EMPTY : Bytes.random(Key.BYTES);
  }

  /** The result has bytes of its own, so that it does not keep the whole call in memory. */
  public static Header newHeader(ObjectName name, Metadata metadata) {
    Header header = Header.newBuilder().setName(name).setMetadata(metadata).build();
    Refusal.require(
        header.getSerializedSize() <= MAX_HEADER_BYTES, "the name and metadata are too large");
    return Format.HEADER.parse(header.toByteString(), Header.parser());
  }

  public Segment encryptPage(Page page) {
    return encryptPage(page, Bytes.randomId(), tenant.pageKeyVersion());
  }

  /** The slot is the first byte of the page's id. */
  public Segment encryptPageIn(ByteString slot, Page page) {
    return encryptPage(
        page,
        Bytes.detach(slot.concat(Bytes.random(Limits.ID_BYTES - 1))),
        tenant.pageKeyVersion());
  }

  /** Returns the ticket for a literal root that this codec has encrypted. */
  public ByteString ticketFor(Segment root, int shards) {
    return tenant.encryptTicket(
        StagingTicket.newBuilder()
            .setPageSecret(pageSecret)
            .setLimitedKey(limitedKey)
            .setShards(shards),
        root);
  }

  /** Returns a staged root's content. This codec must have the secret of the root's ticket. */
  public ByteString decryptStaged(Segment root) {
    return decryptPage(root.getId(), root.getBody(), pageSecret).getLiteral();
  }

  /**
   * Encrypts the root that takes a staged one's place. It keeps the id and the key's version, so
   * the header and the recipe's check stay as they are.
   */
  public Segment encryptInPlaceOf(StagedRoot staged, Page page) {
    return encryptPage(
        page.toBuilder().setReplaces(staged.hash()).build(), staged.id(), staged.keyVersion());
  }

  private Segment encryptPage(Page page, ByteString id, int keyVersion) {
    // A build that would overlook inline blocks or deltas refuses a box of their kind.
    boolean hasBlocks = page.getInlineBlocksCount() > 0;
    Format format =
        hasBlocks
            ? Format.ROOT_WITH_BLOCKS
            : page.hasDeltas() ? Format.LEAF_WITH_DELTAS : Format.PAGE;
    // A root with content is soon replaced, and its size should show only how much that is.
    byte[] plain =
        hasBlocks || page.getLiteral().size() > Limits.TINY_BYTES
            ? Packing.padOnly(page.toByteArray())
            : Packing.pack(page.toByteArray());
    ByteString body = encrypt(format, keyVersion, ownKeyOf(pageSecret), plain, id);
    return Segment.newBuilder()
        .setId(id)
        .setBody(body)
        .setManifest(new ShardMessages(zone).encryptReferences(id, referencesOf(page, body)))
        .build();
  }

  /** Returns a parent's reference to a page that this codec has encrypted. */
  public Child childOf(Segment page, long size) {
    return childOf(page, size, pageSecret);
  }

  /** The result keeps none of the page's bytes in memory. */
  public static Child childOf(Segment page, long size, ByteString secret) {
    ByteString id = Bytes.detach(page.getId());
    return Child.newBuilder()
        .setPage(SegmentRef.newBuilder().setSlot(Limits.slotOfPage(id)).setId(id))
        .setHash(Bytes.sha256(page.getBody()))
        .setSize(size)
        .setPageSecret(secret)
        .build();
  }

  /** Decrypts a page, if it has the hash that its parent names. */
  public Page decryptPage(Child child, ByteString body) {
    requireNamed(Bytes.sha256(body).equals(child.getHash()));
    return decryptPage(child.getPage().getId(), body, child.getPageSecret());
  }

  /** The header must have come from {@link #decryptHeader} for this recipe. */
  public Page decryptRoot(Recipe recipe, Header header) {
    Segment root = recipe.getRoot();
    Page page = decryptPage(root.getId(), root.getBody(), header.getPageSecret());
    requireNamed(
        header.getRootHash().equals(page.getReplaces())
            || header.getRootHash().equals(Bytes.sha256(root.getBody())));
    return page;
  }

  /** Makes a recipe with a new version, over a root that this codec has encrypted. */
  public Recipe encryptRecipe(Header.Builder header, Segment root) {
    return encryptHeader(header.setVersion(Bytes.randomId()).setPageSecret(pageSecret), root);
  }

  /** Makes a recipe from a header that already has its version and its root's secret. */
  public Recipe encryptHeader(Header.Builder header, Segment root) {
    ByteString ownKey = tenant.ownKeys().getFirst();
    byte[] plain = header.setRootHash(Bytes.sha256(root.getBody())).build().toByteArray();
    Recipe recipe =
        Recipe.newBuilder()
            .setVersion(header.getVersion())
            .setSize(header.getSize())
            .setModifiedMillis(header.getModifiedMillis())
            .setHeader(
                encrypt(Format.HEADER, tenant.pageKeyVersion(), ownKey, Packing.padOnly(plain)))
            .setRoot(root)
            .setKeyId(mode == Mode.GATEWAY ? ByteString.EMPTY : Memberships.keyId(Key.of(ownKey)))
            .build();
    return recipe.toBuilder().setCheck(new RecipeChecks(zone).of(header.getName(), recipe)).build();
  }

  public Header decryptHeader(ObjectName name, Recipe recipe) {
    ByteString ownKey = keyOf(recipe);
    ByteBuffer plain = Packing.unpack(decrypt(Format.HEADER, ownKey, recipe.getHeader()));
    Header header = Format.HEADER.parse(ByteString.copyFrom(plain), Header.parser());
    if (!header.getName().equals(name)) {
      throw Refusal.damaged("the recipe belongs to another object");
    }
    if (!header.getVersion().equals(recipe.getVersion())
        || header.getSize() != recipe.getSize()
        || header.getModifiedMillis() != recipe.getModifiedMillis()) {
      throw Refusal.damaged("the catalog record disagrees with its sealed header");
    }
    // Version 0.1.0 encrypted the pages under the client's key too.
    return mode == Mode.GATEWAY || !header.getPageSecret().isEmpty()
        ? header
        : header.toBuilder().setPageSecret(ownKey).build();
  }

  /** Returns whether {@link #decryptHeader} would try the client key that new recipes get. */
  public boolean isUnderCurrentKey(Recipe recipe) {
    return keyOf(recipe).equals(tenant.ownKeys().getFirst());
  }

  /** A recipe that names none of the keys is from version 0.1.0, and so under the oldest key. */
  private ByteString keyOf(Recipe recipe) {
    List<ByteString> keys = tenant.ownKeys();
    return keys.subList(0, keys.size() - 1).stream()
        .filter(it -> Memberships.keyId(Key.of(it)).equals(recipe.getKeyId()))
        .findFirst()
        .orElse(keys.getLast());
  }

  private static void requireNamed(boolean isNamed) {
    if (!isNamed) {
      throw Refusal.damaged("a page is not the one that its recipe names");
    }
  }

  private Page decryptPage(ByteString id, ByteString body, ByteString secret) {
    Format format =
        Stream.of(Format.ROOT_WITH_BLOCKS, Format.LEAF_WITH_DELTAS)
            .filter(it -> it.isKindOf(body))
            .findAny()
            .orElse(Format.PAGE);
    ByteBuffer plain = Packing.unpack(decrypt(format, ownKeyOf(secret), body, id));
    Page page = format.parse(ByteString.copyFrom(plain), Page.parser());
    return secret.isEmpty() || !page.hasChildren() ? page : withSecrets(page, secret);
  }

  /** A child may move to a parent with another secret, so each child must name its own. */
  private static Page withSecrets(Page page, ByteString inherited) {
    Page.Builder filled = page.toBuilder();
    for (int i = 0; i < page.getChildren().getPagesCount(); i++) {
      Child child = page.getChildren().getPages(i);
      if (child.hasPage() && child.getPageSecret().isEmpty()) {
        filled.getChildrenBuilder().setPages(i, child.toBuilder().setPageSecret(inherited));
      }
    }
    return filled.build();
  }

  private ByteString ownKeyOf(ByteString secret) {
    return mode == Mode.GATEWAY ? tenant.ownKeys().getFirst() : secret;
  }

  private ByteString encrypt(
      Format format, int keyVersion, ByteString ownKey, byte[] plain, ByteString... context) {
    return tenant
        .pageKey(mode, keyVersion, ownKey)
        .aead()
        .encrypt(format, keyVersion, plain, context);
  }

  private byte[] decrypt(Format format, ByteString ownKey, ByteString box, ByteString... context) {
    return tenant
        .pageKey(mode, Aead.keyVersionOf(format, box), ownKey)
        .aead()
        .decrypt(format, box, context);
  }

  private References referencesOf(Page page, ByteString body) {
    Extents extents = page.hasStrips() ? page.getStrips().getChunks() : page.getExtents();
    Set<Address> addresses = new LinkedHashSet<>(Extent.addressesIn(extents));
    addresses.addAll(Extent.addressesIn(page.getDeltas().getChunks()));
    return References.newBuilder()
        .setBodyHash(Bytes.sha256(body))
        .setSender(
            extents.getLengthsCount() == 0 ? Senders.NONE : Senders.of(tenant, mode, limitedKey))
        .setAddresses(Bytes.wrap(Address.encode(addresses)))
        .addAllPages(
            page.getChildren().getPagesList().stream()
                .filter(Child::hasPage)
                .map(Child::getPage)
                .toList())
        .build();
  }
}

package dev.hapax.cluster;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import dev.hapax.bridge.KeyFetcher;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Notes;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.object.Digests;
import dev.hapax.protocol.object.PartTable;
import dev.hapax.protocol.object.Tags;
import dev.hapax.protocol.object.VersionState;
import dev.hapax.protocol.recipe.Recipe;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Has the enclave encrypt and decrypt the notes beside a recipe: digests, parts and tags. Tags can
 * change without the customer's key, so they are never encrypted under that key.
 */
public record NoteCodec(KeyFetcher keys, ByteString tenantId, ByteString customerKey) {
  private static final ByteString DIGESTS = ByteString.copyFromUtf8("digests");
  private static final ByteString PARTS = ByteString.copyFromUtf8("parts");
  private static final ByteString TAGS = ByteString.copyFromUtf8("tags");

  /**
   * An object under a customer's key has no MD5: a listing lacks the key, and must show the same
   * ETag.
   */
  public Digests digestsToStore(Digests digests) {
    return customerKey.isEmpty() ? digests : digests.toBuilder().clearMd5().build();
  }

  public Recipe withDigests(Recipe recipe, Digests digests) {
    return recipe.toBuilder().setDigests(encrypt(DIGESTS, recipe.getVersion(), digests, 0)).build();
  }

  public Recipe withParts(Recipe recipe, PartTable parts) {
    return parts.getSizesCount() == 0
        ? recipe
        : recipe.toBuilder().setPartTable(encrypt(PARTS, recipe.getVersion(), parts, 0)).build();
  }

  public Recipe withTags(Recipe recipe, Tags tags) {
    return recipe.toBuilder()
        .setVersionState(
            recipe.getVersionState().toBuilder().setTags(encryptTags(recipe.getVersion(), tags, 0)))
        .build();
  }

  /** Encrypts tags under the given version of the tenant's key, or a later one. */
  public ByteString encryptTags(ByteString version, Tags tags, int keyVersion) {
    return tags.getTagsCount() == 0
        ? ByteString.EMPTY
        : withoutKey().encrypt(TAGS, version, tags, keyVersion);
  }

  /** Gives a copy its source's notes. */
  public Recipe carry(Recipe source, Recipe copy) {
    Recipe hashed = source.getDigests().isEmpty() ? copy : withDigests(copy, digests(source));
    return carryTags(source, withParts(hashed, parts(source)));
  }

  public Recipe carryTags(Recipe source, Recipe target) {
    return withTags(target, tags(source.getVersion(), source.getVersionState()));
  }

  /** Returns the digests, which proves a customer's key right. Without that key they are empty. */
  public Digests digests(Recipe recipe) {
    if (recipe.getCustomerKeyed() && customerKey.isEmpty()) {
      return Digests.getDefaultInstance();
    }
    CustomerKeys.requireIff(recipe.getCustomerKeyed(), customerKey);
    try {
      return decrypt(DIGESTS, recipe.getVersion(), recipe.getDigests(), Digests.parser());
    } catch (Refusal refusal) {
      throw refusal.reason() == Reason.DAMAGED && recipe.getCustomerKeyed()
          ? Refusal.invalid("the customer's key is not the one that it was stored with")
          : refusal;
    }
  }

  /** Returns digests by version. A damaged note is left out, so that it hides no other object. */
  public Map<ByteString, Digests> digests(Map<ByteString, ByteString> notesByVersion) {
    List<ByteString> versions =
        notesByVersion.entrySet().stream()
            .filter(it -> !it.getValue().isEmpty())
            .map(Map.Entry::getKey)
            .toList();
    Notes.Builder request = request();
    versions.forEach(it ->
        request
            .addNotesBuilder()
            .setContext(DIGESTS.concat(it))
            .setContent(requireNonNull(notesByVersion.get(it))));
    Map<ByteString, Digests> opened = new HashMap<>();
    try {
      List<Notes.Note> plain =
          versions.isEmpty()
              ? List.of()
              : keys.callAsTenant(tenantId, Calls.DECRYPT_NOTES, request.build()).getNotesList();
      for (int i = 0; i < plain.size(); i++) {
        opened.put(versions.get(i), Format.NOTE.parse(plain.get(i).getContent(), Digests.parser()));
      }
    } catch (Refusal refusal) {
      refusal.rethrowUnlessDamage();
      if (versions.size() > 1) {
        notesByVersion.forEach((version, note) -> opened.putAll(digests(Map.of(version, note))));
      }
    }
    return opened;
  }

  public PartTable parts(Recipe recipe) {
    return decrypt(PARTS, recipe.getVersion(), recipe.getPartTable(), PartTable.parser());
  }

  public Tags tags(ByteString version, VersionState versionState) {
    return withoutKey().decrypt(TAGS, version, versionState.getTags(), Tags.parser());
  }

  private ByteString encrypt(
      ByteString kind, ByteString version, MessageLite note, int keyVersion) {
    Notes.Builder request = request();
    request.getTenantBuilder().setOldestVersion(keyVersion);
    request.addNotesBuilder().setContext(kind.concat(version)).setContent(note.toByteString());
    return keys.callAsTenant(tenantId, Calls.ENCRYPT_NOTES, request.build())
        .getNotes(0)
        .getContent();
  }

  private <T> T decrypt(ByteString kind, ByteString version, ByteString box, Parser<T> parser) {
    Notes.Builder request = request();
    request.addNotesBuilder().setContext(kind.concat(version)).setContent(box);
    return Format.NOTE.parse(
        box.isEmpty()
            ? box
            : keys.callAsTenant(tenantId, Calls.DECRYPT_NOTES, request.build())
                .getNotes(0)
                .getContent(),
        parser);
  }

  private Notes.Builder request() {
    return Notes.newBuilder()
        .setTenant(Notes.TenantKey.newBuilder().setTenantId(tenantId).setCustomerKey(customerKey));
  }

  private NoteCodec withoutKey() {
    return new NoteCodec(keys, tenantId, ByteString.EMPTY);
  }
}

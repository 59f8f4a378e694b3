package dev.hapax.enclave.recipe;

import com.google.protobuf.ByteString;
import dev.hapax.chunking.Packing;
import dev.hapax.crypto.Aead;
import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.enclave.keys.Keyring;
import dev.hapax.enclave.keys.TenantKeys;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Notes;
import dev.hapax.protocol.keys.Mode;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * Encrypts what the host may read but must not store in the clear: the content hashes and tags of
 * gateway objects, and the catalog's checkpoints.
 */
public final class NoteBoxes {
  private static final int MAX_BYTES = 4 << 20;

  /** Whatever was encrypted must decrypt, and padding has made it larger. */
  private static final int MAX_BOX_BYTES = 5 << 20;

  private final Keyring keyring;

  public NoteBoxes(Keyring keyring) {
    this.keyring = keyring;
  }

  public void register(Dispatcher calls) {
    calls.on(Calls.ENCRYPT_NOTES, this::encrypt);
    calls.on(Calls.DECRYPT_NOTES, this::decrypt);
  }

  private Notes encrypt(Notes request) {
    Refusal.require(request.getSerializedSize() <= MAX_BYTES, "the notes are too large");
    if (request.hasCheckpoint()) {
      return each(
          request,
          1,
          part ->
              keyring
                  .checkpointKeys()
                  .encrypt(
                      Format.CHECKPOINT_BOX,
                      Packing.pack(part.getContent().toByteArray()),
                      part.getContext()));
    }
    TenantKeys tenant = keysFor(request.getTenant());
    int version = tenant.pageKeyVersion();
    Aead aead = tenant.pageKey(Mode.GATEWAY, version, request.getTenant().getCustomerKey()).aead();
    return each(
        request,
        Limits.MAX_LIST_ENTRIES,
        note ->
            aead.encrypt(
                Format.NOTE,
                version,
                Packing.padOnly(note.getContent().toByteArray()),
                note.getContext()));
  }

  private Notes decrypt(Notes request) {
    Refusal.require(request.getSerializedSize() <= MAX_BOX_BYTES, "the notes are too large");
    if (request.hasCheckpoint()) {
      return each(
          request,
          1,
          part ->
              unpack(
                  keyring
                      .checkpointKeys()
                      .decrypt(Format.CHECKPOINT_BOX, part.getContent(), part.getContext())));
    }
    TenantKeys tenant = keysFor(request.getTenant());
    Map<Integer, Aead> byVersion = new HashMap<>();
    return each(
        request,
        Limits.MAX_LIST_ENTRIES,
        box -> {
          Aead aead =
              byVersion.computeIfAbsent(
                  Aead.keyVersionOf(Format.NOTE, box.getContent()),
                  version ->
                      tenant
                          .pageKey(Mode.GATEWAY, version, request.getTenant().getCustomerKey())
                          .aead());
          return unpack(aead.decrypt(Format.NOTE, box.getContent(), box.getContext()));
        });
  }

  private TenantKeys keysFor(Notes.TenantKey key) {
    TenantKeys tenant = keyring.tenant(key.getTenantId()).forCustomer(key.getCustomerKey());
    tenant.requirePageKeyVersion(key.getOldestVersion());
    return tenant;
  }

  private static Notes each(Notes request, int limit, Function<Notes.Note, ByteString> convert) {
    Refusal.require(request.getNotesCount() <= limit, "that is too many notes at once");
    Notes.Builder result = Notes.newBuilder();
    request
        .getNotesList()
        .forEach(note -> result.addNotesBuilder().setContent(convert.apply(note)));
    return result.build();
  }

  private static ByteString unpack(byte[] packed) {
    return ByteString.copyFrom(Packing.unpack(packed));
  }
}

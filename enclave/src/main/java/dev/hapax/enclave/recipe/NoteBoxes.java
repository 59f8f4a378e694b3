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

/**
 * Keeps content hashes and tags from the catalog, under the key of the recipes that they belong to.
 * Only gateway buckets have them, so the host may know what they hold.
 */
public final class NoteBoxes {
  private static final int MAX_BYTES = 4 << 20;

  private final Keyring keyring;

  public NoteBoxes(Keyring keyring) {
    this.keyring = keyring;
  }

  public void register(Dispatcher calls) {
    calls.on(Calls.SEAL_NOTES, this::seal);
    calls.on(Calls.OPEN_NOTES, this::open);
  }

  private Notes seal(Notes request) {
    TenantKeys tenant = keysFor(request);
    int keyVersion = tenant.pageKeyVersion();
    Aead aead = tenant.pageKey(Mode.GATEWAY, keyVersion, request.getCustomerKey()).aead();
    Notes.Builder boxes = Notes.newBuilder();
    for (Notes.Note note : request.getNotesList()) {
      byte[] padded = Packing.padOnly(note.getContent().toByteArray());
      boxes
          .addNotesBuilder()
          .setContent(aead.encrypt(Format.NOTE, keyVersion, padded, note.getContext()));
    }
    return boxes.build();
  }

  private Notes open(Notes request) {
    TenantKeys tenant = keysFor(request);
    Map<Integer, Aead> aeads = new HashMap<>();
    Notes.Builder opened = Notes.newBuilder();
    for (Notes.Note box : request.getNotesList()) {
      byte[] padded =
          aeads
              .computeIfAbsent(
                  Aead.keyVersionOf(Format.NOTE, box.getContent()),
                  keyVersion ->
                      tenant.pageKey(Mode.GATEWAY, keyVersion, request.getCustomerKey()).aead())
              .decrypt(Format.NOTE, box.getContent(), box.getContext());
      opened.addNotesBuilder().setContent(ByteString.copyFrom(Packing.unpack(padded)));
    }
    return opened.build();
  }

  private TenantKeys keysFor(Notes request) {
    Refusal.require(
        request.getNotesCount() <= Limits.MAX_LIST_ENTRIES
            && request.getSerializedSize() <= MAX_BYTES,
        "that is too many notes at once");
    TenantKeys tenant = keyring.tenant(request.getTenantId()).forCustomer(request.getCustomerKey());
    tenant.requirePageKeyVersion(request.getKeyVersion());
    return tenant;
  }
}

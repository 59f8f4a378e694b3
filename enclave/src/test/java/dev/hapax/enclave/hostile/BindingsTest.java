package dev.hapax.enclave.hostile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.rig.KeyedEnclaves;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.calls.DeriveCredential;
import dev.hapax.protocol.calls.DerivedCredential;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.calls.Notes;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * A host cannot widen a key's limits in the catalog, or move a note to where it does not belong.
 */
class BindingsTest {
  private final KeyedEnclaves enclaves = new KeyedEnclaves();
  private final Enclave ingest = enclaves.ingest();
  private final ByteString zone = enclaves.newZone(Samples.exact());
  private final ByteString tenant = enclaves.newTenant(zone);

  @Test
  void aKeysSecretsHoldForItsOwnScopeOnly() {
    DeriveCredential.Builder request =
        DeriveCredential.newBuilder()
            .setTenantId(tenant)
            .setKeyId("key")
            .setScope(Bytes.of(1))
            .setTokenSecret("secret");
    DerivedCredential issued = Calls.DERIVE_CREDENTIAL.invoke(ingest, request.build());
    assertThat(Calls.DERIVE_CREDENTIAL.invoke(ingest, request.build())).isEqualTo(issued);

    DerivedCredential widened =
        Calls.DERIVE_CREDENTIAL.invoke(ingest, request.clone().clearScope().build());
    assertThat(widened.getVerifier()).isNotEqualTo(issued.getVerifier());
    assertThat(widened.getSecretAccessKey()).isNotEqualTo(issued.getSecretAccessKey());
    assertThat(
            Calls.DERIVE_CREDENTIAL
                .invoke(ingest, request.setTokenSecret("guess").build())
                .getVerifier())
        .isNotEqualTo(issued.getVerifier());
  }

  @Test
  void aNoteOpensOnlyForItsTenantCustomerAndVersion() {
    Notes.Builder plain = Notes.newBuilder();
    plain.getTenantBuilder().setTenantId(tenant).setCustomerKey(Bytes.random(32));
    plain.addNotesBuilder().setContext(Bytes.of(1)).setContent(Bytes.of(2));
    Notes.Builder sealed = plain.build().toBuilder();
    sealed
        .getNotesBuilder(0)
        .setContent(Calls.ENCRYPT_NOTES.invoke(ingest, plain.build()).getNotes(0).getContent());
    assertThat(Calls.DECRYPT_NOTES.invoke(ingest, sealed.build()).getNotes(0).getContent())
        .isEqualTo(Bytes.of(2));

    for (Notes.Builder other :
        List.of(
            sealed
                .clone()
                .setTenant(sealed.getTenant().toBuilder().setTenantId(enclaves.newTenant(zone))),
            sealed.clone().setTenant(sealed.getTenant().toBuilder().clearCustomerKey()),
            sealed.clone().setNotes(0, sealed.getNotes(0).toBuilder().setContext(Bytes.of(3))))) {
      assertThatThrownBy(() -> Calls.DECRYPT_NOTES.invoke(ingest, other.build()))
          .hasMessageContaining("fails its check");
    }
  }

  @Test
  void theLargestCheckpointPartDecryptsThoughPaddingHasGrownIt() {
    enclaves.releaseCheckpointKeys();
    ByteString content = Bytes.random((4 << 20) - 100);
    Notes.Builder part = Notes.newBuilder().setCheckpoint(None.getDefaultInstance());
    part.addNotesBuilder().setContent(content);
    part.setNotes(0, Calls.ENCRYPT_NOTES.invoke(ingest, part.build()).getNotes(0));
    assertThat(Calls.DECRYPT_NOTES.invoke(ingest, part.build()).getNotes(0).getContent())
        .isEqualTo(content);
  }

  @Test
  void aCheckpointPartComesAloneAndIsNoTenantsNote() {
    enclaves.releaseCheckpointKeys();
    Notes.Builder part = Notes.newBuilder().setCheckpoint(None.getDefaultInstance());
    part.addNotesBuilder().setContent(Bytes.of(2));
    Notes.Note box = Calls.ENCRYPT_NOTES.invoke(ingest, part.build()).getNotes(0);
    Notes one = part.setNotes(0, box).build();
    assertThat(Calls.DECRYPT_NOTES.invoke(ingest, one).getNotes(0).getContent())
        .isEqualTo(Bytes.of(2));

    // Parts are compressed, so many small boxes in one call could fill the heap.
    Notes two = one.toBuilder().addNotes(box).build();
    assertThatThrownBy(() -> Calls.DECRYPT_NOTES.invoke(ingest, two))
        .hasMessageContaining("too many notes");
    Notes asNote =
        one.toBuilder().setTenant(Notes.TenantKey.newBuilder().setTenantId(tenant)).build();
    assertThatThrownBy(() -> Calls.DECRYPT_NOTES.invoke(ingest, asNote))
        .hasMessageContaining("expected note");
  }
}

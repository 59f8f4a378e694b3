package dev.hapax.enclave.hostile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.rig.KeyedEnclaves;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.calls.CheckToken;
import dev.hapax.protocol.calls.IssueCredential;
import dev.hapax.protocol.calls.IssuedCredential;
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
    IssueCredential.Builder request =
        IssueCredential.newBuilder().setTenantId(tenant).setKeyId("key").setScope(Bytes.of(1));
    IssuedCredential issued = Calls.ISSUE_CREDENTIAL.invoke(ingest, request.build());
    CheckToken.Builder check =
        CheckToken.newBuilder()
            .setTenantId(tenant)
            .setKeyId("key")
            .setScope(Bytes.of(1))
            .setTokenSecret(issued.getTokenSecret())
            .setVerifier(issued.getVerifier());
    Calls.CHECK_TOKEN.invoke(ingest, check.build());

    assertThatThrownBy(() -> Calls.CHECK_TOKEN.invoke(ingest, check.clearScope().build()))
        .hasMessageContaining("not valid");
    assertThat(
            Calls.ISSUE_CREDENTIAL
                .invoke(ingest, request.clearScope().build())
                .getSecretAccessKey())
        .isNotEqualTo(issued.getSecretAccessKey());
  }

  @Test
  void aNoteOpensOnlyForItsTenantCustomerAndVersion() {
    Notes.Builder plain = Notes.newBuilder().setTenantId(tenant).setCustomerKey(Bytes.random(32));
    plain.addNotesBuilder().setContext(Bytes.of(1)).setContent(Bytes.of(2));
    Notes.Builder sealed = plain.build().toBuilder();
    sealed
        .getNotesBuilder(0)
        .setContent(Calls.SEAL_NOTES.invoke(ingest, plain.build()).getNotes(0).getContent());
    assertThat(Calls.OPEN_NOTES.invoke(ingest, sealed.build()).getNotes(0).getContent())
        .isEqualTo(Bytes.of(2));

    for (Notes.Builder other :
        List.of(
            sealed.clone().setTenantId(enclaves.newTenant(zone)),
            sealed.clone().clearCustomerKey(),
            sealed.clone().setNotes(0, sealed.getNotes(0).toBuilder().setContext(Bytes.of(3))))) {
      assertThatThrownBy(() -> Calls.OPEN_NOTES.invoke(ingest, other.build()))
          .hasMessageContaining("fails its check");
    }
  }
}

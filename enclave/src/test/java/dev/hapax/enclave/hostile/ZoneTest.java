package dev.hapax.enclave.hostile;

import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.session.Memberships;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Signatures;
import dev.hapax.enclave.rig.KeyedEnclaves;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.Refusals;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.enclave.rig.SealedClient;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.calls.ReleaseKeys;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.KeyPair;
import dev.hapax.protocol.keys.Privacy;
import dev.hapax.protocol.keys.WrappedKey;
import dev.hapax.protocol.keys.ZoneDescriptor;
import dev.hapax.protocol.recipe.ObjectName;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A host tries to weaken a zone, or to join a private one. */
class ZoneTest {
  private static final ByteString MEMBER = Samples.randomBytes(1, Key.BYTES);
  private static final ByteString STRANGER = Samples.randomBytes(2, Key.BYTES);
  private static final ByteString DATA = Samples.randomBytes(3, 10_000);

  private final MemoryHost host = new MemoryHost(1, 0);
  private final KeyedEnclaves cluster = host.enclaves;
  private final KeyPair signer = Signatures.generate();
  private final Privacy policy = Samples.epochs(1000, 60);
  private final ByteString zone = cluster.newZone(policy, signer.getPublicKey());
  private final ObjectName name = host.newSealedName(zone);

  @Test
  void aTenantKeepsItsZonesPolicyAndSigner() {
    WrappedKey weak = cluster.wrappedKey(cluster.newZone(Samples.exact()));
    WrappedKey strict = cluster.wrappedKey(zone);
    WrappedKey tenant = cluster.wrappedKey(name.getTenantId());
    long session =
        cluster.join(
            cluster.ingest(), cluster.joining().setIngestCredential(KeyedEnclaves.CREDENTIAL));
    ReleaseKeys.Builder keys =
        ReleaseKeys.newBuilder()
            .setSession(session)
            .setTenant(tenant.toBuilder().setZoneId(weak.getId()));
    assertRefused(Reason.INVALID, () -> cluster.release(cluster.ingest(), keys.setZone(weak)));
    assertRefused(
        Reason.DAMAGED,
        () -> cluster.release(cluster.ingest(), keys.setZone(weak.toBuilder().setId(zone))));
    for (ByteString box : Samples.damaged(strict.getBox())) {
      Refusals.assertRefusedAsChanged(
          () -> cluster.release(cluster.ingest(), keys.setZone(strict.toBuilder().setBox(box))));
    }
    cluster.release(cluster.ingest(), keys.setZone(strict));

    ByteString shown = new SealedClient(host, name.getTenantId()).proof.getZoneDescriptor();
    ZoneDescriptor descriptor = Format.ZONE_DESCRIPTOR.decode(shown, ZoneDescriptor.parser());
    assertThat(Memberships.zoneId(shown)).isEqualTo(zone);
    assertThat(descriptor.getPrivacy()).isEqualTo(policy);
    assertThat(descriptor.getMemberSigner()).isEqualTo(signer.getPublicKey());
  }

  @Test
  void aPrivateZoneTakesOnlyTheKeysThatItsSignerAdmittedToIt() {
    ByteString sibling = cluster.newZone(policy, signer.getPublicKey());
    for (ByteString wrong :
        List.of(
            ByteString.EMPTY,
            membership(signer, zone, MEMBER),
            membership(signer, sibling, STRANGER),
            membership(Signatures.generate(), zone, STRANGER))) {
      var stranger = new SealedClient(host, name.getTenantId());
      assertRefused(Reason.FORBIDDEN, () -> stranger.hello(STRANGER, wrong));
      assertRefused(Reason.INVALID, () -> stranger.put(name, DATA));
    }
    var member = new SealedClient(host, name.getTenantId());
    member.hello(MEMBER, membership(signer, zone, MEMBER));
    assertThat(member.get(name, member.put(name, DATA))).isEqualTo(DATA);
  }

  @Test
  void aPrivateZoneTakesNoGatewayUpload() {
    assertRefused(Reason.FORBIDDEN, () -> host.put(host.newName(zone), DATA));
    assertThat(host.put(host.newName(cluster.newZone(policy)), DATA).getSize())
        .isEqualTo(DATA.size());
  }

  private static ByteString membership(KeyPair by, ByteString zoneId, ByteString clientKey) {
    return Memberships.sign(by.getPrivateKey(), zoneId, Memberships.keyId(Key.of(clientKey)));
  }
}

package dev.hapax.enclave.rig;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.Platform;
import dev.hapax.attestation.SimulatedPlatform;
import dev.hapax.attestation.session.OwnerKeys;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.EnclaveImage;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.calls.CreateRoot;
import dev.hapax.protocol.calls.CreateZone;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.calls.Greeting;
import dev.hapax.protocol.calls.ReleaseKeys;
import dev.hapax.protocol.calls.SealedRoot;
import dev.hapax.protocol.calls.StartSession;
import dev.hapax.protocol.keys.Privacy;
import dev.hapax.protocol.keys.Role;
import dev.hapax.protocol.keys.RootSecret;
import dev.hapax.protocol.keys.WrappedKey;
import java.util.HashMap;
import java.util.Map;

/** An ingest and a dedup enclave, keyed by a keymgr enclave. All key set-up for tests is here. */
public final class KeyedEnclaves {
  private static final ByteString CREDENTIAL = ByteString.copyFromUtf8("ingest credential");

  private final Platform platform = new SimulatedPlatform(Bytes.random(32), Key.random());
  private final Enclave keymgr = EnclaveImage.start(Role.KEYMGR, platform);
  private final Enclave ingest = EnclaveImage.start(Role.INGEST, platform);
  private final Enclave dedup = EnclaveImage.start(Role.DEDUP, platform);
  private final Map<ByteString, WrappedKey> wrapped = new HashMap<>();
  private final SealedRoot root;
  private final long ingestSession;
  private final long dedupSession;

  public KeyedEnclaves() {
    root =
        Calls.CREATE_ROOT
            .invoke(
                keymgr,
                CreateRoot.newBuilder()
                    .setIngestCredentialHash(Bytes.sha256(CREDENTIAL))
                    .setOwners(OwnerKeys.generate(1, 1).publicPart())
                    .build())
            .getSealed();
    ByteString clusterId = Bytes.sha256(Calls.LOAD_ROOT.invoke(keymgr, root).getCharter());
    ingestSession = join(ingest, clusterId, CREDENTIAL);
    dedupSession = join(dedup, clusterId, ByteString.EMPTY);
  }

  public Enclave ingest() {
    return ingest;
  }

  public Enclave dedup() {
    return dedup;
  }

  /** Returns the id of a zone whose keys the dedup enclave holds. */
  public ByteString newZone(Privacy privacy) {
    WrappedKey zone =
        Calls.CREATE_ZONE.invoke(
            keymgr, CreateZone.newBuilder().setName("zone").setPrivacy(privacy).build());
    release(dedup, ReleaseKeys.newBuilder().setSession(dedupSession).setZone(zone));
    wrapped.put(zone.getId(), zone);
    return zone.getId();
  }

  /** Returns the id of a tenant whose keys, and whose zone's, the ingest enclave holds. */
  public ByteString newTenant(ByteString zoneId) {
    WrappedKey zone = wrapped.get(zoneId);
    WrappedKey tenant = Calls.CREATE_TENANT.invoke(keymgr, zone);
    release(
        ingest, ReleaseKeys.newBuilder().setSession(ingestSession).setZone(zone).setTenant(tenant));
    wrapped.put(tenant.getId(), tenant);
    return tenant.getId();
  }

  public WrappedKey wrappedKey(ByteString zoneOrTenantId) {
    return wrapped.get(zoneOrTenantId);
  }

  /** Possible only because the platform is simulated. */
  public ByteString rootKey() {
    return platform
        .sealingKey()
        .derive("root seal")
        .sealer()
        .open(Format.SEALED_ROOT, RootSecret.parser(), root.getBox())
        .getRootKey();
  }

  private long join(Enclave member, ByteString clusterId, ByteString credential) {
    StartSession start =
        StartSession.newBuilder().setClusterId(clusterId).setIngestCredential(credential).build();
    Frame reply =
        Calls.ACCEPT_SESSION.invoke(
            keymgr,
            Greeting.newBuilder().setFrame(Calls.START_SESSION.invoke(member, start)).build());
    Calls.ADMIT_SESSION.invoke(keymgr, Calls.CONFIRM_SESSION.invoke(member, reply));
    return reply.getSession();
  }

  private void release(Enclave member, ReleaseKeys.Builder keys) {
    Calls.ACCEPT_KEYS.invoke(member, Calls.RELEASE_KEYS.invoke(keymgr, keys.build()));
  }
}

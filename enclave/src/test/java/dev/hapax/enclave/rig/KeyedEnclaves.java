package dev.hapax.enclave.rig;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.Platform;
import dev.hapax.attestation.SimulatedPlatform;
import dev.hapax.attestation.session.ClusterCharter;
import dev.hapax.attestation.session.OwnerKeys;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.EnclaveImage;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.calls.CreateRoot;
import dev.hapax.protocol.calls.CreateZone;
import dev.hapax.protocol.calls.CreatedRoot;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.calls.Greeting;
import dev.hapax.protocol.calls.ReleaseKeys;
import dev.hapax.protocol.calls.Rewrap;
import dev.hapax.protocol.calls.StartSession;
import dev.hapax.protocol.keys.ClientEncryptionSettings;
import dev.hapax.protocol.keys.Privacy;
import dev.hapax.protocol.keys.Role;
import dev.hapax.protocol.keys.RootSecret;
import dev.hapax.protocol.keys.Storage;
import dev.hapax.protocol.keys.WrappedKey;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** An ingest and a dedup enclave, keyed by a keymgr enclave. All key set-up for tests is here. */
public final class KeyedEnclaves {
  public static final ByteString CREDENTIAL = ByteString.copyFromUtf8("ingest credential");

  public final Platform platform;
  public final OwnerKeys owners;
  public final CreatedRoot created;
  public final ClusterCharter charter;
  private final Tap tap;
  private final Enclave keymgr;
  private final Enclave ingest;
  private final Enclave dedup;
  private final Map<ByteString, WrappedKey> wrapped = new HashMap<>();
  private long ingestSession;
  private long dedupSession;

  public KeyedEnclaves() {
    this(Tap.NONE);
  }

  public KeyedEnclaves(Tap tap) {
    this(tap, newBuild(), OwnerKeys.generate(2, 3), Optional.empty());
  }

  private KeyedEnclaves(
      Tap tap, Platform platform, OwnerKeys owners, Optional<CreatedRoot> stored) {
    this.tap = tap;
    this.platform = platform;
    this.owners = owners;
    keymgr = start(Role.KEYMGR, platform);
    ingest = start(Role.INGEST, platform);
    dedup = start(Role.DEDUP, platform);
    created = stored.orElseGet(() -> createRoot(keymgr, owners));
    charter =
        ClusterCharter.parse(Calls.LOAD_ROOT.invoke(keymgr, created.getSealed()).getCharter());
    joinBoth();
  }

  /** Another measurement on another machine. */
  public static Platform newBuild() {
    return new SimulatedPlatform(Bytes.random(32), Key.random());
  }

  public static CreatedRoot createRoot(Enclave keymgr, OwnerKeys owners) {
    return Calls.CREATE_ROOT.invoke(
        keymgr,
        CreateRoot.newBuilder()
            .setIngestCredentialHash(Bytes.sha256(CREDENTIAL))
            .setOwners(owners.publicPart())
            .build());
  }

  /** Fresh enclaves, given everything that these ones' hosts have stored. */
  public KeyedEnclaves twin(Tap twinTap) {
    var twin = new KeyedEnclaves(twinTap, platform, owners, Optional.of(created));
    twin.wrapped.putAll(wrapped);
    wrapped.values().forEach(twin::load);
    return twin;
  }

  /** Another cluster, which runs the same build on the same machine. */
  public KeyedEnclaves neighbour() {
    return new KeyedEnclaves(tap, platform, OwnerKeys.generate(2, 3), Optional.empty());
  }

  public Enclave start(Role role, Platform on) {
    Enclave enclave = EnclaveImage.start(role, on);
    return request -> tap.pass(role, enclave, request);
  }

  public Enclave keymgr() {
    return keymgr;
  }

  public Enclave ingest() {
    return ingest;
  }

  public Enclave dedup() {
    return dedup;
  }

  /** Returns the id of a zone whose keys the dedup enclave holds. */
  public ByteString newZone(Privacy privacy) {
    return newZone(privacy, ByteString.EMPTY);
  }

  /** With a signer, the zone is private. */
  public ByteString newZone(Privacy privacy, ByteString signer) {
    return load(
        Calls.CREATE_ZONE.invoke(
            keymgr,
            CreateZone.newBuilder()
                .setName("zone")
                .setPrivacy(privacy)
                .setMemberSigner(signer)
                .build()));
  }

  public ByteString newZone(Storage storage) {
    CreateZone.Builder zone = CreateZone.newBuilder().setName("zone").setPrivacy(Samples.exact());
    return load(Calls.CREATE_ZONE.invoke(keymgr, zone.setStorage(storage).build()));
  }

  public ByteString newZone(Privacy privacy, ClientEncryptionSettings.Builder source) {
    return load(
        Calls.CREATE_ZONE.invoke(
            keymgr,
            CreateZone.newBuilder().setName("zone").setPrivacy(privacy).setSource(source).build()));
  }

  /** Returns the id of a tenant whose keys, and whose zone's, the ingest enclave holds. */
  public ByteString newTenant(ByteString zoneId) {
    return load(Calls.CREATE_TENANT.invoke(keymgr, wrapped.get(zoneId)));
  }

  /** Changes a zone's or tenant's keys, and gives the enclaves the result. */
  public void rewrap(ByteString id, Rewrap.Builder change) {
    load(Calls.REWRAP.invoke(keymgr, change.setKey(wrapped.get(id)).build()).getKey());
    wrapped.values().stream()
        .filter(key -> key.getZoneId().equals(id))
        .toList()
        .forEach(this::load);
  }

  public void releaseCheckpointKeys() {
    release(ingest, ReleaseKeys.newBuilder().setSession(ingestSession));
  }

  public WrappedKey wrappedKey(ByteString zoneOrTenantId) {
    return wrapped.get(zoneOrTenantId);
  }

  /** Possible only because the platform is simulated. */
  public ByteString rootKey() {
    return platform
        .sealingKey()
        .derive("root seal")
        .aead()
        .decrypt(Format.SEALED_ROOT, RootSecret.parser(), created.getSealed().getBox())
        .getRootKeys(0);
  }

  /** Gives ingest and dedup new sessions with keymgr. */
  public void joinBoth() {
    ingestSession = join(ingest, joining().setIngestCredential(CREDENTIAL));
    dedupSession = join(dedup, joining());
  }

  public StartSession.Builder joining() {
    return StartSession.newBuilder().setClusterId(charter.id());
  }

  /** Returns the session in which keymgr has admitted the member. */
  public long join(Enclave member, StartSession.Builder start) {
    Frame greeting = Calls.START_SESSION.invoke(member, start.build());
    Frame reply =
        Calls.ACCEPT_SESSION.invoke(keymgr, Greeting.newBuilder().setFrame(greeting).build());
    Calls.ADMIT_SESSION.invoke(keymgr, Calls.CONFIRM_SESSION.invoke(member, reply));
    return reply.getSession();
  }

  public void release(Enclave member, ReleaseKeys.Builder keys) {
    Calls.ACCEPT_KEYS.invoke(member, Calls.RELEASE_KEYS.invoke(keymgr, keys.build()));
  }

  private ByteString load(WrappedKey key) {
    wrapped.put(key.getId(), key);
    if (key.getZoneId().isEmpty()) {
      release(dedup, ReleaseKeys.newBuilder().setSession(dedupSession).setZone(key));
    } else {
      release(
          ingest,
          ReleaseKeys.newBuilder()
              .setSession(ingestSession)
              .setZone(wrapped.get(key.getZoneId()))
              .setTenant(key));
    }
    return key.getId();
  }
}

package dev.hapax.enclave.hostile;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import com.google.protobuf.MessageLite;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.rig.ClaimingClient;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.KeyClient;
import dev.hapax.enclave.rig.KeyedEnclaves;
import dev.hapax.enclave.rig.KeymgrCaller;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.MemoryShard;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.enclave.rig.SealedClient;
import dev.hapax.enclave.rig.VolumeClient;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Call;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.PrivacySettings;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.calls.DeriveCredential;
import dev.hapax.protocol.calls.Handle;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.chunkkeys.Entry;
import dev.hapax.protocol.chunkkeys.KeyGroup;
import dev.hapax.protocol.chunkkeys.KeyQuery;
import dev.hapax.protocol.chunkkeys.Roster;
import dev.hapax.protocol.encrypted.Claim;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.ClientEncryptionSettings;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.keys.Proof;
import dev.hapax.protocol.keys.Recovery;
import dev.hapax.protocol.keys.Role;
import dev.hapax.protocol.keys.RootSecret;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.sealed.ClientMessage;
import dev.hapax.protocol.volume.VolumeEdit;
import dev.hapax.protocol.volume.VolumeQuery;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Every call gives a result or a clean refusal. {@code -Dhapax.fuzz.rounds=N} runs longer. */
class CallFuzzTest {
  private static final int ROUNDS = Integer.getInteger("hapax.fuzz.rounds", 2);
  private static final int MUTANTS = 40;
  private static final ByteString CLIENT_KEY = Samples.randomBytes(1, Key.BYTES);
  private static final ByteString DATA = Samples.randomBytes(2, 280_000);

  private final Set<String> faults = new TreeSet<>();
  private final List<Call<?, ?>> seen = new ArrayList<>();
  private Mutator mutator = new Mutator(0);
  private Optional<Call<?, ?>> target = Optional.empty();
  private int skipped;
  private int accepted;

  @Test
  void randomRequestsInEveryRole() {
    var host = new MemoryHost(1, 0);
    KeyedEnclaves cluster = host.enclaves;
    for (Enclave enclave :
        List.of(
            cluster.keymgr(),
            cluster.ingest(),
            cluster.dedup(),
            cluster.start(Role.PROVER, cluster.platform))) {
      for (Call<?, ?> call : EveryCall.all()) {
        Message grown = (Message) Format.ENCLAVE_CALL.parse(ByteString.EMPTY, call.argument());
        for (int i = 0; i < ROUNDS * 10; i++) {
          grown = mutator.mutate(grown);
          send(enclave, call, grown.toByteString());
          send(enclave, call, mutator.noise());
          check(
              call.name(),
              () ->
                  Format.ENCLAVE_RESULT.decodeReply(
                      enclave.call(mutator.noise().toByteArray()), None.parser()));
        }
      }
    }
    assertThat(faults).isEmpty();
    keys(host);
    transfers(host);
  }

  /** Mutants go in just before a real request, while the state that it needs is there. */
  @Test
  void mutantsOfLiveRequests() {
    for (int round = 0; round < ROUNDS; round++) {
      mutator = new Mutator(round);
      var host = new MemoryHost(new KeyedEnclaves(this::interfere), 1, 0);
      Set<Call<?, ?>> covered = new HashSet<>();
      for (Consumer<MemoryHost> script :
          List.<Consumer<MemoryHost>>of(
              CallFuzzTest::keys,
              CallFuzzTest::transfers,
              CallFuzzTest::versions,
              CallFuzzTest::claims,
              CallFuzzTest::volumes,
              UpkeepScript::run)) {
        seen.clear();
        script.accept(host);
        List<Call<?, ?>> made = List.copyOf(seen);
        for (Call<?, ?> call : made.stream().distinct().toList()) {
          // This call has two uses, in different scripts.
          if (covered.add(call) || call.equals(Calls.PREPARE_WINDOW)) {
            target = Optional.of(call);
            skipped = mutator.below(Collections.frequency(made, call));
            check("after " + call.name(), () -> script.accept(host));
            assertThat(target).as("not reached").isEmpty();
            host.enclaves.joinBoth();
          }
        }
        script.accept(host);
      }
      assertThat(covered).as("the scripts must make every call").containsAll(EveryCall.all());
    }
    assertThat(faults).isEmpty();
    assertThat(accepted).as("mutants that got past every check").isGreaterThan(100);
  }

  /** A host can open sessions of its own, so what is inside a frame is its to choose too. */
  @Test
  void mutantsInsideFrames() {
    var host = new MemoryHost(1, 0);
    KeyedEnclaves cluster = host.enclaves;
    ObjectName name = host.newSealedName(cluster.newZone(Samples.exact()));
    for (int i = 0; i < ROUNDS * MUTANTS; i++) {
      KeymgrCaller caller = KeymgrCaller.greet(cluster.keymgr());
      check(
          "proof",
          () ->
              caller.show(
                  (Proof) mutator.mutate(caller.proofAs(Role.INGEST, cluster.platform).build())));

      RootSecret root = PlantedRoot.rootLike(cluster.charter.fields());
      RootSecret changed = (RootSecret) mutator.mutate(root);
      check(
          "root",
          () ->
              PlantedRoot.of(changed.getCharter(), changed)
                  .submitTo(cluster.start(Role.KEYMGR, cluster.platform)));

      var message =
          (ClientMessage) mutator.mutate(mutator.mutate(ClientMessage.getDefaultInstance()));
      try (var client = new SealedClient(host, name.getTenantId())) {
        check(
            "client message",
            () -> {
              if (message.hasHello()) {
                Calls.ADMIT_CLIENT.invoke(cluster.ingest(), client.frame(message.toBuilder()));
                return;
              }
              client.hello(CLIENT_KEY, ByteString.EMPTY);
              ObjectName named =
                  name.toBuilder()
                      .setBucket(message.getPut().getBucket())
                      .setKey(message.getPut().getKey())
                      .build();
              try (HostUpload upload =
                  message.hasBlock()
                      ? client.begin(name)
                      : host.begin(named, client.frame(message.toBuilder()))) {
                upload.feedLast(client.frame(message.toBuilder()).getBytes());
              }
            });
      }
    }
    assertThat(faults).isEmpty();
    transfers(host);
  }

  @Test
  void mutantsOfClaimsAndKeyQueries() {
    var host = new MemoryHost(1, 0);
    ByteString zone =
        host.enclaves.newZone(
            PrivacySettings.tuned(1.5, 100),
            ClientEncryptionSettings.newBuilder().setCrossTenantClaims(true));
    ObjectName name = new ClaimingClient(host, zone).name;
    KeyClient keys = KeyClient.in(host.enclaves, zone);
    Roster roster =
        Roster.newBuilder().setQuorum(1).addMembers(keys.welcome.getMemberKey()).build();
    List<ByteString> chunks = ClaimingClient.chunks(1).subList(0, 2);
    for (int i = 0; i < ROUNDS * MUTANTS; i++) {
      try (var client = new ClaimingClient(host, name)) {
        var claim = (Claim) mutator.mutate(ClaimingClient.claimOf(chunks).build());
        check("claim", () -> client.get(client.put(claim.toBuilder(), chunks)));
      }
      var query = (KeyQuery) mutator.mutate(KeyClient.queryFor(i, 1).addThetas(i).build());
      check("query", () -> keys.ask(query.toBuilder()));
      var group = (KeyGroup) mutator.mutate(KeyGroup.newBuilder().setRoster(roster).build());
      check(
          "entry",
          () ->
              keys.enter(
                  Entry.newBuilder()
                      .setDealFor(group.getRoster())
                      .setGroup(Bytes.wrap(Format.KEY_GROUP.encode(group)))));
    }
    assertThat(faults).isEmpty();
  }

  @Test
  void mutantsOfHints() {
    var host = new MemoryHost(1, 0);
    ObjectName name = host.newSealedName(host.enclaves.newZone(Samples.exact()));
    ClientMessage.Hint whole =
        ClientMessage.Hint.newBuilder().setLength(DATA.size()).setParentLength(DATA.size()).build();
    try (SealedClient client = SealedClient.admitted(host, name, CLIENT_KEY)) {
      List<NamedRecipe> parents = List.of(MemoryHost.named(name, client.put(name, DATA)));
      for (int i = 0; i < ROUNDS * MUTANTS; i++) {
        ByteString edited = Samples.edited(DATA, i, 5);
        List<ClientMessage.Hint> hints =
            List.of(
                (ClientMessage.Hint) mutator.mutate(whole),
                (ClientMessage.Hint) mutator.mutate(mutator.mutate(whole)));
        assertThat(client.get(name, client.put(name, edited, parents, hints))).isEqualTo(edited);
      }
    }
  }

  @Test
  void mutantsOfVolumeRequests() {
    var host = new MemoryHost(1, 0);
    ObjectName tenant = host.newName(host.enclaves.newZone(Samples.exact()));
    ByteString block = DATA.substring(0, VolumeLimits.BLOCK_BYTES);
    NamedRecipe volume = new VolumeClient(host, tenant, CLIENT_KEY).create("v", 1 << 30);
    for (int i = 0; i < ROUNDS * MUTANTS; i++) {
      try (var client = new VolumeClient(host, tenant, CLIENT_KEY)) {
        var edit =
            (VolumeEdit)
                mutator.mutate(
                    VolumeClient.after(volume)
                        .addRuns(VolumeClient.data(70, 1))
                        .addRuns(VolumeClient.zeros(80, 1000))
                        .build());
        var query =
            (VolumeQuery)
                mutator.mutate(
                    VolumeQuery.newBuilder()
                        .setName("v")
                        .setMap(i % 2 == 0)
                        .addRuns(VolumeClient.data(60, 20))
                        .build());
        check(
            "volume",
            () ->
                client.query(
                    client.edit("v", Optional.of(volume), edit.toBuilder(), block),
                    query.toBuilder()));
      }
    }
    assertThat(faults).isEmpty();
  }

  private static void versions(MemoryHost old) {
    var host = new MemoryHost(old.enclaves, 1, 0);
    ObjectName name = host.newName(host.enclaves.newZone(Samples.exact()));
    ByteString edited = Samples.edited(DATA, 3, 2);
    assertThat(host.get(name, host.beginOver(name, host.put(name, DATA)).send(edited)))
        .isEqualTo(edited);
    host.shards.forEach(MemoryShard::close);
  }

  private static void volumes(MemoryHost old) {
    var host = new MemoryHost(old.enclaves, 1, 0);
    ByteString block = DATA.substring(0, VolumeLimits.BLOCK_BYTES);
    try (var client =
        new VolumeClient(host, host.newName(host.enclaves.newZone(Samples.exact())), CLIENT_KEY)) {
      assertThat(
              client.read(
                  client.write(client.create("v", 1 << 30), block, VolumeClient.data(7, 1)),
                  VolumeClient.data(7, 1)))
          .isEqualTo(block);
    }
    host.shards.forEach(MemoryShard::close);
  }

  private static void claims(MemoryHost old) {
    var host = new MemoryHost(old.enclaves, 1, 0);
    ByteString zone =
        host.enclaves.newZone(
            Samples.exact(), ClientEncryptionSettings.newBuilder().setCrossTenantClaims(true));
    KeyClient keys = KeyClient.in(host.enclaves, zone);
    keys.ask(KeyClient.queryFor(1, 3));
    keys.prepareMasks();
    List<ByteString> chunks = ClaimingClient.chunks(1).subList(0, 2);
    try (var client = new ClaimingClient(host, zone)) {
      assertThat(client.get(client.put(client.provenClaimOf(chunks), chunks))).isEqualTo(chunks);
    }
    host.shards.forEach(MemoryShard::close);
  }

  private static void keys(MemoryHost host) {
    KeyedEnclaves cluster = host.enclaves;
    cluster.joinBoth();
    Calls.DESCRIBE.invoke(cluster.keymgr(), None.getDefaultInstance());
    Enclave fresh = cluster.start(Role.KEYMGR, cluster.platform);
    Calls.LOAD_ROOT.invoke(fresh, KeyedEnclaves.createRoot(fresh, cluster.owners).getSealed());
    ByteString tenant =
        cluster.newTenant(
            cluster.newZone(Samples.epochs(10, 10), cluster.owners.owner().getPublicKey()));
    Calls.DERIVE_CREDENTIAL.invoke(
        cluster.ingest(), DeriveCredential.newBuilder().setTenantId(tenant).build());
    Enclave locked = cluster.start(Role.KEYMGR, cluster.platform);
    Recovery recovery = KeyedEnclaves.createRoot(locked, cluster.owners).getRecovery();
    for (int number = 1; number <= 2; number++) {
      assertThat(
              KeymgrCaller.greet(locked)
                  .submit(recovery, KeymgrCaller.openShare(recovery, cluster.owners, number)))
          .isLessThan(2);
    }
  }

  private static void transfers(MemoryHost old) {
    var host = new MemoryHost(old.enclaves, 2, 16);
    ByteString zone = host.enclaves.newZone(Samples.epochs(1000, 60));
    ObjectName name = host.newName(zone);
    assertThat(host.get(name, host.put(name, DATA))).isEqualTo(DATA);
    ObjectName sealed = name.toBuilder().setMode(Mode.SEALED).build();
    try (SealedClient client = SealedClient.admitted(host, sealed, CLIENT_KEY)) {
      assertThat(client.get(sealed, client.put(sealed, DATA))).isEqualTo(DATA);
    }
    host.shards.getFirst().rotate(zone);
    host.shards.forEach(MemoryShard::close);
  }

  private byte[] interfere(Role role, Enclave enclave, byte[] request) {
    Call<?, ?> call = EveryCall.of(request);
    seen.add(call);
    if (!target.equals(Optional.of(call)) || skipped-- > 0) {
      return enclave.call(request);
    }
    target = Optional.empty();
    Message valid = EveryCall.argumentOf(request);
    for (int i = 0; i < MUTANTS; i++) {
      send(
          enclave,
          call,
          switch (mutator.below(4)) {
            case 0 -> mutator.mutate(valid.toByteString());
            case 1 -> mutator.mutate(mutator.mutate(valid)).toByteString();
            default -> mutator.mutate(valid).toByteString();
          });
    }
    // The mutants may rightly have changed what the script would get.
    throw Refusal.unavailable("the " + role + " enclave has had its mutants");
  }

  private void send(Enclave enclave, Call<?, ?> call, ByteString argument) {
    byte[] request =
        Bytes.wrap(Format.ENCLAVE_CALL.encode(None.getDefaultInstance(), (byte) call.number()))
            .concat(argument)
            .toByteArray();
    check(
        call.name(),
        () -> {
          MessageLite result =
              Format.ENCLAVE_RESULT.decodeReply(enclave.call(request), call.result());
          accepted++;
          if (result instanceof Handle shard) {
            Calls.CLOSE.invoke(enclave, shard);
          }
        });
  }

  private void check(String what, Runnable action) {
    try {
      action.run();
    } catch (Refusal refusal) {
      if (refusal.reason() == Reason.INTERNAL) {
        faults.add(what + ": " + refusal.getMessage());
      }
    }
  }
}

package dev.hapax.enclave.hostile;

import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.session.Memberships;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Signatures;
import dev.hapax.enclave.rig.HostRead;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.enclave.rig.SealedClient;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.calls.Plan;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.KeyPair;
import dev.hapax.protocol.keys.MemberProof;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.sealed.ClientMessage;
import dev.hapax.protocol.shard.Answer;
import dev.hapax.protocol.shard.Receipt;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A host tries to read a sealed object, or to have it stored where it could. */
class SealedBucketTest {
  private static final ByteString CLIENT_KEY = Samples.randomBytes(1, Key.BYTES);
  private static final ByteString HOST_KEY = Samples.randomBytes(2, Key.BYTES);
  private static final ByteString DATA = Samples.randomBytes(3, 300_000);

  private final MemoryHost host = new MemoryHost(1, 0);
  private final ByteString zone = host.enclaves.newZone(Samples.exact());
  private final ObjectName name = host.newSealedName(zone);
  private final ObjectName asGateway = name.toBuilder().setMode(Mode.GATEWAY).build();
  private final Recipe recipe = client(CLIENT_KEY).put(name, DATA);

  @Test
  void onlyItsClientKeyOpensAnObject() {
    assertRefused(Reason.FORBIDDEN, () -> host.get(name, recipe));
    assertRefused(Reason.DAMAGED, () -> host.get(asGateway, recipe));
    assertRefused(Reason.DAMAGED, () -> client(HOST_KEY).get(name, recipe));
    assertRefused(
        Reason.INVALID, () -> new SealedClient(host, name.getTenantId()).get(name, recipe));
    assertThat(client(CLIENT_KEY).get(name, recipe)).isEqualTo(DATA);
  }

  @Test
  void aHelloMustNameAModeThatSessionsServe() {
    for (Mode mode : List.of(Mode.MODE_UNSPECIFIED, Mode.GATEWAY)) {
      var client = new SealedClient(host, name.getTenantId());
      assertRefused(Reason.INVALID, () -> client.hello(CLIENT_KEY, ByteString.EMPTY, mode));
    }
  }

  /** Otherwise all such clients of a tenant would be one sender, and skip each other's chunks. */
  @Test
  void aHelloWithoutASenderSecretIsRefused() {
    var client = new SealedClient(host, name.getTenantId());
    var hello = ClientMessage.Hello.newBuilder().setClientKey(CLIENT_KEY).setMode(Mode.SEALED);
    assertRefused(
        Reason.INVALID,
        () ->
            Calls.ADMIT_CLIENT.invoke(
                host.enclaves.ingest(), client.frame(ClientMessage.newBuilder().setHello(hello))));
  }

  @Test
  void theHostsOwnHeaderDoesNotOpenTheClientsPages() {
    ByteString own = Samples.randomBytes(4, DATA.size());
    Recipe gateway = host.put(asGateway, own);
    Recipe sealed = client(HOST_KEY).put(name, own);
    assertRefused(
        Reason.DAMAGED,
        () -> host.get(asGateway, gateway.toBuilder().setRoot(recipe.getRoot()).build()));
    assertRefused(
        Reason.DAMAGED,
        () -> client(HOST_KEY).get(name, sealed.toBuilder().setRoot(recipe.getRoot()).build()));
    assertThat(host.get(asGateway, gateway)).isEqualTo(own);
    assertThat(client(HOST_KEY).get(name, sealed)).isEqualTo(own);
  }

  @Test
  void aClientTakesNoRecipeButItsOwnForThatName() {
    ObjectName other = name.toBuilder().setKey("other").build();
    Recipe ofOther = client(CLIENT_KEY).put(other, DATA);
    for (Recipe forged :
        List.of(
            host.put(asGateway, DATA),
            client(HOST_KEY).put(name, DATA),
            ofOther,
            recipe.toBuilder().setSize(1).build(),
            recipe.toBuilder().setRoot(ofOther.getRoot()).build())) {
      assertRefused(Reason.DAMAGED, () -> client(CLIENT_KEY).get(name, forged));
    }
    assertRefused(
        Reason.FORBIDDEN, () -> host.open(other, ofOther, client(CLIENT_KEY).getFrame(name)));
    assertThat(client(CLIENT_KEY).get(other, ofOther)).isEqualTo(DATA);
  }

  @Test
  void anUploadIsStoredUnderTheClientsNameOrNotAtAll() {
    for (ObjectName wrong :
        List.of(
            asGateway,
            name.toBuilder().setKey("other").build(),
            name.toBuilder().setBucket("other").build(),
            host.newSealedName(zone))) {
      assertRefused(
          Reason.FORBIDDEN,
          () ->
              host.begin(wrong, client(CLIENT_KEY).putFrame(name, Metadata.getDefaultInstance())));
    }
    assertRefused(Reason.FORBIDDEN, () -> host.begin(name));
    assertThat(client(CLIENT_KEY).put(name, DATA).getSize()).isEqualTo(DATA.size());
  }

  @Test
  void aBoxOfDataOpensOnlyAtItsPositionInItsRead() {
    SealedClient client = client(CLIENT_KEY);
    HostRead read = host.open(name, recipe, client.getFrame(name, 10, 10));
    Aead aead = Key.of(client.receive(read.reply()).getReadKey()).aead();
    Aead next =
        Key.of(client.receive(host.open(name, recipe, client.getFrame(name)).reply()).getReadKey())
            .aead();
    Plan.Step step = read.plan(10, 10);
    ByteString box = read.assemble(step, read.bodies(step));
    assertRefused(Reason.DAMAGED, () -> aead.decrypt(Format.SEALED_DATA, box, Bytes.of(0)));
    assertRefused(Reason.DAMAGED, () -> next.decrypt(Format.SEALED_DATA, box, Bytes.of(10)));
    assertThat(aead.decrypt(Format.SEALED_DATA, box, Bytes.of(10)))
        .isEqualTo(DATA.substring(10, 20).toByteArray());
  }

  @Test
  void anotherTenantsAnswerAndReceiptsDoNotFitAnUpload() {
    ByteString data = Samples.randomBytes(5, 300_000);
    HostUpload theirs = host.begin(host.newName(zone));
    Window theirWindow = theirs.feedLast(data);
    Answer theirAnswer = theirs.offer(theirWindow.getParts(0));

    SealedClient client = client(CLIENT_KEY);
    HostUpload ours = client.begin(name);
    ours.feed(client.block(data.substring(0, Limits.SEALED_BLOCK_BYTES), false), false, false);
    Window window = ours.feedLast(client.block(data.substring(Limits.SEALED_BLOCK_BYTES), true));
    assertRefused(Reason.DAMAGED, () -> ours.pack(window, 0, theirAnswer));

    List<Receipt> receipts = ours.store(window);
    List<Receipt> theirReceipts = theirs.store(0, theirs.pack(theirWindow, 0, theirAnswer));
    List<Receipt> relabelled =
        receipts.stream()
            .map(it -> theirReceipts.getFirst().toBuilder().setSegmentId(it.getSegmentId()).build())
            .toList();
    assertRefused(Reason.INVALID, () -> ours.seal(window, theirReceipts));
    assertRefused(Reason.DAMAGED, () -> ours.seal(window, relabelled));
    ours.seal(window, receipts);
    assertThat(client(CLIENT_KEY).get(name, ours.finish())).isEqualTo(data);
  }

  @Test
  void aSessionSaysWhichTenantItServes() {
    ByteString other = host.newSealedName(zone).getTenantId();

    assertThat(client(CLIENT_KEY).proof.getTenantId()).isEqualTo(name.getTenantId());
    assertThat(new SealedClient(host, other).proof.getTenantId()).isEqualTo(other);
  }

  @Test
  void aMembersProofHoldsInOneSessionOnly() {
    KeyPair signer = Signatures.generate();
    KeyPair member = Signatures.generate();
    ByteString privateZone = host.enclaves.newZone(Samples.exact(), signer.getPublicKey());
    ByteString tenant = host.enclaves.newTenant(privateZone);
    ByteString membership =
        Memberships.sign(
            signer.getPrivateKey(), privateZone, Memberships.memberId(member.getPublicKey()));
    var first = new SealedClient(host, tenant);
    MemberProof proof = Memberships.prove(member, membership, first.channel.transcript());

    assertRefused(
        Reason.FORBIDDEN, () -> new SealedClient(host, tenant).hello(HOST_KEY, proof, Mode.SEALED));
    first.hello(CLIENT_KEY, proof, Mode.SEALED);
  }

  private SealedClient client(ByteString key) {
    return SealedClient.admitted(host, name, key);
  }
}

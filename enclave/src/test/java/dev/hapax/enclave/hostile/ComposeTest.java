package dev.hapax.enclave.hostile;

import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.rig.HostCompose;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.enclave.rig.SealedClient;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.PartLists;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.sealed.ClientMessage;
import java.io.ByteArrayOutputStream;
import org.junit.jupiter.api.Test;

/** A host that joins or copies other things than it was asked to. */
class ComposeTest {
  private static final ByteString KEY = Samples.randomBytes(1, Key.BYTES);
  private static final ByteString ONE = Samples.randomBytes(2, 9000);
  private static final ByteString TWO = Samples.randomBytes(3, 100);

  private final MemoryHost host = new MemoryHost(1, 0);
  private final ByteString zone = host.enclaves.newZone(Samples.exact());
  private final ObjectName name = host.newSealedName(zone);
  private final ObjectName target = name.toBuilder().setKey("target").build();
  private final ByteString uploadId = Bytes.randomId();

  @Test
  void aSealedUploadJoinsExactlyThePartsThatItsClientNamed() {
    Recipe first = client().put(part(1), ONE);
    Recipe replaced = client().put(part(2), ONE);
    Recipe second = client().put(part(2), TWO);
    ClientMessage.Compose.Builder asked =
        ClientMessage.Compose.newBuilder()
            .setUploadId(uploadId)
            .setPartsDigest(
                PartLists.extend(
                    PartLists.extend(PartLists.empty(), 1, first.getVersion()),
                    2,
                    second.getVersion()));

    assertRefused(Reason.FORBIDDEN, () -> begin(asked).add(part(1), first).join());
    assertRefused(
        Reason.FORBIDDEN, () -> begin(asked).add(part(1), first).add(part(2), replaced).join());
    assertRefused(Reason.INVALID, () -> begin(asked).add(part(2), second).add(part(1), first));
    assertRefused(Reason.DAMAGED, () -> begin(asked).add(part(1), second));
    assertRefused(Reason.FORBIDDEN, () -> begin(asked).copy(name, client().put(name, ONE)));
    assertRefused(Reason.FORBIDDEN, () -> client().get(part(1), first));
    assertThat(client().get(target, begin(asked).add(part(1), first).add(part(2), second).join()))
        .isEqualTo(ONE.concat(TWO));
  }

  @Test
  void aSealedCopyTakesOnlyTheSourceThatItsClientNamed() {
    Recipe old = client().put(name, TWO);
    Recipe source = client().put(name, ONE);
    ObjectName other = name.toBuilder().setKey("other").build();
    ClientMessage.Compose.Builder asked =
        ClientMessage.Compose.newBuilder()
            .setSourceBucket(name.getBucket())
            .setSourceKey(name.getKey())
            .setSourceVersion(source.getVersion());

    assertRefused(Reason.FORBIDDEN, () -> begin(asked).copy(other, client().put(other, TWO)));
    assertRefused(Reason.FORBIDDEN, () -> begin(asked).copy(name, old));
    assertRefused(
        Reason.DAMAGED,
        () -> begin(asked).copy(name, source.toBuilder().setRoot(old.getRoot()).build()));
    assertRefused(
        Reason.FORBIDDEN, () -> begin(asked).add(part(1), client().put(part(1), TWO)).join());
    assertThat(client().get(target, begin(asked).copy(name, source))).isEqualTo(ONE);
  }

  @Test
  void noCopyLeadsOutOfASealedBucketOrIntoAnotherTenant() {
    ObjectName gateway = name.toBuilder().setMode(Mode.GATEWAY).build();
    Recipe sealed = client().put(name, ONE);
    assertRefused(Reason.DAMAGED, () -> new HostCompose(host, gateway).copy(name, sealed));
    assertRefused(Reason.FORBIDDEN, () -> new HostCompose(host, target));
    assertRefused(
        Reason.DAMAGED,
        () -> new HostCompose(host, host.newName(zone)).copy(gateway, host.put(gateway, ONE)));
  }

  @Test
  void anEarlierWriteCannotAnswerForALaterOne() {
    SealedClient client = client();
    HostUpload earlier = client.begin(name);
    earlier.feed(client.block(TWO, true), false, true);
    earlier.finish();
    client.begin(target);
    assertRefused(Reason.INVALID, earlier::finish);
  }

  @Test
  void tenThousandPartsReadBackInOrder() {
    ObjectName object = host.newName(zone);
    var compose = new HostCompose(host, object);
    var expected = new ByteArrayOutputStream();
    for (int number = 1; number <= Limits.MAX_PARTS; number++) {
      ByteString data = Samples.randomBytes(number, number % 3);
      ObjectName part = HostCompose.part(object, uploadId, number);
      compose.add(part, host.put(part, data));
      expected.writeBytes(data.toByteArray());
    }
    assertThat(host.get(object, compose.join()).toByteArray()).isEqualTo(expected.toByteArray());
  }

  private HostCompose begin(ClientMessage.Compose.Builder asked) {
    Frame frame =
        client()
            .frame(
                ClientMessage.newBuilder()
                    .setCompose(asked.setBucket(target.getBucket()).setKey(target.getKey())));
    return new HostCompose(host, BeginUpload.newBuilder().setName(target).setRequest(frame));
  }

  private ObjectName part(int number) {
    return HostCompose.part(name, uploadId, number);
  }

  private SealedClient client() {
    return SealedClient.admitted(host, name, KEY);
  }
}

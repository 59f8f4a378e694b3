package dev.hapax.enclave.hostile;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import dev.hapax.attestation.session.Sessions;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Handshake;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.rig.KeyedEnclaves;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.enclave.rig.SealedClient;
import dev.hapax.enclave.rig.Tap;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.calls.Greeting;
import dev.hapax.protocol.calls.RotateRoot;
import dev.hapax.protocol.recipe.ObjectName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A host gives fresh enclaves the same stored state and the same calls, to make a nonce repeat. */
class RollbackTest {
  private static final ByteString CLIENT_KEY = Samples.randomBytes(1, Key.BYTES);
  private static final ByteString DATA = Samples.randomBytes(2, 300_000);
  private static final int NONCE_AT = 4;
  private static final int NONCE_BYTES = 24;
  private static final List<Format> BOXES =
      List.of(
          Format.SEALED_ROOT,
          Format.ZONE_SECRET,
          Format.TENANT_SECRET,
          Format.SEGMENT,
          Format.MANIFEST,
          Format.PAGE,
          Format.REFERENCES,
          Format.HEADER,
          Format.OFFER,
          Format.ANSWER,
          Format.RECEIPT,
          Format.INDEX_VALUE,
          Format.EPOCH_SECRET,
          Format.SEALED_DATA);

  private final MemoryHost original = new MemoryHost(1, 0);
  private final ByteString zone = original.enclaves.newZone(Samples.epochs(1_000_000, 3600));
  private final ObjectName name = original.newSealedName(zone);

  @Test
  void noBoxOfAnyTwinSharesANonce() {
    SealedClient.admitted(original, name, CLIENT_KEY).put(name, Samples.randomBytes(3, 10_000));
    List<ByteString> boxes = new ArrayList<>();
    for (int copy = 0; copy < 3; copy++) {
      // A set, since an epoch that has not changed comes back as it went in.
      Set<ByteString> made = new HashSet<>();
      var twin = new MemoryHost(original.enclaves.twin(collectingInto(made)), 1, 0);
      twin.shards.getFirst().epochs.putAll(original.shards.getFirst().epochs);
      SealedClient client = SealedClient.admitted(twin, name, CLIENT_KEY);
      assertThat(client.get(name, client.put(name, DATA))).isEqualTo(DATA);
      twin.shards.getFirst().rotate(zone);
      twin.enclaves.newTenant(twin.enclaves.newZone(Samples.exact()));
      Calls.ROTATE_ROOT.invoke(twin.enclaves.keymgr(), RotateRoot.getDefaultInstance());
      assertThat(BOXES).allMatch(format -> made.stream().anyMatch(format::isKindOf));
      boxes.addAll(made);
    }
    assertThat(boxes.stream().map(box -> box.substring(NONCE_AT, NONCE_AT + NONCE_BYTES)))
        .doesNotHaveDuplicates();
  }

  @Test
  void aReplayedGreetingNeverGetsTheSameKeyStream() {
    Greeting greeting =
        Greeting.newBuilder()
            .setTenantId(name.getTenantId())
            .setFrame(
                Frame.newBuilder().setBytes(Sessions.greeting(Sessions.Kind.CLIENT.handshake())))
            .build();
    List<ByteString> ephemeralKeys = new ArrayList<>();
    List<ByteString> firstCiphertexts = new ArrayList<>();
    KeyedEnclaves twin = original.enclaves.twin(Tap.NONE);
    for (KeyedEnclaves copy : List.of(original.enclaves, twin, twin, twin.twin(Tap.NONE))) {
      for (Frame reply :
          List.of(
              Calls.ACCEPT_CLIENT.invoke(copy.ingest(), greeting),
              Calls.ACCEPT_SESSION.invoke(copy.keymgr(), greeting))) {
        ByteString body = Format.HANDSHAKE.body(reply.getBytes());
        ephemeralKeys.add(body.substring(0, 32));
        // Every proof of a role starts alike, so the same key and nonce would show here.
        firstCiphertexts.add(body.substring(Handshake.REPLY_BYTES, Handshake.REPLY_BYTES + 8));
      }
      ephemeralKeys.add(
          Format.HANDSHAKE.body(
              Calls.START_SESSION.invoke(copy.dedup(), copy.joining().build()).getBytes()));
    }
    assertThat(ephemeralKeys).hasSize(12).doesNotHaveDuplicates();
    assertThat(firstCiphertexts).hasSize(8).doesNotHaveDuplicates();
  }

  private static Tap collectingInto(Set<ByteString> boxes) {
    return (_, enclave, request) -> {
      byte[] reply = enclave.call(request);
      collect(Format.ENCLAVE_RESULT.decodeReply(reply, EveryCall.of(request).result()), boxes);
      return reply;
    };
  }

  private static void collect(Object value, Set<ByteString> boxes) {
    switch (value) {
      case Message message -> message.getAllFields().values().forEach(it -> collect(it, boxes));
      case List<?> list -> list.forEach(it -> collect(it, boxes));
      case ByteString bytes when isBox(bytes) -> boxes.add(bytes);
      default -> {}
    }
  }

  private static boolean isBox(ByteString bytes) {
    return bytes.size() >= Aead.OVERHEAD
        && BOXES.stream().anyMatch(format -> bytes.startsWith(Bytes.wrap(format.header())));
  }
}

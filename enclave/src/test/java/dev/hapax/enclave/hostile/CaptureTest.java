package dev.hapax.enclave.hostile;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.KeyedEnclaves;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.enclave.rig.SealedClient;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.keys.Role;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Searches every byte that crosses the boundary of any of the three enclaves. */
class CaptureTest {
  private static final ByteString CLIENT_KEY = Samples.randomBytes(1, Key.BYTES);
  private static final Metadata METADATA =
      Metadata.newBuilder()
          .setContentType("text/planted-type")
          .putUser("planted-user-name", "planted-user-value")
          .build();

  private final StringBuilder captured = new StringBuilder();
  private final Set<Role> roles = new HashSet<>();
  private final MemoryHost host = new MemoryHost(new KeyedEnclaves(this::capture), 2, 64);
  private final ByteString zone = host.enclaves.newZone(Samples.exact());

  @ParameterizedTest
  @ValueSource(ints = {100, 50_000, 700_000})
  void aSealedUploadAndReadShowNothing(int size) throws NoSuchAlgorithmException {
    // Random, so that compression alone would not hide it.
    ByteString data = Samples.randomBytes(size, size);
    ObjectName name = host.newSealedName(zone);
    SealedClient client = SealedClient.admitted(host, name, CLIENT_KEY);
    Recipe recipe = client.put(name, data, METADATA);
    assertThat(client.get(name, recipe)).isEqualTo(data);
    assertThat(client.receive(host.open(name, recipe, client.getFrame(name)).reply()).getMetadata())
        .isEqualTo(METADATA);

    List<ByteString> secrets = new ArrayList<>(plaintextOf(data));
    ByteString md5 = Bytes.wrap(MessageDigest.getInstance("MD5").digest(data.toByteArray()));
    for (ByteString secret :
        List.of(md5, Bytes.sha256(data), CLIENT_KEY, host.enclaves.rootKey())) {
      secrets.add(secret);
      secrets.add(ByteString.copyFromUtf8(Bytes.hex(secret)));
    }
    assertThat(roles).containsExactlyInAnyOrder(Role.INGEST, Role.DEDUP, Role.KEYMGR);
    assertThat(secrets).noneMatch(this::wasSeen);
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 50_000, 700_000})
  void theSameSearchFindsAGatewayUpload(int size) {
    ByteString data = Samples.randomBytes(size, size);
    new HostUpload(host, host.newName(zone), METADATA).send(data);
    assertThat(plaintextOf(data)).allMatch(this::wasSeen);
  }

  /** The metadata, and a piece of every chunk. */
  private static List<ByteString> plaintextOf(ByteString data) {
    return Stream.concat(
            Stream.of("planted-type", "planted-user-name", "planted-user-value")
                .map(ByteString::copyFromUtf8),
            IntStream.iterate(0, at -> at + 16 <= data.size(), at -> at + 4000)
                .mapToObj(at -> data.substring(at, at + 16)))
        .toList();
  }

  private boolean wasSeen(ByteString secret) {
    return captured.indexOf(secret.toString(StandardCharsets.ISO_8859_1)) >= 0;
  }

  private byte[] capture(Role role, Enclave enclave, byte[] request) {
    roles.add(role);
    captured.append(new String(request, StandardCharsets.ISO_8859_1));
    byte[] reply = enclave.call(request);
    captured.append(new String(reply, StandardCharsets.ISO_8859_1));
    return reply;
  }
}

package dev.hapax.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keymgr.KeymgrReply;
import dev.hapax.protocol.keymgr.KeymgrRequest;
import dev.hapax.protocol.keys.AttestationDocuments;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.Test;

/** The enclave and keymgr here give empty answers, except for the refusals that a test queues. */
class KeyFetcherTest {
  private final Queue<Reason> enclaveRefusals = new ArrayDeque<>();
  private final Queue<Reason> keymgrRefusals = new ArrayDeque<>();
  private final List<String> asked = new ArrayList<>();
  private final KeyFetcher keys =
      new KeyFetcher(
          new EnclaveClient(this::enclave, new SimpleMeterRegistry()),
          new KeymgrClient(this::keymgr),
          Bytes::randomId,
          ByteString.EMPTY,
          AttestationDocuments::getDefaultInstance);

  @Test
  void keysAreFetchedOnlyWhenNeededAndOverOneSession() {
    call();
    assertThat(asked).isEmpty();

    call(Reason.KEYS_NEEDED);
    call(Reason.NEWER_KEY);

    assertThat(asked).containsExactly("accept", "admit", "release", "release");
  }

  @Test
  void aSessionThatKeymgrHasForgottenIsReplaced() {
    call(Reason.KEYS_NEEDED);
    asked.clear();
    keymgrRefusals.add(Reason.INVALID);

    call(Reason.KEYS_NEEDED);

    assertThat(asked).containsExactly("release", "accept", "admit", "release");
  }

  @Test
  void aKeyThatIsStillTooNewAfterAFetchMeansDamage() {
    assertRefused(Reason.DAMAGED, Reason.NEWER_KEY, Reason.NEWER_KEY);
  }

  @Test
  void keymgrsDistrustOfTheHostReachesTheClientAsUnavailable() {
    keymgrRefusals.add(Reason.UNTRUSTED);

    assertRefused(Reason.UNAVAILABLE, Reason.KEYS_NEEDED);
  }

  private void assertRefused(Reason expected, Reason... refusals) {
    assertThatThrownBy(() -> call(refusals))
        .isInstanceOfSatisfying(Refusal.class, it -> assertThat(it.reason()).isEqualTo(expected));
  }

  private void call(Reason... refusals) {
    enclaveRefusals.addAll(List.of(refusals));
    keys.callInZone(Bytes.of(1), Calls.DESCRIBE, None.getDefaultInstance());
  }

  private byte[] enclave(byte[] request) {
    boolean isTheTestsCall =
        Arrays.equals(request, Calls.DESCRIBE.encode(None.getDefaultInstance()));
    return isTheTestsCall && !enclaveRefusals.isEmpty()
        ? new Refusal(enclaveRefusals.remove(), "refused").encode()
        : Format.ENCLAVE_RESULT.encode(None.getDefaultInstance());
  }

  private byte[] keymgr(byte[] bytes) {
    KeymgrRequest request = Format.KEYMGR_REQUEST.decode(bytes, KeymgrRequest.parser());
    asked.add(request.hasRelease() ? "release" : request.hasAdmitSession() ? "admit" : "accept");
    return keymgrRefusals.isEmpty()
        ? Format.KEYMGR_REPLY.encode(KeymgrReply.getDefaultInstance())
        : new Refusal(keymgrRefusals.remove(), "refused").encode();
  }
}

package dev.hapax.crypto;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.southernstorm.noise.protocol.CipherStatePair;
import com.southernstorm.noise.protocol.HandshakeState;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Against noise-java, which shares no code with ours. */
class NoiseInteropTest {
  private static final String PROLOGUE = "a prologue";

  private final byte[] buffer = new byte[256];

  @Test
  void asInitiator() throws GeneralSecurityException {
    HandshakeState theirs = start(HandshakeState.RESPONDER);
    var ours = new Handshake(PROLOGUE);
    read(theirs, ours.initiate());
    assertTalk(ours.complete(write(theirs)), theirs);
  }

  @Test
  void asResponder() throws GeneralSecurityException {
    HandshakeState theirs = start(HandshakeState.INITIATOR);
    Handshake.Response response = new Handshake(PROLOGUE).respond(write(theirs));
    read(theirs, response.reply());
    assertTalk(response.channel(), theirs);
  }

  private void assertTalk(Channel ours, HandshakeState theirs) throws GeneralSecurityException {
    CipherStatePair ciphers = theirs.split();
    assertThat(ours.transcript().toByteArray()).isEqualTo(theirs.getHandshakeHash());
    for (String text : List.of("first", "", "third")) {
      byte[] plain = text.getBytes(UTF_8);
      byte[] frame = ours.send(plain).toByteArray();
      int length = ciphers.getReceiver().decryptWithAd(null, frame, 0, buffer, 0, frame.length);
      assertThat(Arrays.copyOf(buffer, length)).isEqualTo(plain);
      length = ciphers.getSender().encryptWithAd(null, plain, 0, buffer, 0, plain.length);
      assertThat(ours.receive(ByteString.copyFrom(buffer, 0, length)).toByteArray())
          .isEqualTo(plain);
    }
  }

  private static HandshakeState start(int role) throws GeneralSecurityException {
    var state = new HandshakeState("Noise_NN_25519_AESGCM_SHA256", role);
    state.setPrologue(PROLOGUE.getBytes(UTF_8), 0, PROLOGUE.length());
    state.start();
    return state;
  }

  private ByteString write(HandshakeState state) throws GeneralSecurityException {
    return ByteString.copyFrom(buffer, 0, state.writeMessage(buffer, 0, new byte[0], 0, 0));
  }

  private void read(HandshakeState state, ByteString message) throws GeneralSecurityException {
    state.readMessage(message.toByteArray(), 0, message.size(), buffer, 0);
  }
}

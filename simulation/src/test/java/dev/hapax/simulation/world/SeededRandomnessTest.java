package dev.hapax.simulation.world;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.SecureRandom;
import java.util.List;
import javax.crypto.KEM;
import org.junit.jupiter.api.Test;

class SeededRandomnessTest {
  @Test
  void idsAndKeysFollowTheSeed() throws GeneralSecurityException {
    List<ByteString> drawn = draw(1);
    assertThat(draw(1)).isEqualTo(drawn).doesNotHaveDuplicates();
    assertThat(draw(2)).doesNotContainAnyElementsOf(drawn);
  }

  private static List<ByteString> draw(long seed) throws GeneralSecurityException {
    SeededRandomness.reseed(seed);
    KeyPair signing = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
    KeyPair exchange = KeyPairGenerator.getInstance("X25519").generateKeyPair();
    KEM.Encapsulated sent =
        KEM.getInstance("DHKEM").newEncapsulator(exchange.getPublic()).encapsulate();
    return List.of(
        Bytes.randomId(),
        Bytes.of(new SecureRandom().nextLong()),
        Bytes.wrap(signing.getPublic().getEncoded()),
        Bytes.wrap(exchange.getPublic().getEncoded()),
        Bytes.wrap(sent.encapsulation()));
  }
}

package dev.hapax.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LaneTest {
  private final ByteBuffer shared = ByteBuffer.allocate(2 * Lane.SHARED_BYTES);

  @ParameterizedTest
  @ValueSource(
      ints = {0, 4096, 4097, Lane.SHARED_BYTES, Lane.SHARED_BYTES + 1, 2 * Lane.SHARED_BYTES + 5})
  void aMessageGoesThereAndBackWithinItsLane(int length) throws Exception {
    byte[] message = new byte[length];
    new Random(length).nextBytes(message);
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ExecutorService thread = Executors.newSingleThreadExecutor();
        var server = new ServerSocket(0, 1, loopback);
        var near = new Socket(loopback, server.getLocalPort());
        Socket far = server.accept()) {
      near.setSoTimeout(10_000);
      var host = new Lane(near.getInputStream(), near.getOutputStream(), shared, 1);
      var enclave = new Lane(far.getInputStream(), far.getOutputStream(), shared, 1);
      Future<byte[]> received =
          thread.submit(() -> {
            byte[] request = enclave.receive();
            enclave.send(request);
            return request;
          });
      host.send(message);
      assertThat(Arrays.mismatch(host.receive(), message)).isEqualTo(-1);

      assertThat(shared.slice(0, Lane.SHARED_BYTES))
          .isEqualTo(ByteBuffer.allocate(Lane.SHARED_BYTES));
      Arrays.fill(shared.array(), (byte) 0);
      assertThat(Arrays.mismatch(received.get(), message)).isEqualTo(-1);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, Integer.MIN_VALUE, Lane.MAX_MESSAGE_BYTES + 1})
  void aLengthOutOfBoundsIsRefused(int length) {
    assertThatThrownBy(announcing(length)::receive).hasMessageContaining("too large");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5000})
  void aPeerThatGoesAwayLeavesNoHalfMessage(int length) {
    assertThatThrownBy(announcing(length)::receive).isInstanceOf(EOFException.class);
  }

  private Lane announcing(int length) {
    byte[] bytes = ByteBuffer.allocate(Integer.BYTES).putInt(length).array();
    return new Lane(new ByteArrayInputStream(bytes), OutputStream.nullOutputStream(), shared, 0);
  }
}

package dev.hapax.nbd;

import static dev.hapax.nbd.client.NbdClient.BLOCK_STATUS;
import static dev.hapax.nbd.client.NbdClient.EINVAL;
import static dev.hapax.nbd.client.NbdClient.EIO;
import static dev.hapax.nbd.client.NbdClient.ENOSPC;
import static dev.hapax.nbd.client.NbdClient.EPERM;
import static dev.hapax.nbd.client.NbdClient.FLUSH;
import static dev.hapax.nbd.client.NbdClient.FUA;
import static dev.hapax.nbd.client.NbdClient.READ;
import static dev.hapax.nbd.client.NbdClient.TRIM;
import static dev.hapax.nbd.client.NbdClient.WRITE;
import static dev.hapax.nbd.client.NbdClient.WRITE_ZEROES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.nbd.client.NbdClient;
import dev.hapax.sdk.HapaxException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class NbdServerTest {
  private static final int MIB = 1 << 20;
  private static final int SIZE = 32 * MIB;
  private static final int EXPORT_NAME = 1;
  private static final int GO = 7;
  private static final int SET_META_CONTEXT = 10;
  private static final int ERR_UNSUP = 0x80000001;
  private static final int ERR_INVALID = 0x80000003;
  private static final int ERR_UNKNOWN = 0x80000006;

  private final MemoryDisk disk = new MemoryDisk(SIZE);
  private final List<String> failures = new CopyOnWriteArrayList<>();
  private NbdServer server;
  private String url;

  @BeforeEach
  void serve() throws IOException {
    server = new NbdServer(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0));
    server.serve("v", disk, failures::add);
    url = "nbd://127.0.0.1:" + ((InetSocketAddress) server.address()).getPort();
  }

  @AfterEach
  void stop() throws IOException {
    server.close();
  }

  @Test
  void connectionsShareWritesTrimsAndZeros() throws IOException {
    try (NbdClient writer = NbdClient.of(url);
        NbdClient reader = NbdClient.of(url)) {
      assertThat(writer.request(0, WRITE, 4094, 5, new byte[] {1, 2, 3, 4, 5})).isZero();
      assertThat(writer.request(TRIM, 4095, 1)).isZero();
      assertThat(writer.request(WRITE_ZEROES, 4097, 1)).isZero();

      assertThat(reader.read(4093, 7)).containsExactly(0, 1, 0, 3, 0, 5, 0);
    }
  }

  @Test
  void onlyAFlushOrAForcedWriteFlushes() throws IOException {
    try (NbdClient client = NbdClient.of(url)) {
      assertThat(client.request(0, WRITE, 0, 1, new byte[1])).isZero();
      assertThat(disk.flushes()).isZero();
      assertThat(client.request(FUA, WRITE, 0, 1, new byte[1])).isZero();
      assertThat(disk.flushes()).isEqualTo(1);
      assertThat(client.request(FLUSH, 0, 0)).isZero();
      assertThat(disk.flushes()).isEqualTo(2);
    }
  }

  @Test
  void badOptionsGetErrorsAndTheHandshakeGoesOn() throws IOException {
    try (var client = new NbdClient(URI.create(url))) {
      assertThat(client.option(999, new byte[3])).isEqualTo(ERR_UNSUP);
      assertThat(client.option(GO, new byte[] {0, 0, 0, 9, 1})).isEqualTo(ERR_INVALID);
      assertThat(client.option(GO, new byte[] {0, 0, 0, 1, 'x', 0, 0})).isEqualTo(ERR_UNKNOWN);
      assertThat(client.option(SET_META_CONTEXT, new byte[8])).isEqualTo(ERR_INVALID);

      assertThat(client.chooseDefaultExport().read(0, 1)).containsExactly(0);
    }
  }

  @Test
  void aClientThatChoosesAnotherExportIsTurnedAway() throws IOException {
    try (var client = new NbdClient(URI.create(url))) {
      client.sendOption(EXPORT_NAME, new byte[] {'x'});

      assertThat(client.in.read()).isEqualTo(-1);
      assertThat(failures).singleElement().asString().contains("another export than v");
    }
  }

  @Test
  void badRequestsGetErrorsAndHarmNothing() throws IOException {
    byte[] ones = new byte[MIB];
    Arrays.fill(ones, (byte) 1);
    try (NbdClient client = NbdClient.of(url)) {
      assertThat(client.request(0, WRITE, SIZE - 1, 2, new byte[] {1, 1})).isEqualTo(ENOSPC);
      assertThat(client.request(READ, -1, 1)).isEqualTo(EINVAL);
      assertThat(client.request(READ, 0, -1)).isEqualTo(EINVAL);
      assertThat(client.request(BLOCK_STATUS, 0, 4096)).isEqualTo(EINVAL);
      assertThat(client.request(42, 0, 0)).isEqualTo(EINVAL);
      assertThat(client.request(1 << 9, FLUSH, 0, 0, new byte[0])).isEqualTo(EINVAL);
      // The client goes away in the middle of this write.
      client.send(0, WRITE, 0, SIZE, ones);
    }
    try (NbdClient client = NbdClient.of(url)) {
      client.send(0, WRITE, 0, SIZE + MIB, new byte[0]);
      assertThat(client.in.read()).isEqualTo(-1);
    }
    try (NbdClient client = NbdClient.of(url)) {
      assertThat(Arrays.mismatch(client.read(0, SIZE), new byte[SIZE])).isEqualTo(-1);
    }
  }

  @Test
  void aReadOnlyDiskRefusesEveryChange() throws IOException {
    disk.readOnly = true;
    try (NbdClient client = NbdClient.of(url)) {
      assertThat(client.request(0, WRITE, 0, 1, new byte[] {1})).isEqualTo(EPERM);
      assertThat(client.request(TRIM, 0, 1)).isEqualTo(EPERM);
      assertThat(client.request(WRITE_ZEROES, 0, 1)).isEqualTo(EPERM);
      assertThat(client.read(0, 1)).containsExactly(0);
    }
  }

  @Test
  void aFullQuotaIsNoSpaceAndAnyOtherFailureAnIoError() throws IOException {
    try (NbdClient client = NbdClient.of(url)) {
      disk.flushFailure = new HapaxException("quota-exceeded", "too much", null);
      assertThat(client.request(FLUSH, 0, 0)).isEqualTo(ENOSPC);
      disk.flushFailure = new HapaxException("unavailable", "no server", null);
      assertThat(client.request(FLUSH, 0, 0)).isEqualTo(EIO);

      assertThat(failures)
          .containsExactly("a request failed: too much", "a request failed: no server");
    }
  }
}

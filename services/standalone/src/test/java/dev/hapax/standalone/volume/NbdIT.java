package dev.hapax.standalone.volume;

import static dev.hapax.nbd.client.NbdClient.EIO;
import static dev.hapax.nbd.client.NbdClient.EPERM;
import static dev.hapax.nbd.client.NbdClient.FUA;
import static dev.hapax.nbd.client.NbdClient.TRIM;
import static dev.hapax.nbd.client.NbdClient.WRITE;
import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.random;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.nbd.client.NbdClient;
import dev.hapax.standalone.cli.Cli;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Shell;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The real clients, against the real command. */
@EnabledOnOs(OS.LINUX)
@ExtendWith(SharedServer.class)
class NbdIT {

  @TempDir Path home;
  private Cli cli;

  @BeforeEach
  void makeVolume(Tenant tenant) throws Exception {
    cli = new Cli(home, tenant.server(), tenant.token()).withKey();
    cli.run(0, "volume create v --size 32M");
  }

  @Test
  void anExt4ImageGoesInAndOutByEveryToolAndPassesItsCheck() throws Exception {
    run("mke2fs -q -t ext4 -d " + Path.of("src/test").toAbsolutePath() + " in.img 32M");
    try (Cli.Service served = serve("v --socket v.sock")) {
      String url = served.url();
      assertThat(
              PosixFilePermissions.toString(Files.getPosixFilePermissions(home.resolve("v.sock"))))
          .isEqualTo("rw-------");
      assertThat(run("nbdinfo " + url))
          .contains(
              "newstyle-fixed",
              "structured",
              "base:allocation",
              "export-size: 33554432",
              "can_flush: true",
              "can_fua: true",
              "can_trim: true",
              "can_zero: true",
              "is_read_only: false");
      assertThat(run("nbdinfo --list " + url)).contains("export=\"v\"");
      run(
          "fio --name=v --ioengine=nbd --uri="
              + url
              + " --rw=randwrite --bsrange=512-64k --iodepth=32 --size=32M --io_size=16M --verify=crc32c --verify_fatal=1 --fsync=200");
      run("qemu-img convert -n -f raw -O raw in.img " + url);
      run("qemu-img compare -f raw -F raw in.img " + url);
      assertThat(run("nbdinfo --map " + url)).contains("data", "hole,zero");
      cli.run(0, "volume snapshot v v@1");
      run("nbdcopy --flush " + Files.write(home.resolve("noise"), random(1, 8 * MIB)) + " " + url);
      assertThat(served.stop()).isZero();
      assertThat(served.errors()).isEmptyFile();
    }
    assertThat(home.resolve("v.sock")).doesNotExist();
    try (Cli.Service snapshot = serve("v@1 --port 0");
        NbdClient client = NbdClient.of(snapshot.url())) {
      assertThat(run("nbdinfo " + snapshot.url())).contains("is_read_only: true");
      assertThat(client.request(TRIM, 0, 4096)).isEqualTo(EPERM);
      run("nbdcopy " + snapshot.url() + " out.img");
    }
    run("e2fsck -fn out.img");
    assertThat(Files.mismatch(home.resolve("in.img"), home.resolve("out.img"))).isEqualTo(-1);
  }

  @Test
  void aFewBytesAcrossTwoTrimmedBlocksSurviveACrashAndANewWriterFencesTheOld() throws Exception {
    try (Cli.Service crashing = serve("v --socket v.sock")) {
      qemuIo(crashing, "discard 0 32M", "write -P 90 4000 512", "flush");
    }
    try (Cli.Service old = serve("v --port 0");
        NbdClient ofOld = NbdClient.of(old.url())) {
      qemuIo(old, "read -P 0 0 4000", "read -P 90 4000 512", "read -P 0 4512 1M");
      try (Cli.Service fresh = serve("v --socket v.sock")) {
        assertThat(ofOld.request(FUA, WRITE, 0, 4096, random(1, 4096))).isEqualTo(EIO);
        assertThat(ofOld.request(0, WRITE, 0, 4096, random(1, 4096))).isEqualTo(EIO);
        qemuIo(
            fresh,
            "read -P 0 0 4000",
            "write -f -P 1 0 4k",
            "write -z 100 10",
            "read -P 0 100 10",
            "read -P 1 110 10");
      }
      assertThat(old.stop()).isEqualTo(4);
      assertThat(old.errors()).content().contains("another writer has taken the volume over");
    }
  }

  @Test
  void aTakenPortIsRefusedAndStoppingFlushes() throws Exception {
    try (Cli.Service served = serve("v --port 0")) {
      cli.run(1, "volume serve v --port " + URI.create(served.url()).getPort());
      assertThat(cli.errors()).contains("cannot listen");
      try (NbdClient client = NbdClient.of(served.url())) {
        assertThat(Arrays.mismatch(client.read(0, 32 * MIB), new byte[32 * MIB])).isEqualTo(-1);
        assertThat(client.request(0, WRITE, 0, 1, new byte[] {1})).isZero();
      }
      assertThat(served.stop()).as("it flushes, and was not fenced").isZero();
    }
    assertThat(cli.run(0, "volume ls")).containsPattern("33554432 +4096 +volume +v");
  }

  @Test
  void byDefaultEachVolumeHasASocketOfItsOwnForItsOwnerOnly(Admin admin) throws Exception {
    Path sockets = home.resolve("run/hapax");
    cli.variables.put("XDG_RUNTIME_DIR", home.resolve("run").toString());
    String url;
    try (Cli.Service killed = serve("v")) {
      url = killed.url();
      assertThat(url).startsWith("nbd+unix:///?socket=" + sockets + "/v-");
      assertThat(run("stat -c %a " + sockets + " " + sockets + "/*")).isEqualTo("700\n600\n");
      cli.run(1, "volume serve v");
      assertThat(cli.errors()).contains("it is in use");
      qemuIo(killed, "write -P 7 0 4k", "flush");
    }
    try (Cli.Service again = serve("v")) {
      assertThat(again.url()).isEqualTo(url);
      Tenant other = admin.newTenant();
      var elsewhere = new Cli(home.resolve("other"), other.server(), other.token()).withKey();
      elsewhere.variables.put("XDG_RUNTIME_DIR", home.resolve("run").toString());
      elsewhere.run(0, "volume create v --size 1M");
      try (Cli.Service namesake = elsewhere.serve("volume serve v")) {
        qemuIo(namesake, "read -P 0 0 4k");
        qemuIo(again, "read -P 7 0 4k");
      }
    }
  }

  @Test
  void aLongNameFitsASocketInTheProfileAndALongPathIsRefused() throws Exception {
    String name = "n".repeat(63);
    cli.run(0, "volume clone v " + name);
    try (Cli.Service served = serve(name)) {
      assertThat(served.url()).contains(home + "/config/hapax/default/sockets/");
      qemuIo(served, "read -P 0 0 4k");
    }
    cli.run(1, "volume serve v --socket " + "s".repeat(100));
    assertThat(cli.errors()).contains("at most 106 bytes");
  }

  private Cli.Service serve(String arguments) throws IOException {
    return cli.serve("volume serve " + arguments);
  }

  private void qemuIo(Cli.Service served, String... commands) throws IOException {
    assertThat(
            run("qemu-io -f raw " + served.url() + " -c '" + String.join("' -c '", commands) + "'"))
        .doesNotContain("failed");
  }

  private String run(String command) throws IOException {
    return new Shell(home).run(command);
  }
}

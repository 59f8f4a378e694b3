package dev.hapax.standalone.mount;

import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.random;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.mount.keys.KeySources;
import dev.hapax.protocol.Bytes;
import dev.hapax.sdk.ClientKeys;
import dev.hapax.sdk.ClientSettings;
import dev.hapax.standalone.cli.Cli;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Concurrently;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Shell;
import dev.hapax.standalone.fixture.Slow;
import dev.hapax.standalone.fixture.SmallDisk;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedServer.class)
class MountIT {
  private static final String KEY = "--outer-key file:key";
  private static final int WRITERS = 4;
  private static final int STRIPE = 1000;
  private static final Path SOURCES =
      Path.of("src/test/java/dev/hapax/standalone").toAbsolutePath();

  @TempDir Path home;
  private Cli cli;
  private Shell shell;

  @BeforeEach
  void makeKey(Tenant tenant) throws IOException {
    cli = new Cli(home, tenant.server(), tenant.token());
    shell = new Shell(home);
    cli.withKey();
    Files.writeString(home.resolve("key"), "# With no server.\r\n" + KeySources.newKeyFile());
  }

  @Test
  void realProgramsWorkOnItAndAllComesBackAfterBothKeysHaveChanged() throws Exception {
    shell.run(
        "cp -r "
            + SOURCES
            + " src; cd src; ln -s ../elsewhere/ link; echo secret-words > 'ä name'; ln 'ä name' twin; chmod 400 twin; touch -d 2001-02-03 twin;"
            + "git init -q; git add .; git -c user.name=test -c user.email=test@localhost commit -qm all; git gc -q");
    try (Mounted mounted = Mounted.on(cli, shell, "back", KEY)) {
      shell.run(
          "git clone -q src mnt/clone; git -C mnt/clone fsck --strict; git clone -q mnt/clone mnt/linked; test -z \"$(git -C mnt/linked status --porcelain)\"");
      assertThat(shell.run("rsync -aH src/ mnt/copy; rsync -aHcni src/ mnt/copy")).isEmpty();
      for (String journal : List.of("delete", "wal")) {
        assertThat(
                shell.run(
                    "sqlite3 mnt/"
                        + journal
                        + ".db 'pragma journal_mode="
                        + journal
                        + "; create table t(k primary key, v); insert into t select value, randomblob(300) from generate_series(1, 5000);"
                        + "update t set v = randomblob(200) where k % 3 = 0; delete from t where k % 5 = 0; vacuum; pragma integrity_check'"))
            .endsWith("ok\n");
      }
      shell.run(
          "fio --name=f --directory=mnt --rw=randwrite --bsrange=512-64k --size=8M --numjobs=2 --verify=crc32c --verify_fatal=1 --fsync=50");
      assertThat(shell.run("stat -f -c '%l %S' mnt")).isEqualTo("255 4096\n");
      assertThat(shell.fail("touch mnt/" + "x".repeat(256))).contains("File name too long");
      cli.run(4, "mount fsck back " + KEY);
      assertThat(mounted.service().stop()).isZero();
      assertThat(mounted.errors()).isEmpty();
    }
    assertThat(shell.run("find back -printf '%p %l\\n'"))
        .doesNotContain("/clone", "elsewhere", "ä name")
        .contains(".hapax-mount");
    shell.fail("grep -rq secret-words back");

    cli.run(0, "mount keygen new-key");
    cli.run(0, "mount rekey back " + KEY + " --to file:new-key");
    cli.run(7, "mount fsck back " + KEY);
    cli.run(0, "mount reencrypt back --outer-key file:new-key --to file:new-key");
    shell.run("cp -a back moved");
    cli.run(0, "mount decrypt moved plain --outer-key file:new-key");
    assertThat(
            shell.run(
                "rsync -acni --no-links --info=nonreg0 src/ plain/copy; git -C plain/clone fsck; readlink plain/copy/link"))
        .isEqualToIgnoringWhitespace("../elsewhere/");
  }

  @Test
  void randomOperationsMatchAPlainFolder() throws Exception {
    Path plain = Files.createDirectory(home.resolve("plain"));
    try (Mounted _ = Mounted.on(cli, shell, "back", KEY + " --reserved-slots 8");
        var reference = new RandomOperations(plain);
        var tested = new RandomOperations(home.resolve("mnt"))) {
      for (int step = 0; step < 800; step++) {
        assertThat(tested.next()).as("step %d", step).isEqualTo(reference.next());
      }
    }
    try (Mounted _ = Mounted.on(cli, shell, "back", KEY)) {
      assertThat(shell.run("diff -r plain mnt; rsync -rlpHcni --delete plain/ mnt")).isEmpty();
    }
  }

  @Test
  void writersThatShareTheBlocksOfOneFileLoseNoneOfEachOthersBytes() throws Exception {
    byte[] wanted = random(2, 2_000 * STRIPE);
    try (Mounted _ = Mounted.on(cli, shell, "back", KEY)) {
      shell.run("touch mnt/0; ln mnt/0 mnt/1");
      Concurrently.run(
          WRITERS, writer -> writeStripes(home.resolve("mnt/" + writer % 2), writer, wanted));
    }
    cli.run(0, "mount decrypt back out " + KEY);
    assertThat(Arrays.mismatch(Files.readAllBytes(home.resolve("out/0")), wanted)).isEqualTo(-1);
  }

  @Test
  @Slow
  void damageAndMistakesGetClearErrorsAndNothingIsOverwritten() throws Exception {
    Files.write(home.resolve("data"), random(1, MIB));
    try (Mounted _ = Mounted.on(cli, shell, "back", KEY + " --plain-names")) {
      shell.run("for name in flipped moved whole; do cp data mnt/$name; done");
    }
    shell.run(
        "printf x | dd of=back/flipped bs=1 seek=9000 conv=notrunc; dd if=back/moved of=back/moved bs=4k count=1 skip=5 seek=6 conv=notrunc; echo plain > back/foreign; cp back/whole back/copied");
    try (Mounted mounted = Mounted.on(cli, shell, "back", KEY)) {
      for (String script :
          List.of(
              "cat mnt/flipped > /dev/null",
              "cat mnt/moved > /dev/null",
              "cat mnt/foreign",
              "echo x > mnt/foreign")) {
        assertThat(shell.fail(script)).contains("Input/output error");
      }
      shell.run("cmp data mnt/copied; ls -l mnt; test ! -e mnt/.hapax-mount");
      shell.run(
          "mkdir outside mnt/folder; touch outside/kept mnt/folder/kept; cd mnt/folder; ls kept; rm -r ../../back/folder; ln -s ../outside ../../back/folder; ! rm kept; test -e ../../outside/kept; rm ../../back/folder");
      shell.run(
          "echo 0 > mnt/one; ln mnt/one mnt/two; exec 3>> mnt/one 4>> mnt/two; echo a >&3; echo b >&4; echo c >&3; exec 3>&- 4>&-; test \"$(tr -d '\\n' < mnt/two)\" = 0abc; rm mnt/one mnt/two");
      assertThat(mounted.errors()).contains("/flipped: the block at byte 4096");
    }
    assertThat(home.resolve("back/foreign")).hasContent("plain");
    cli.run(1, "mount fsck back " + KEY);
    assertThat(cli.errors())
        .contains("flipped: ", "moved: ", "foreign: it is not a file of this format")
        .doesNotContain("whole");
    cli.run(1, "mount decrypt back out " + KEY);
    assertThat(home.resolve("out").toFile().list()).containsExactlyInAnyOrder("whole", "copied");

    cli.run(1, "mount rekey back " + KEY + " --to profile");
    cli.run(2, "mount back mnt " + KEY);
    assertThat(cli.errors()).contains("was cut short");
    cli.run(1, "mount rekey back " + KEY + " --to profile --despite-problems");
    cli.run(7, "mount back mnt " + KEY);
    assertThat(cli.errors()).contains("under the outer key");
    cli.run(2, "mount out mnt " + KEY);
    assertThat(cli.errors()).contains("is no backing folder");
    cli.variables.put("HAPAX_LIBFUSE", "absent");
    cli.run(2, "mount back mnt " + KEY);
    assertThat(cli.errors()).contains("install fuse3");
  }

  @Test
  void whenTheStoreIsFullOrGoneCpAndDdFail() throws Exception {
    Files.write(home.resolve("data"), random(1, 3 * MIB));
    try (var disk = new SmallDisk(home.resolve("disk"), 2)) {
      cli.launcher.addAll(disk.launcher());
      var inside = new Shell(home, disk.launcher());
      try (Mounted _ =
          Mounted.on(cli, inside, "disk/back", "--outer-key file:" + home.resolve("key"))) {
        inside.run("head -c 100k data > mnt/early");
        assertThat(inside.fail("cp data mnt/a")).contains("No space left");
        assertThat(inside.fail("dd if=data of=mnt/b conv=fsync")).contains("No space left");
        inside.run(
            "cmp -n 100k data mnt/early; rm mnt/a mnt/b; head -c 1M data > mnt/c; rm -r disk/back");
        inside.fail("cp data mnt/d");
        inside.fail("dd if=data of=mnt/e conv=fsync");
      }
    }
  }

  @Test
  @Slow
  void hostsInOneZoneShareTheBlocksOfADiskImageAndOtherZonesShareNone(Admin admin)
      throws Exception {
    shell.run(
        "mkdir tree; cp -r "
            + SOURCES
            + " tree/a; cp -r tree/a tree/b;  mke2fs -q -t ext4 -b 4096 -d tree image 8M");
    ClientSettings signer = SdkSettings.keyed(admin, home.resolve("config"));
    Admin.Zone zone =
        admin.newZoneWith("'memberSigner':'" + new ClientKeys(signer).zoneSigner() + "'");
    List<ByteString> plain = blocksOf("image");
    List<ByteString> first = stored("first", admin.newTenant(zone), "--inner-key zone");
    List<ByteString> second = stored("second", admin.newTenant(zone), "--inner-key zone " + KEY);
    List<ByteString> stranger = stored("stranger", admin.newTenant(), "--inner-key tenant");

    assertThat((double) first.size() / plain.size()).isLessThan(1.02);
    assertThat(savings(first)).isGreaterThan(savings(plain) - 0.02);
    assertThat(first.stream().distinct().filter(Set.copyOf(second)::contains))
        .hasSameSizeAs(Set.copyOf(plain));
    assertThat(first.stream().distinct().filter(Set.copyOf(stranger)::contains))
        .containsExactly(ByteString.copyFrom(new byte[4096]));

    Files.createDirectory(home.resolve("open"));
    cli.run(7, "mount open mnt --inner-key zone");
    assertThat(cli.errors()).contains("only a private zone");
  }

  @Test
  void bothKeysCanComeFromPyKmip() throws Exception {
    try (var kmip = new PyKmip(shell)) {
      String server =
          "--kmip localhost:"
              + kmip.port
              + " --kmip-cert client.crt --kmip-key client.key --kmip-ca ";
      String keys = "--outer-key kmip:" + kmip.newKey() + " " + server;
      try (Mounted _ =
          Mounted.on(cli, shell, "back", keys + "ca.crt --inner-key kmip:" + kmip.newKey())) {
        shell.run("echo words > mnt/file");
      }
      // By default the inner key has the same source, so neither a server nor a profile is needed.
      cli.variables.remove("HAPAX_TOKEN");
      Mounted.on(cli, shell, "alone", keys + "ca.crt").close();
      Mounted.on(cli, shell, "alone", keys + "ca.crt --inner-key " + keys.split(" ", 3)[1]).close();
      cli.run(0, "mount decrypt back out " + keys + "ca.crt");
      assertThat(home.resolve("out/file")).hasContent("words");
      cli.run(2, "mount fsck back --outer-key kmip:999 " + server + "ca.crt");
      assertThat(cli.errors()).contains("did not give the key 999: ");
      cli.run(6, "mount fsck back " + keys + "client.crt");
    }
  }

  /** Reads each back, and syncs now and then, so that commits fall among the others' writes. */
  private static Void writeStripes(Path path, int writer, byte[] content) throws IOException {
    try (var file = new RandomAccessFile(path.toFile(), "rw")) {
      for (int stripe = writer; stripe < content.length / STRIPE; stripe += WRITERS) {
        int at = stripe * STRIPE;
        byte[] back = new byte[STRIPE];
        file.seek(at);
        file.write(content, at, STRIPE);
        if (stripe % 101 == 0) {
          file.getFD().sync();
        }
        file.seek(at);
        file.readFully(back);
        assertThat(back).isEqualTo(Arrays.copyOfRange(content, at, at + STRIPE));
      }
    }
    return null;
  }

  private List<ByteString> stored(String backing, Tenant tenant, String options) throws Exception {
    cli.variables.put("HAPAX_TOKEN", tenant.token());
    cli.run(0, "attest --accept-tenant");
    try (Mounted _ = Mounted.on(cli, shell, backing, "--plain-names " + options)) {
      shell.run("cp --sparse=never image mnt/image; cmp image mnt/image");
    }
    return blocksOf(backing + "/image");
  }

  private List<ByteString> blocksOf(String file) throws IOException {
    return Bytes.split(Bytes.wrap(Files.readAllBytes(home.resolve(file))), 4096);
  }

  private static double savings(List<ByteString> blocks) {
    return 1 - (double) Set.copyOf(blocks).size() / blocks.size();
  }
}

package dev.hapax.standalone.mount;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.mount.keys.KeySources;
import dev.hapax.standalone.cli.Cli;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Shell;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the same scripts in the mount and on the local disk, and expects the same results. */
@ExtendWith(SharedServer.class)
class LocalDiskIT {
  private static final String KEY = "--outer-key file:key";
  private static final String DESCRIBE =
      "find . -mindepth 1 -printf '%P %y %m %T@ %l\\n' | LC_ALL=C sort | cat -v";

  @TempDir Path home;
  private Cli cli;
  private Shell shell;

  @BeforeEach
  void makeKey(Tenant tenant) throws IOException {
    cli = new Cli(home, tenant.server(), tenant.token());
    shell = new Shell(home);
    Files.writeString(home.resolve("key"), KeySources.newKeyFile());
    Files.createDirectory(home.resolve("local"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " --plain-names"})
  void namesAndTimesAreKeptAlsoByRekeyAndDecrypt(String options) throws Exception {
    try (Mounted _ = Mounted.on(cli, shell, "back", KEY + options)) {
      assertSameInBoth(
          """
          mkdir -m 700 $'f\\xfcr'; ln -s $'../wh\\xe8re//' link
          for name in $'m\\xfcller' $'m\\xf6ller' $'m\\uFFFDller' $'f\\xfcr/\\xff' late
          do echo "$name" > "$name"; done
          find . -mindepth 1 -exec touch -h -d '1958-03-02 10:00:00.25' {} +
          touch -d '2400-01-01 00:00:00.123456789' late
          cat m* | cat -v | LC_ALL=C sort
          """
              + DESCRIBE);
    }
    cli.run(0, "mount rekey back " + KEY + " --to file:" + newKey());
    cli.run(0, "mount decrypt back plain --outer-key file:new-key");
    assertThat(shell.run("diff -r --no-dereference local plain; cd plain; " + DESCRIBE))
        .isEqualTo(shell.run("cd local; " + DESCRIBE));
  }

  @Test
  void longNamesWorkWhenNamesAreEncrypted() throws Exception {
    try (Mounted mounted = Mounted.on(cli, shell, "back", KEY + " --encrypt-names")) {
      assertSameInBoth(
          """
          name() { printf "%0$1d" "$1"; }
          mkdir $(name 255) $(name 254); ln -s there $(name 200)
          for length in 160 161 176 177; do echo $length > $(name 255)/$(name $length); done
          ln $(name 255)/$(name 161) $(name 254)/$(name 201); rm -r $(name 254)
          ln $(name 255)/$(name 161) $(name 202); mv $(name 255)/$(name 176) $(name 203)
          find . -mindepth 1 -exec touch -h -d 2001-02-03 {} +
          cat $(name 255)/* $(name 202) $(name 203)
          """
              + DESCRIBE);
      assertThat(mounted.errors()).isEmpty();
    }
    shell.run("cp -a back copy; ! grep -r 0000000000 copy/.hapax-mount");
    cli.run(0, "mount rekey copy " + KEY + " --to file:" + newKey());
    cli.run(0, "mount decrypt copy plain --outer-key file:new-key");
    assertThat(shell.run("diff -r --no-dereference local plain; cd plain; " + DESCRIBE))
        .isEqualTo(shell.run("cd local; " + DESCRIBE));

    shell.run(
        "cd back/.hapax-mount; set -- long1.*; for name in \"${@:2}\"; do cp $1 $name; done; rm $1");
    cli.run(1, "mount fsck back " + KEY);
    assertThat(cli.errors()).hasLineCount(4).contains("its long name is missing");
  }

  @Test
  void holesStayHoles() throws Exception {
    try (Mounted _ = Mounted.on(cli, shell, "back", KEY + " --plain-names")) {
      assertSameInBoth(
          """
          printf x > disk; truncate -s 64M disk
          for at in $(seq 200 64 2000); do printf y | dd of=disk bs=4k seek=$at conv=notrunc status=none; done
          sha256sum disk
          """);
      assertThat(shell.run("cp mnt/disk copy; cmp copy local/disk; du -m mnt/disk back/disk copy"))
          .isEqualTo("1\tmnt/disk\n1\tback/disk\n1\tcopy\n");
      assertSameInBoth(
          """
          printf z | dd of=disk bs=1M seek=32 conv=notrunc status=none
          sha256sum disk
          python3 -c 'import os
          file = os.open("disk", os.O_RDONLY)
          for at in 0, 5000, 200 << 12, 20 << 20, 32 << 20:
            print(os.lseek(file, at, os.SEEK_DATA), os.lseek(file, at, os.SEEK_HOLE))'
          python3 -c 'import mmap, os
          file = os.open("disk", os.O_RDWR)
          pages = mmap.mmap(file, 0)
          pages[48 << 20] = 1
          print(os.lseek(file, 48 << 20, os.SEEK_DATA))'
          """);
    }
    cli.run(0, "mount decrypt back plain " + KEY);
    assertThat(shell.run("cmp plain/disk local/disk; du -m plain/disk"))
        .isEqualTo("1\tplain/disk\n");
  }

  @Test
  void anOpenFileOutlivesItsNameAndItsFolder() throws Exception {
    try (Mounted mounted = Mounted.on(cli, shell, "back", KEY)) {
      assertSameInBoth(
          """
          mkdir -p a/b; echo one > a/b/file; echo old > a/replaced; echo new > a/next
          exec 3>> a/b/file 4< a/b/file 5< a/replaced
          mv a/next a/replaced; ls -A a; rm -r a; ls -A
          echo two >&3; chmod 600 /dev/fd/3; stat -L --cached=never -c '%h %s %a' /dev/fd/4
          cat <&4; cat <&5; cat /dev/fd/4
          """);
      assertThat(mounted.errors()).isEmpty();
    }
    assertThat(shell.run("ls -A back")).isEqualTo(".hapax-mount\n");
  }

  @Test
  void twoNamesCanBeExchanged() throws Exception {
    try (Mounted _ = Mounted.on(cli, shell, "back", KEY)) {
      assertSameInBoth(
          """
          mkdir folder; echo inner > folder/file; echo outer > file; exec 3>> file
          python3 -c 'import ctypes
          libc = ctypes.CDLL(None, use_errno=True)
          for other, flags in (b"folder", 2), (b"absent", 2), (b"folder", 1):
            print(libc.renameat2(-100, b"file", -100, other, flags), ctypes.get_errno())'
          echo more >&3; cat folder file/file
          """);
    }
  }

  @Test
  void aLongListingHasEachNameOnceWhileItsFilesAreRemoved() throws Exception {
    try (Mounted _ = Mounted.on(cli, shell, "back", KEY)) {
      assertSameInBoth(
          """
          touch $(seq -f %0100g 600); ls -a | sha256sum
          python3 -c 'import os
          print(sum(os.unlink(entry) is None for entry in os.scandir()))'
          ls -a
          """);
    }
  }

  @Test
  void anIncrementalCopyOpensAfterEachChangeOfKey() throws Exception {
    try (Mounted _ = Mounted.on(cli, shell, "back", KEY)) {
      assertSameInBoth("seq 100000 > long; echo x > short; touch -d 2001-02-03 *");
    }
    String next = "file:" + newKey();
    shell.run("rsync -a back/ copy");
    for (String change : List.of("rekey back " + KEY, "reencrypt back --outer-key " + next)) {
      cli.run(0, "mount " + change + " --to " + next);
      shell.run("rsync -a back/ copy");
      cli.run(0, "mount fsck copy --outer-key " + next);
    }
    try (Mounted _ = Mounted.on(cli, shell, "copy", "--outer-key " + next)) {
      assertSameInBoth(DESCRIBE + "; seq 100000 >> long; truncate -s 1M short; sha256sum *");
    }
  }

  private String newKey() throws IOException {
    Files.writeString(home.resolve("new-key"), KeySources.newKeyFile());
    return "new-key";
  }

  private void assertSameInBoth(String script) throws IOException {
    assertThat(shell.run("cd mnt; " + script)).isEqualTo(shell.run("cd local; " + script));
  }
}

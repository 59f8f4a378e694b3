package dev.hapax.standalone.compatibility;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.sdk.HapaxClient;
import dev.hapax.standalone.fixture.Checkout;
import dev.hapax.standalone.fixture.Folders;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Shell;
import dev.hapax.standalone.surface.Interface;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedSet;

/** What {@code bin/freeze} runs. It takes a folder to work in and one to write, both new. */
final class Freeze {
  private Freeze() {}

  public static void main(String[] arguments) throws Exception {
    var site = new Site(Files.createDirectory(Path.of(arguments[0])));
    var version = new FrozenVersion(Files.createDirectory(Path.of(arguments[1])));
    for (Interface offered : Interface.values()) {
      Files.writeString(version.folder().resolve(offered.fileName()), offered.today().text());
    }
    store(site);
    pack(site.home(), version.archive());
  }

  private static void store(Site site) throws Exception {
    try (Server server = site.server()) {
      String image = otherBuild(site.home()).toString();
      server.start(Site.flags("--shards=1", "--enclave", "process", "--enclave-image", image));
      List<String> hashes = Samples.store(site);
      SortedSet<String> inventory = Inventory.of(site);
      assertThat(String.join("\n", inventory)).as("what reads back").contains(hashes);
      Files.write(site.home().resolve("inventory.txt"), inventory);
      try (HapaxClient client = site.client(Site.DEFAULT)) {
        Files.writeString(site.home().resolve("measurement.txt"), client.attest().measurement());
      }
      assertThat(server.stop()).isIn(0, 143);
    }
  }

  /** The same code with another measurement, so that even this build opens it as a later one. */
  private static Path otherBuild(Path home) throws IOException {
    Path jar = Files.copy(Path.of("target/lib/hapax-enclave-image.jar"), home.resolve("other.jar"));
    try (FileSystem entries = FileSystems.newFileSystem(jar)) {
      Files.createFile(entries.getPath("frozen"));
    }
    return jar;
  }

  private static void pack(Path home, Path archive) throws IOException {
    var shell = new Shell(home);
    // Logs name this machine's paths.
    shell.run(
        """
        rm -r data/logs
        find data/state -name 'LOG*' -delete
        mkdir packed
        mv data share config access mounts *.key *.export {parts,measurement,inventory}.txt packed
        """);
    for (Path file : Folders.files(home.resolve("packed"))) {
      String bytes = Files.readString(file, ISO_8859_1);
      assertThat(List.of(home.toString(), Checkout.ROOT.toString()))
          .as("paths in %s", file)
          .noneMatch(bytes::contains);
    }
    shell.run("tar -C packed --sort=name --owner=0 --group=0 --numeric-owner -czf packed.tgz .");
    Files.move(home.resolve("packed.tgz"), archive);
  }
}

package dev.hapax.standalone.dedup;

import static dev.hapax.standalone.fixture.Content.KIB;
import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.Reply;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Archives from the system's own tar, and the zone settings that decide how they are stored. */
@ExtendWith(SharedServer.class)
class TarsIT {
  @TempDir Path tree;

  @Test
  void everyDialectOfOneTreeSharesItsFilesAlsoInParts(Server server, Tenant tenant)
      throws Exception {
    plantFiles();
    byte[] first = tar("--format=gnu", "--sparse");
    tenant.put("gnu", first).expect(201);
    long before = server.admin().settledBytes();

    Files.setLastModifiedTime(tree.resolve("file-1"), FileTime.fromMillis(0));
    byte[] pax = tar("--format=pax", "--sparse");
    tenant.put("pax", pax).expect(201);
    byte[] dense = tar("--format=gnu");
    String upload = tenant.beginUpload("{\"key\":\"parts\"}");
    int cut = 2_000_003;
    List<Reply> parts =
        List.of(
            tenant.putPart(upload, 1, Arrays.copyOf(dense, cut)),
            tenant.putPart(upload, 2, Arrays.copyOfRange(dense, cut, dense.length)));
    tenant.complete(upload, parts).expect(201);

    assertThat(server.admin().settledBytes() - before).isLessThan(first.length / 10);
    tenant.assertHolds("gnu", first);
    tenant.assertHolds("pax", pax);
    tenant.assertHolds("parts", dense);
  }

  @Test
  void aZoneKeepsTheSettingsThatItWasMadeWith(Server server, Admin admin) throws IOException {
    JsonNode made =
        admin
            .call(
                "POST",
                "/v1/admin/zones",
                "{\"name\":\"raw\",\"compressionLevel\":0,\"tarAware\":false}")
            .expect(201)
            .json();
    JsonNode shown = admin.call("GET", "/v1/admin/zones/raw").expect(200).json();
    assertThat(List.of(made, shown))
        .allMatch(it -> it.required("compressionLevel").intValue() == 0)
        .noneMatch(it -> it.required("tarAware").booleanValue());

    // Too short to be cut: under some zones' keys, a longer one would be equal chunks.
    long before = server.admin().settledBytes();
    admin
        .newTenant(new Admin.Zone("raw", made.required("id").stringValue()))
        .put("text", "a".repeat(16_000))
        .expect(201);
    assertThat(server.admin().settledBytes() - before).isGreaterThan(16_000);
    admin
        .call("POST", "/v1/admin/zones", "{\"name\":\"too-hard\",\"compressionLevel\":20}")
        .expectProblem(400, "invalid", "compressionLevel must be a whole number from 0 to 19");
  }

  private void plantFiles() throws IOException {
    for (int i = 0; i < 200; i++) {
      String name = "file-" + i + (i % 10 == 0 ? "-long".repeat(40) : "");
      Files.write(tree.resolve(name), Content.random(i, 200 * i));
    }
    Files.createSymbolicLink(tree.resolve("link"), Path.of("file-1"));
    // More islands than a GNU header has room for.
    try (var sparse = new RandomAccessFile(tree.resolve("sparse").toFile(), "rw")) {
      for (int i = 0; i < 30; i++) {
        sparse.seek((long) i * MIB / 8);
        sparse.write(Content.random(-i, KIB));
      }
    }
  }

  private byte[] tar(String... flags) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of("tar", "-c", "-f", "-", "-C", tree.toString()));
    command.addAll(List.of(flags));
    command.add(".");
    Process tar =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    byte[] bytes = tar.getInputStream().readAllBytes();
    assertThat(tar.waitFor()).isZero();
    return bytes;
  }
}

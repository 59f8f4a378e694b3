package dev.hapax.bench.data;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.DeflaterOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GeneratorsTest {
  @Test
  void textHasItsSizeFollowsItsSeedAndCompresses() throws IOException {
    byte[] text = text(1, 200_001);
    assertThat(text).hasSize(200_001).isEqualTo(text(1, 200_001)).isNotEqualTo(text(2, 200_001));

    var compressed = new ByteArrayOutputStream();
    try (var deflater = new DeflaterOutputStream(compressed)) {
      deflater.write(text);
    }
    assertThat(compressed.size()).isBetween(text.length / 8, text.length / 2);
  }

  @Test
  void tarExtractsMembersThatDifferWithinAndBetweenSeeds(@TempDir Path folder) throws Exception {
    String both = extracted(1, folder) + extracted(2, folder);
    assertThat(both).hasSize(200 * MemberTar.MEMBER_BYTES);
    assertThat(pieces(both, MemberTar.MEMBER_BYTES)).doesNotHaveDuplicates();
  }

  @Test
  void editsChangeNoMoreThanTheirPlaces() throws IOException {
    byte[] before = text(1, 1 << 20);
    byte[] after = edited(7, before);
    assertThat(after).isEqualTo(edited(7, before)).isNotEqualTo(edited(8, before));
    assertThat(Math.abs(after.length - before.length)).isBetween(1, 10 * Edits.MAX_EDIT_BYTES);

    String next = new String(after, ISO_8859_1);
    assertThat(pieces(new String(before, ISO_8859_1), 4096))
        .filteredOn(piece -> !next.contains(piece))
        .hasSizeBetween(8, 12);
  }

  private static byte[] text(long seed, int bytes) throws IOException {
    var out = new ByteArrayOutputStream();
    Text.write(seed, bytes, out);
    return out.toByteArray();
  }

  private static byte[] edited(long seed, byte[] original) throws IOException {
    var out = new ByteArrayOutputStream();
    Edits.apply(seed, 10, new ByteArrayInputStream(original), original.length, out);
    return out.toByteArray();
  }

  private static String extracted(long seed, Path folder) throws Exception {
    Path archive = folder.resolve(seed + ".tar");
    try (var out = Files.newOutputStream(archive)) {
      MemberTar.write(seed, 100, out);
    }
    Process tar = new ProcessBuilder("tar", "-xOf", archive.toString()).start();
    String members = new String(tar.getInputStream().readAllBytes(), ISO_8859_1);
    assertThat(tar.waitFor()).isZero();
    return members;
  }

  private static List<String> pieces(String whole, int length) {
    return IntStream.range(0, whole.length() / length)
        .mapToObj(i -> whole.substring(i * length, (i + 1) * length))
        .toList();
  }
}

package dev.hapax.standalone.sdk;

import static dev.hapax.standalone.fixture.Content.KIB;
import static dev.hapax.standalone.fixture.Content.random;
import static dev.hapax.standalone.fixture.SdkSettings.assertFails;
import static dev.hapax.standalone.fixture.SdkSettings.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.CopyOptions;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.ListedPart;
import dev.hapax.sdk.MultipartUpload;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.PutOptions;
import dev.hapax.sdk.StoredPart;
import dev.hapax.sdk.UploadInfo;
import dev.hapax.sdk.Uploads;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("contract")
@ExtendWith(SharedServer.class)
@ParameterizedClass
@EnumSource(BucketMode.class)
class CopyAndMultipartIT {
  private static final byte[] BYTES = random(1, 700 * KIB);
  private static final PutOptions LABELLED =
      PutOptions.NONE.withContentType("text/x-test").withMetadata("colour", "red");

  @Parameter BucketMode mode;
  @TempDir Path config;
  private Tenant tenant;
  private HapaxClient hapax;
  private Uploads uploads;

  @BeforeEach
  void makeBucket(Tenant newTenant) {
    tenant = newTenant;
    hapax = new HapaxClient(SdkSettings.keyed(tenant, config));
    uploads = hapax.uploads();
    hapax.createBucket("b", mode);
  }

  @AfterEach
  void close() {
    hapax.close();
  }

  @Test
  void metadataOutsideAsciiSurvivesAPutACopyAndAMultipartUpload() {
    PutOptions options =
        PutOptions.NONE
            .withContentType("text/plain; name=à")
            .withMetadata("title!", "ἅπαξ 🙂 100% + voilà");
    hapax.put("b", "put", Content.ofBytes(new byte[1]), options);
    hapax.copy(
        "b",
        "put",
        "b",
        "copy",
        CopyOptions.NONE.replacingMetadata(options.contentType(), options.metadata()));
    MultipartUpload upload = uploads.create("b", "parts", options);
    uploads.complete(upload, List.of(uploads.putPart(upload, 1, Content.ofBytes(new byte[1]))));

    for (String key : List.of("put", "copy", "parts")) {
      assertThat(hapax.head("b", key).contentType()).isEqualTo(options.contentType());
      assertThat(hapax.head("b", key).metadata()).isEqualTo(options.metadata());
    }
    assertFails(
        "invalid", "no tab", () -> uploads.create("b", "tab", options.withMetadata("n", "a\tb")));
  }

  @Test
  void aCopyOutlivesItsSourceAndKeepsOrReplacesMetadata() {
    String source = "é/a b+%.";
    hapax.createBucket("other", mode);
    hapax.put("b", source, Content.ofBytes(BYTES), LABELLED);
    hapax.copy("b", source, "other", "kept", CopyOptions.NONE);
    hapax.copy("b", source, "b", "bare", CopyOptions.NONE.replacingMetadata("", Map.of()));
    hapax.copy(
        "b", "bare", "b", "new", CopyOptions.NONE.replacingMetadata("a/b", Map.of("n", "1")));
    hapax.delete("b", source);
    assertThat(read(hapax, "other", "kept")).isEqualTo(BYTES);
    assertThat(hapax.head("other", "kept").metadata()).isEqualTo(LABELLED.metadata());
    assertThat(hapax.head("b", "bare").metadata()).isEmpty();
    assertThat(hapax.head("b", "new").contentType()).isEqualTo("a/b");
  }

  @Test
  void aCopyHonoursConditionsAndStaysInItsMode() {
    String old = hapax.put("b", "k", Content.ofBytes(new byte[1]), PutOptions.NONE).etag();
    String now = hapax.put("b", "k", Content.ofBytes(new byte[2]), PutOptions.NONE).etag();
    assertFails(
        "precondition-failed",
        "",
        () -> hapax.copy("b", "k", "b", "c", CopyOptions.NONE.ifSourceMatch(old)));
    hapax.copy("b", "k", "b", "c", CopyOptions.NONE.ifSourceMatch(now).ifNew());
    assertFails(
        "precondition-failed", "", () -> hapax.copy("b", "k", "b", "c", CopyOptions.NONE.ifNew()));
    assertFails("no-such-object", "", () -> hapax.copy("b", "absent", "b", "c", CopyOptions.NONE));
    hapax.createBucket(
        "unlike", mode == BucketMode.SEALED ? BucketMode.GATEWAY : BucketMode.SEALED);
    assertFails(
        "invalid", "same mode", () -> hapax.copy("b", "k", "unlike", "c", CopyOptions.NONE));
  }

  @Test
  void partsJoinByNumberAndOnlyInTheVersionNamed() {
    MultipartUpload upload = uploads.create("b", "k", LABELLED.ifNew());
    StoredPart last = uploads.putPart(upload, 10_000, slice(600 * KIB, BYTES.length));
    StoredPart replaced = uploads.putPart(upload, 1, slice(5, 10));
    StoredPart first = uploads.putPart(upload, 1, slice(0, 10));
    StoredPart middle = uploads.putPart(upload, 7, slice(10, 600 * KIB));
    assertThat(uploads.parts("b", upload.id()))
        .extracting(ListedPart::etag)
        .containsExactly(first.etag(), middle.etag(), last.etag());
    assertFails(
        "invalid", "part 1", () -> uploads.complete(upload, List.of(replaced, middle, last)));

    ObjectInfo stored = uploads.complete(upload, List.of(last, first, middle));
    assertThat(read(hapax, "b", "k")).isEqualTo(BYTES);
    ObjectInfo found = hapax.head("b", "k");
    assertThat(found.etag()).isEqualTo(stored.etag());
    assertThat(found.contentType()).isEqualTo(LABELLED.contentType());
    assertThat(found.metadata()).isEqualTo(LABELLED.metadata());
    assertThat(uploads.list("b", "")).isEmpty();
  }

  @Test
  void anUploadThatFailsItsConditionStaysUntilItIsAborted() {
    MultipartUpload upload = uploads.create("b", "dir/k", PutOptions.NONE.ifNew());
    StoredPart part = uploads.putPart(upload, 1, slice(0, 100));
    hapax.put("b", "dir/k", slice(0, 1), PutOptions.NONE);
    assertFails("precondition-failed", "", () -> uploads.complete(upload, List.of(part)));
    assertThat(uploads.list("b", "dir/")).extracting(UploadInfo::size).containsExactly(100L);
    assertThat(uploads.list("b", "other/")).isEmpty();
    uploads.abort("b", upload.id());
    assertThat(tenant.usage("uploadBytes")).isZero();
    assertFails("no-such-upload", "", () -> uploads.putPart(upload, 2, slice(0, 1)));
  }

  private static Content slice(int from, int to) {
    return Content.ofBytes(Arrays.copyOfRange(BYTES, from, to));
  }
}

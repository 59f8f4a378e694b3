package dev.hapax.standalone.sdk;

import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.random;
import static dev.hapax.standalone.fixture.SdkSettings.assertFails;
import static dev.hapax.standalone.fixture.SdkSettings.read;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.ClientSettings;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.MultipartUpload;
import dev.hapax.sdk.PutOptions;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Folders;
import dev.hapax.standalone.fixture.Modes;
import dev.hapax.standalone.fixture.Relay;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** A file of four parts, put through connections that break. */
@ExtendWith(SharedServer.class)
@ParameterizedClass
@MethodSource(Modes.IN_TIME)
class ResumeIT {
  private static final int HALF = MIB / 2;
  private static final PutOptions OPTIONS =
      PutOptions.NONE.withContentType("text/x-test").withMetadata("colour", "red").ifNew();

  @Parameter BucketMode mode;
  @TempDir Path home;
  private final byte[] bytes = random(1, 3 * MIB + 100);
  private Tenant tenant;
  private Relay relay;
  private ClientSettings settings;
  private HapaxClient hapax;
  private Path file;

  @BeforeEach
  void connect(Tenant newTenant) throws IOException {
    tenant = newTenant;
    relay = new Relay(tenant.server());
    settings =
        SdkSettings.keyed(tenant, home)
            .with("HAPAX_URL", relay.url())
            .with("HAPAX_PART_SIZE", "1M");
    hapax = new HapaxClient(settings);
    hapax.createBucket("b", mode);
    file = Files.write(home.resolve("file"), bytes);
  }

  @AfterEach
  void close() throws IOException {
    hapax.close();
    relay.close();
  }

  @Test
  void finishedPartsAreNotSentAgainEvenAfterATornJournalLine() throws IOException {
    interruptInTheThirdPart();
    Path journal = journals().getFirst();
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(journal)))
        .isEqualTo("rw-------");
    Files.writeString(journal, "{\"part\":3,\"si", StandardOpenOption.APPEND);
    put(OPTIONS);
    assertPartsSent(1);
    assertStoredAndTidy();
  }

  @Test
  void anEditThatKeepsSizeAndTimeIsNotStitched() throws IOException {
    interruptInTheThirdPart();
    editFirstAndLastPart();
    put(OPTIONS);
    assertPartsSent(2);
    assertStoredAndTidy();
  }

  @Test
  void anEditDuringTheUploadStoresNothing() throws IOException {
    var edited = new AtomicBoolean();
    assertThatThrownBy(() ->
            hapax.putFile(
                "b",
                "k",
                file,
                OPTIONS,
                position -> {
                  if (position > 2 * MIB && !edited.getAndSet(true)) {
                    editFirstAndLastPart();
                  }
                }))
        .hasMessageContaining("changed");
    assertThat(tenant.usage("objects")).isZero();
    put(OPTIONS);
    assertStoredAndTidy();
  }

  @Test
  void aPartThatSomebodyElseReplacedIsNotJoined() throws IOException {
    interruptInTheThirdPart();
    hapax
        .uploads()
        .putPart(
            new MultipartUpload("b", "k", uploadId(), OPTIONS), 1, Content.ofBytes(new byte[MIB]));
    put(OPTIONS);
    assertStoredAndTidy();
  }

  @Test
  void aDroppedUploadStartsAfresh() throws IOException {
    interruptInTheThirdPart();
    tenant.call("DELETE", "/v1/buckets/b/uploads/" + uploadId()).expect(204);
    put(OPTIONS);
    assertStoredAndTidy();
  }

  @Test
  void otherMetadataReplacesTheEarlierUpload() throws IOException {
    relay.cutAfter(MIB + HALF);
    assertFails("unavailable", "", () -> put(OPTIONS.withMetadata("colour", "blue")));
    relay.mend();
    put(OPTIONS);
    assertStoredAndTidy();
  }

  @Test
  void aLostAnswerToTheCompletionDoesNotFailTheCondition() throws IOException {
    relay.loseAnswerWhen(() -> tenant.usage("objects") == 1);
    assertFails("unavailable", "", () -> put(OPTIONS));
    relay.mend();
    put(OPTIONS);
    assertPartsSent(0);
    assertStoredAndTidy();
  }

  @Test
  void aFailedConditionSendsNothingAndFreesTheParts() throws IOException {
    interruptInTheThirdPart();
    hapax.put("b", "k", Content.ofBytes(new byte[1]), PutOptions.NONE);
    assertFails("precondition-failed", "", () -> put(OPTIONS));
    assertPartsSent(0);
    assertTidy();
  }

  @Test
  void aJournalThatNobodyCameBackToGoesWithItsUpload() throws IOException {
    interruptInTheThirdPart();
    Files.setLastModifiedTime(
        journals().getFirst(), FileTime.from(Instant.now().minus(Duration.ofDays(8))));
    hapax.putFile("b", "another", file, OPTIONS);
    assertTidy();
  }

  @Test
  void anExceededQuotaFreesTheParts(Admin admin) throws IOException {
    tenant = admin.newTenantWithQuota(2 * MIB);
    settings = SdkSettings.keyed(tenant, home.resolve("small")).with("HAPAX_PART_SIZE", "1M");
    try (var small = new HapaxClient(settings)) {
      small.createBucket("b", mode);
    }
    assertFails("quota-exceeded", "", () -> put(OPTIONS));
    assertTidy();
  }

  /** With a new client, which knows only what is on disk. */
  private void put(PutOptions options) throws IOException {
    try (var client = new HapaxClient(settings)) {
      client.putFile("b", "k", file, options);
    }
  }

  private void interruptInTheThirdPart() {
    relay.cutAfter(2 * MIB + HALF);
    assertFails("unavailable", "", () -> put(OPTIONS));
    relay.mend();
    assertThat(tenant.usage("uploadBytes")).isEqualTo(2L * MIB);
  }

  private void editFirstAndLastPart() {
    bytes[0]++;
    bytes[bytes.length - 1]++;
    try {
      FileTime before = Files.getLastModifiedTime(file);
      Files.write(file, bytes, StandardOpenOption.WRITE);
      Files.setLastModifiedTime(file, before);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String uploadId() {
    return tenant.call("GET", "/v1/buckets/b/uploads").json().at("/uploads/0/id").stringValue();
  }

  private List<Path> journals() throws IOException {
    return Folders.files(settings.folder().resolve("uploads"));
  }

  /** The last part is too small to count. */
  private void assertPartsSent(long parts) {
    // Of a part that has changed, a client-encrypted bucket needs only the chunks that have.
    long least = mode == BucketMode.CLIENT_ENCRYPTED ? 0 : parts * MIB;
    assertThat(relay.bytesSent()).isBetween(least, parts * MIB + HALF);
  }

  private void assertStoredAndTidy() throws IOException {
    try (var client = new HapaxClient(settings)) {
      assertThat(Arrays.mismatch(read(client, "b", "k"), bytes)).isEqualTo(-1);
      assertThat(client.head("b", "k").metadata()).isEqualTo(OPTIONS.metadata());
    }
    assertTidy();
  }

  private void assertTidy() throws IOException {
    assertThat(tenant.usage("uploads")).isZero();
    assertThat(journals()).isEmpty();
  }
}

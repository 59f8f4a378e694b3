package dev.hapax.s3.object;

import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.object.Retention;
import dev.hapax.protocol.object.Tags;
import dev.hapax.protocol.object.VersionState;
import dev.hapax.s3.call.Call;
import dev.hapax.s3.call.Operations;
import dev.hapax.s3.store.Found;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.Texts;
import dev.hapax.s3.wire.XmlIn;
import dev.hapax.s3.wire.XmlOut;
import java.time.Clock;

/** What can change on a version: its tags, its retention and its legal hold. */
public final class VersionOperations {
  private final Clock clock;

  public VersionOperations(Clock clock) {
    this.clock = clock;
  }

  public void addTo(Operations operations) {
    operations.add(
        "GetObjectTagging",
        "GET /bucket/key?tagging versionId",
        call -> call.send(TagSets.toXml(find(call, Scope.Action.READ).tags())));
    operations.add(
        "PutObjectTagging",
        "PUT /bucket/key?tagging versionId",
        call -> tag(call, TagSets.ofObject(call.xml("Tagging")), 200));
    operations.add(
        "DeleteObjectTagging",
        "DELETE /bucket/key?tagging versionId",
        call -> tag(call, Tags.getDefaultInstance(), 204));
    operations.add(
        "GetObjectRetention",
        "GET /bucket/key?retention versionId",
        VersionOperations::getRetention);
    operations.add("PutObjectRetention", "PUT /bucket/key?retention versionId", this::putRetention);
    operations.add(
        "GetObjectLegalHold",
        "GET /bucket/key?legal-hold versionId",
        call ->
            call.send(
                new XmlOut("LegalHold").add("Status", lockOf(call).getLegalHold() ? "ON" : "OFF")));
    operations.add(
        "PutObjectLegalHold",
        "PUT /bucket/key?legal-hold versionId",
        VersionOperations::putLegalHold);
  }

  private static void tag(Call call, Tags tags, int status) {
    find(call, Scope.Action.WRITE).setTags(tags);
    call.sendNothing(status);
  }

  private static void getRetention(Call call) {
    Retention retention = lockOf(call).getRetention();
    if (retention.getMode() == Retention.Mode.NONE) {
      throw new S3Error(404, "NoSuchObjectLockConfiguration", "the version has no retention");
    }
    call.send(
        new XmlOut("Retention")
            .add("Mode", retention.getMode())
            .add("RetainUntilDate", Texts.time(retention.getUntilMillis())));
  }

  /** An empty one lifts the retention. */
  private void putRetention(Call call) {
    XmlIn xml = call.xml("Retention", "ObjectLockRetention").withOnly("Mode", "RetainUntilDate");
    requireLock(call);
    Retention retention =
        xml.children().isEmpty()
            ? Retention.getDefaultInstance()
            : ObjectHeaders.retention(
                xml.required("Mode").either("GOVERNANCE", "COMPLIANCE")
                    ? Retention.Mode.GOVERNANCE
                    : Retention.Mode.COMPLIANCE,
                xml.required("RetainUntilDate").text(),
                clock);
    find(call, Scope.Action.WRITE).setRetention(retention, call.bypassesGovernance());
    call.sendNothing(200);
  }

  private static void putLegalHold(Call call) {
    boolean on =
        call.xml("LegalHold", "ObjectLockLegalHold")
            .withOnly("Status")
            .required("Status")
            .either("ON", "OFF");
    find(call, Scope.Action.WRITE).setLegalHold(on);
    call.sendNothing(200);
  }

  private static VersionState lockOf(Call call) {
    requireLock(call);
    return find(call, Scope.Action.READ).entry().versionState();
  }

  private static void requireLock(Call call) {
    if (!call.store().buckets().find(call.bucket()).hasLock()) {
      throw S3Error.badRequest("the bucket does not have object lock");
    }
  }

  private static Found find(Call call, Scope.Action purpose) {
    Found found = Lookups.existing(call.store(), call.name(), purpose);
    ObjectHeaders.sendVersion(call.exchange(), found.entry());
    return found;
  }
}

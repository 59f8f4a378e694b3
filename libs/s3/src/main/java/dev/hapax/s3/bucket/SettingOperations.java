package dev.hapax.s3.bucket;

import dev.hapax.protocol.bucket.BucketChange;
import dev.hapax.protocol.bucket.BucketSettings;
import dev.hapax.protocol.bucket.Cors;
import dev.hapax.protocol.bucket.EncryptionOptions;
import dev.hapax.protocol.bucket.ObjectLock;
import dev.hapax.protocol.bucket.Versioning;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.object.Retention;
import dev.hapax.protocol.object.Tags;
import dev.hapax.s3.call.Call;
import dev.hapax.s3.call.Operations;
import dev.hapax.s3.object.Encryption;
import dev.hapax.s3.object.TagSets;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.XmlIn;
import dev.hapax.s3.wire.XmlOut;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A bucket's versioning, object lock, tags, CORS rules, lifecycle and default encryption. */
public final class SettingOperations {
  public static final int MAX_RETENTION_YEARS = 100;

  private static final int MAX_BUCKET_TAGS = 50;

  /** A setting that may be missing, and can be deleted. */
  private record Setting(
      String name,
      String parameter,
      String missingCode,
      Function<Call, BucketChange.Builder> parse,
      Function<BucketSettings, Optional<XmlOut>> show,
      BucketChange.Builder cleared) {}

  private SettingOperations() {}

  public static void addTo(Operations operations) {
    operations.add(
        "GetBucketVersioning", "GET /bucket?versioning", SettingOperations::getVersioning);
    operations.add(
        "PutBucketVersioning",
        "PUT /bucket?versioning",
        call -> change(call, versioningIn(call), 200));
    operations.add(
        "GetObjectLockConfiguration", "GET /bucket?object-lock", SettingOperations::getLock);
    operations.add(
        "PutObjectLockConfiguration",
        "PUT /bucket?object-lock",
        call -> change(call, lockIn(call), 200));
    LifecycleOperations.addTo(operations);
    for (Setting setting : settings()) {
      String path = " /bucket?" + setting.parameter();
      operations.add(
          "GetBucket" + setting.name(),
          "GET" + path,
          call ->
              call.send(
                  setting
                      .show()
                      .apply(call.store().buckets().settings(call.bucket()))
                      .orElseThrow(() ->
                          new S3Error(
                              404,
                              setting.missingCode(),
                              "the bucket has no " + setting.parameter() + " setting"))));
      operations.add(
          "PutBucket" + setting.name(),
          "PUT" + path,
          call -> change(call, setting.parse().apply(call), 200));
      operations.add(
          "DeleteBucket" + setting.name(),
          "DELETE" + path,
          call -> change(call, setting.cleared().clone(), 204));
    }
  }

  private static List<Setting> settings() {
    return List.of(
        new Setting(
            "Tagging",
            "tagging",
            "NoSuchTagSet",
            call ->
                BucketChange.newBuilder()
                    .setTags(TagSets.parse(call.xml("Tagging"), MAX_BUCKET_TAGS)),
            it ->
                Optional.of(it.getTags())
                    .filter(tags -> tags.getTagsCount() > 0)
                    .map(TagSets::toXml),
            BucketChange.newBuilder().setTags(Tags.getDefaultInstance())),
        new Setting(
            "Cors",
            "cors",
            "NoSuchCORSConfiguration",
            call -> BucketChange.newBuilder().setCors(CorsXml.parse(call.xml("CORSConfiguration"))),
            it ->
                Optional.of(it.getCors())
                    .filter(cors -> cors.getRulesCount() > 0)
                    .map(CorsXml::toXml),
            BucketChange.newBuilder().setCors(Cors.getDefaultInstance())),
        new Setting(
            "Encryption",
            "encryption",
            "ServerSideEncryptionConfigurationNotFoundError",
            SettingOperations::encryptionIn,
            it ->
                it.getEncryption()
                    ? Optional.of(encryptionXml(it.getEncryptionOptions()))
                    : Optional.empty(),
            BucketChange.newBuilder().setEncryption(false)));
  }

  private static void change(Call call, BucketChange.Builder change, int status) {
    call.store().buckets().configure(call.bucket(), change.build());
    call.sendNothing(status);
  }

  private static void getVersioning(Call call) {
    Bucket bucket = call.store().buckets().find(call.bucket());
    Versioning versioning = bucket.getVersioning();
    call.send(
        new XmlOut("VersioningConfiguration")
            .addIf(
                versioning != Versioning.OFF,
                "Status",
                versioning == Versioning.ENABLED ? "Enabled" : "Suspended")
            .addIf(bucket.getShowsMfaDelete(), "MfaDelete", "Disabled"));
  }

  private static BucketChange.Builder versioningIn(Call call) {
    XmlIn xml = call.xml("VersioningConfiguration").withOnly("Status", "MfaDelete");
    if (xml.child("MfaDelete").filter(it -> it.either("Enabled", "Disabled")).isPresent()) {
      throw S3Error.notImplemented("MFA delete");
    }
    return BucketChange.newBuilder()
        .setShowsMfaDelete(xml.child("MfaDelete").isPresent())
        .setVersioning(
            xml.required("Status").either("Enabled", "Suspended")
                ? Versioning.ENABLED
                : Versioning.SUSPENDED);
  }

  private static void getLock(Call call) {
    Bucket bucket = call.store().buckets().find(call.bucket());
    if (!bucket.hasLock()) {
      throw new S3Error(
          404, "ObjectLockConfigurationNotFoundError", "the bucket does not have object lock");
    }
    ObjectLock lock = bucket.getLock();
    XmlOut xml = new XmlOut("ObjectLockConfiguration").add("ObjectLockEnabled", "Enabled");
    if (lock.getMode() != Retention.Mode.NONE) {
      xml.group(
          "Rule",
          () ->
              xml.group(
                  "DefaultRetention",
                  () ->
                      xml.add("Mode", lock.getMode())
                          .addIf(lock.getDays() > 0, "Days", lock.getDays())
                          .addIf(lock.getYears() > 0, "Years", lock.getYears())));
    }
    call.send(xml);
  }

  private static BucketChange.Builder lockIn(Call call) {
    XmlIn xml = call.xml("ObjectLockConfiguration").withOnly("ObjectLockEnabled", "Rule");
    if (!xml.textOf("ObjectLockEnabled").equals(Optional.of("Enabled"))) {
      throw S3Error.badXml("ObjectLockEnabled must be Enabled");
    }
    ObjectLock.Builder lock = ObjectLock.newBuilder();
    xml.child("Rule")
        .ifPresent(rule -> {
          XmlIn retention =
              rule.withOnly("DefaultRetention")
                  .required("DefaultRetention")
                  .withOnly("Mode", "Days", "Years");
          if (retention.child("Days").isPresent() == retention.child("Years").isPresent()) {
            throw S3Error.badXml("DefaultRetention has either Days or Years");
          }
          lock.setMode(
              retention.required("Mode").either("GOVERNANCE", "COMPLIANCE")
                  ? Retention.Mode.GOVERNANCE
                  : Retention.Mode.COMPLIANCE);
          retention
              .child("Days")
              .ifPresent(it -> lock.setDays(period(it, 365 * MAX_RETENTION_YEARS)));
          retention.child("Years").ifPresent(it -> lock.setYears(period(it, MAX_RETENTION_YEARS)));
        });
    return BucketChange.newBuilder().setLock(lock);
  }

  private static int period(XmlIn element, int most) {
    if (element.number() < 1 || element.number() > most) {
      throw new S3Error(
          400, "InvalidRetentionPeriod", element.name() + " must be from 1 to " + most);
    }
    return (int) element.number();
  }

  private static BucketChange.Builder encryptionIn(Call call) {
    XmlIn rule =
        call.xml("ServerSideEncryptionConfiguration")
            .withOnly("Rule")
            .required("Rule")
            .withOnly("ApplyServerSideEncryptionByDefault", "BucketKeyEnabled");
    XmlIn byDefault = rule.required("ApplyServerSideEncryptionByDefault");
    Encryption.requireOurs(byDefault.required("SSEAlgorithm").text());
    byDefault.withOnly("SSEAlgorithm");
    EncryptionOptions.Builder options = EncryptionOptions.newBuilder();
    rule.child("BucketKeyEnabled")
        .ifPresent(it -> options.setBucketKey(it.either("true", "false")));
    return BucketChange.newBuilder().setEncryption(true).setEncryptionOptions(options);
  }

  private static XmlOut encryptionXml(EncryptionOptions options) {
    var xml = new XmlOut("ServerSideEncryptionConfiguration");
    return xml.group(
        "Rule",
        () ->
            xml.group(
                    "ApplyServerSideEncryptionByDefault",
                    () -> xml.add("SSEAlgorithm", Encryption.AES))
                .addIf(options.hasBucketKey(), "BucketKeyEnabled", options.getBucketKey()));
  }
}

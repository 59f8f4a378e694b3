package dev.hapax.s3.bucket;

import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.s3.call.Call;
import dev.hapax.s3.call.Operations;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.S3Request;
import dev.hapax.s3.wire.Texts;
import dev.hapax.s3.wire.XmlIn;
import dev.hapax.s3.wire.XmlOut;
import java.util.List;
import java.util.regex.Pattern;

/** Making, finding and removing buckets. */
public final class BucketOperations {
  private static final int MAX_BUCKETS_IN_PAGE = 10_000;

  /** S3 writes this one as an empty location. */
  private static final String DEFAULT_REGION = "us-east-1";

  /** S3's rule, which is stricter than the store's: the name must do in a host name. */
  private static final Pattern NEW_NAME =
      Pattern.compile(
          "(?!\\d+(\\.\\d+){3}$)(?!.*(\\.\\.|\\.-|-\\.))[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]");

  private BucketOperations() {}

  public static void addTo(Operations operations) {
    operations.add(
        "ListBuckets", "GET / prefix max-buckets continuation-token", BucketOperations::list);
    operations.add("CreateBucket", "PUT /bucket", BucketOperations::create);
    operations.add(
        "HeadBucket",
        "HEAD /bucket",
        call -> {
          String region = regionOf(call);
          call.exchange()
              .setHeader("x-amz-bucket-region", region.isEmpty() ? DEFAULT_REGION : region);
          call.sendNothing(200);
        });
    operations.add(
        "GetBucketLocation",
        "GET /bucket?location",
        call -> call.send(new XmlOut("LocationConstraint").text(regionOf(call))));
    operations.add(
        "DeleteBucket",
        "DELETE /bucket",
        call -> {
          call.store().buckets().delete(call.bucket());
          call.sendNothing(204);
        });
  }

  private static void list(Call call) {
    S3Request request = call.request();
    String prefix = request.parameter("prefix").orElse("");
    String after = request.parameter("continuation-token").orElse("");
    int limit = Math.max(1, request.count("max-buckets").orElse(MAX_BUCKETS_IN_PAGE));
    List<Bucket> rest =
        call.store().buckets().list().stream()
            .filter(it -> it.getName().startsWith(prefix) && it.getName().compareTo(after) > 0)
            .toList();
    var xml = new XmlOut("ListAllMyBucketsResult");
    xml.owner("Owner", call.store().owner()).addIf(!prefix.isEmpty(), "Prefix", prefix);
    xml.group(
        "Buckets",
        () ->
            rest.stream()
                .limit(limit)
                .forEach(it ->
                    xml.group(
                        "Bucket",
                        () ->
                            xml.add("Name", it.getName())
                                .add("CreationDate", Texts.time(it.getCreatedMillis())))));
    if (rest.size() > limit) {
      xml.add("ContinuationToken", rest.get(limit - 1).getName());
    }
    call.send(xml);
  }

  /** The store answers for every region, so any location will do. */
  private static void create(Call call) {
    if (!NEW_NAME.matcher(call.bucket()).matches()) {
      throw new S3Error(
          400,
          "InvalidBucketName",
          "a bucket name has 3 to 63 of a-z, 0-9, '.' and '-', and is a valid host name but no IP address");
    }
    call.store()
        .buckets()
        .create(
            call.bucket(),
            regionIn(call),
            call.request().isTrue("x-amz-bucket-object-lock-enabled"));
    call.exchange().setHeader("Location", "/" + call.bucket());
    call.sendNothing(200);
  }

  private static String regionIn(Call call) {
    byte[] body = call.body(call.request(), Call.SHORT_XML_BYTES);
    if (body.length == 0) {
      return "";
    }
    String region =
        XmlIn.parse(body, "CreateBucketConfiguration")
            .withOnly("LocationConstraint")
            .textOf("LocationConstraint")
            .orElse("")
            .strip();
    // It comes back in a header.
    if (!region.matches("[ -~]{0,255}")) {
      throw new S3Error(
          400, "InvalidLocationConstraint", "a region has up to 255 printable ASCII characters");
    }
    return region.equals(DEFAULT_REGION) ? "" : region;
  }

  private static String regionOf(Call call) {
    return call.store().buckets().find(call.bucket()).getRegion();
  }
}

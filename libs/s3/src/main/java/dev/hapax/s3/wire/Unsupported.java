package dev.hapax.s3.wire;

import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The headers that ask for something that Hapax lacks. Ignoring one would be a silent lie. */
public final class Unsupported {
  public static final String ACLS =
      "ACLs other than private, or bucket policies; give out limited access keys instead";
  public static final String KMS =
      "SSE-KMS; every object is encrypted, and SSE-C takes a key of your own";

  /** Maps the start of a header's name to the feature that it asks for. */
  private static final Map<String, String> HEADERS =
      Map.of(
          "x-amz-grant-", ACLS,
          "x-amz-server-side-encryption-aws-kms-", KMS,
          "x-amz-server-side-encryption-context", KMS,
          "x-amz-website-redirect-location", "web sites",
          "x-amz-write-offset-bytes", "appending to an object",
          "x-amz-rename-source", "renaming an object",
          "x-amz-mfa", "MFA delete",
          "x-amz-security-token", "session tokens; unset AWS_SESSION_TOKEN");

  /** A bucket and its objects have one owner, so these all mean the same. */
  private static final Set<String> PRIVATE =
      Set.of("private", "bucket-owner-full-control", "bucket-owner-read");

  private Unsupported() {}

  public static void refuseIn(Fields fields) {
    for (String name : fields.names()) {
      HEADERS.forEach((start, what) -> {
        if (name.startsWith(start)) {
          throw S3Error.notImplemented(what);
        }
      });
    }
    if (Stream.of("x-amz-acl", "acl")
        .flatMap(it -> fields.get(it).stream())
        .anyMatch(it -> !it.isEmpty() && !PRIVATE.contains(it))) {
      throw S3Error.notImplemented(ACLS);
    }
    if (fields.get("x-amz-storage-class").filter(it -> !it.equals("STANDARD")).isPresent()) {
      throw S3Error.notImplemented("storage classes other than STANDARD");
    }
    if (fields
        .get("x-amz-object-ownership")
        .filter(it -> !it.equals("BucketOwnerEnforced"))
        .isPresent()) {
      throw S3Error.notImplemented(ACLS);
    }
  }
}

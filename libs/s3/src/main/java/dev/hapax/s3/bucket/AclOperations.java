package dev.hapax.s3.bucket;

import dev.hapax.protocol.catalog.Scope;
import dev.hapax.s3.call.Call;
import dev.hapax.s3.call.Operations;
import dev.hapax.s3.object.Lookups;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.Unsupported;
import dev.hapax.s3.wire.XmlIn;
import dev.hapax.s3.wire.XmlOut;
import java.util.List;
import java.util.Optional;

/** ACLs, as far as tools ask for them in passing: everything is private, and stays so. */
public final class AclOperations {
  private static final String GRANTEE =
      "Grantee xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\" xsi:type=\"CanonicalUser\"";

  private AclOperations() {}

  public static void addTo(Operations operations) {
    operations.add("GetBucketAcl", "GET /bucket?acl", AclOperations::get);
    operations.add("PutBucketAcl", "PUT /bucket?acl", AclOperations::put);
    operations.add("GetObjectAcl", "GET /bucket/key?acl versionId", AclOperations::get);
    operations.add("PutObjectAcl", "PUT /bucket/key?acl versionId", AclOperations::put);
  }

  private static void get(Call call) {
    requireExists(call, Scope.Action.READ);
    String owner = call.store().owner();
    var xml = new XmlOut("AccessControlPolicy");
    xml.owner("Owner", owner)
        .group(
            "AccessControlList",
            () ->
                xml.group(
                    "Grant", () -> xml.owner(GRANTEE, owner).add("Permission", "FULL_CONTROL")));
    call.send(xml);
  }

  private static void put(Call call) {
    requireExists(call, Scope.Action.WRITE);
    byte[] body = call.body(call.request(), Call.SHORT_XML_BYTES);
    if (body.length > 0) {
      List<XmlIn> grants =
          XmlIn.parse(body, "AccessControlPolicy").required("AccessControlList").all("Grant");
      if (grants.size() != 1
          || !grants.getFirst().textOf("Permission").equals(Optional.of("FULL_CONTROL"))
          || !grants
              .getFirst()
              .required("Grantee")
              .textOf("ID")
              .equals(Optional.of(call.store().owner()))) {
        throw S3Error.notImplemented(Unsupported.ACLS);
      }
    }
    call.sendNothing(200);
  }

  private static void requireExists(Call call, Scope.Action purpose) {
    if (call.key().isEmpty()) {
      call.store().buckets().requireExists(call.bucket());
    } else {
      Lookups.existing(call.store(), call.name(), purpose);
    }
  }
}

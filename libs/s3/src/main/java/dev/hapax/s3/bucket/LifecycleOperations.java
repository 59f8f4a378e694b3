package dev.hapax.s3.bucket;

import dev.hapax.protocol.bucket.BucketChange;
import dev.hapax.protocol.bucket.Lifecycle;
import dev.hapax.s3.call.Call;
import dev.hapax.s3.call.Operations;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.XmlIn;

/** A bucket's lifecycle rules, which unlike its other settings come with a header. */
final class LifecycleOperations {
  private static final String MINIMUM = "x-amz-transition-default-minimum-object-size";
  private static final String FIXED = "all_storage_classes_128K";
  private static final String VARIES = "varies_by_storage_class";
  private static final int MAX_XML_BYTES = 512 * 1024;

  private LifecycleOperations() {}

  static void addTo(Operations operations) {
    operations.add("GetBucketLifecycle", "GET /bucket?lifecycle", LifecycleOperations::get);
    operations.add("PutBucketLifecycle", "PUT /bucket?lifecycle", LifecycleOperations::put);
    operations.add(
        "DeleteBucketLifecycle",
        "DELETE /bucket?lifecycle",
        call -> {
          store(call, Lifecycle.getDefaultInstance());
          call.sendNothing(204);
        });
  }

  private static void get(Call call) {
    Lifecycle lifecycle = call.store().buckets().lifecycle(call.bucket());
    if (lifecycle.getRulesCount() == 0) {
      throw new S3Error(404, "NoSuchLifecycleConfiguration", "the bucket has no lifecycle setting");
    }
    sendMinimum(call, lifecycle);
    call.send(LifecycleXml.toXml(lifecycle));
  }

  private static void put(Call call) {
    Lifecycle rules =
        LifecycleXml.parse(
            XmlIn.parse(
                call.body(call.request(), MAX_XML_BYTES),
                "LifecycleConfiguration",
                "BucketLifecycleConfiguration"));
    String minimum = call.request().get(MINIMUM).orElse(FIXED);
    if (!minimum.equals(FIXED) && !minimum.equals(VARIES)) {
      throw S3Error.badArgument(MINIMUM + " must be " + FIXED + " or " + VARIES);
    }
    Lifecycle lifecycle =
        rules.toBuilder().setTransitionMinimumVaries(minimum.equals(VARIES)).build();
    store(call, lifecycle);
    sendMinimum(call, lifecycle);
    call.sendNothing(200);
  }

  private static void store(Call call, Lifecycle lifecycle) {
    call.store()
        .buckets()
        .configure(call.bucket(), BucketChange.newBuilder().setLifecycle(lifecycle).build());
  }

  /** Nothing has a transition here, but OpenTofu waits until the header comes back. */
  private static void sendMinimum(Call call, Lifecycle lifecycle) {
    call.exchange().setHeader(MINIMUM, lifecycle.getTransitionMinimumVaries() ? VARIES : FIXED);
  }
}

package dev.hapax.cli.sync;

import dev.hapax.cli.objects.Location;
import dev.hapax.cli.output.Failure;
import java.nio.file.Path;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Which of a sync's two arguments is the folder, and which the bucket. */
record SyncSides(Path folder, Location remote, boolean upload) {
  private static final Pattern STARTS_WITH_BUCKET =
      Pattern.compile("(?s)[a-z0-9][a-z0-9._-]{0,62}(/.*)?");

  /** The form of the arguments decides. The disk is consulted only if both are ambiguous. */
  static SyncSides of(String source, String target, Predicate<String> existsLocally) {
    if (source.isEmpty() || target.isEmpty()) {
      throw Failure.usage("a side is empty");
    }
    boolean upload;
    if (isMarked(source) || isMarked(target)) {
      if (isMarked(source) && isMarked(target)) {
        throw Failure.usage("one side must be a local folder");
      }
      upload = isMarked(target);
    } else if (!mayBeBucket(source) || !mayBeBucket(target)) {
      if (!mayBeBucket(source) && !mayBeBucket(target)) {
        throw Failure.usage("one side must be a bucket, as in hapax://BUCKET/PREFIX");
      }
      upload = mayBeBucket(target);
    } else {
      upload = existsLocally.test(source);
      if (upload && existsLocally.test(target)) {
        throw Failure.usage(
            "both "
                + source
                + " and "
                + target
                + " exist here; write the bucket as hapax://BUCKET/PREFIX");
      }
    }
    return new SyncSides(
        Path.of(upload ? source : target),
        Location.parse(upload ? target : source).asFolder(),
        upload);
  }

  private static boolean isMarked(String side) {
    return side.startsWith(Location.SCHEME);
  }

  private static boolean mayBeBucket(String side) {
    return STARTS_WITH_BUCKET.matcher(side).matches();
  }
}

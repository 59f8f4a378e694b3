package dev.hapax.simulation;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** A few contents made of fewer blocks, so that uploads share all, some or none of their chunks. */
final class ContentPool {
  private static final int BLOCKS = 7;
  private static final int SMALL = 5;
  private static final int LARGE = 1;
  private static final int LONGEST_EDIT = 200;

  private final Run run;
  private final List<ByteString> blocks;
  private final List<ByteString> small;
  private final List<ByteString> large;

  ContentPool(Run run) {
    this.run = run;
    blocks =
        Stream.generate(() -> Bytes.random(run.random.nextInt(Limits.TINY_BYTES + 1, 20_000)))
            .limit(BLOCKS)
            .toList();
    small = Stream.generate(() -> join(run.random.nextInt(1, 3))).limit(SMALL).toList();
    large = Stream.generate(this::makeLarge).limit(LARGE).toList();
  }

  ByteString draw() {
    return switch (run.random.nextInt(10)) {
      case 0 -> run.pick(blocks).substring(0, run.pick(List.of(0, 1, 700, Limits.TINY_BYTES)));
      case 1 -> run.pick(large);
      // Nothing else keeps its chunks alive by luck.
      case 2, 3 -> Bytes.random(Limits.TINY_BYTES + 1);
      default -> run.pick(small);
    };
  }

  /** Returns new bytes, just enough of them for an upload to be compared with its parent. */
  ByteString newDocument() {
    return Bytes.random(Limits.SMALL_BYTES + run.random.nextInt(10_000, 100_000));
  }

  /** Replaces a few short ranges by others of a different length. */
  ByteString edit(ByteString document) {
    ByteString edited = document;
    for (int edits = run.random.nextInt(1, 6); edits > 0; edits--) {
      int at = run.random.nextInt(edited.size() - LONGEST_EDIT);
      edited =
          edited
              .substring(0, at)
              .concat(Bytes.random(run.random.nextInt(1, LONGEST_EDIT)))
              .concat(edited.substring(at + run.random.nextInt(LONGEST_EDIT)));
    }
    return flat(edited);
  }

  /** All that are shared and have chunks. */
  List<ByteString> all() {
    return Stream.concat(small.stream(), large.stream()).toList();
  }

  private ByteString join(int count) {
    return flat(ByteString.copyFrom(Stream.generate(() -> run.pick(blocks)).limit(count).toList()));
  }

  /** Repeats itself, which is cheap and makes its windows share chunks. Its end differs. */
  private ByteString makeLarge() {
    ByteString period = join(2);
    ByteString start =
        ByteString.copyFrom(Collections.nCopies(Limits.SMALL_BYTES / period.size() + 1, period));
    return flat(start.concat(join(run.random.nextInt(1, 6))));
  }

  private static ByteString flat(ByteString bytes) {
    return Bytes.detach(bytes);
  }
}

package dev.hapax.enclave;

import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static dev.hapax.enclave.rig.Samples.exact;
import static dev.hapax.enclave.rig.Samples.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.rig.HostRead;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.MemoryShard;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Lane;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.calls.FeedResult;
import dev.hapax.protocol.calls.PackResult;
import dev.hapax.protocol.calls.Plan;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.recipe.Segment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LimitsTest {
  private static final ByteString ZEROS = Bytes.wrap(new byte[Limits.MAX_FEED_BYTES]);

  private final MemoryHost host = new MemoryHost(1, 0);
  private final Enclave dedup = host.enclaves.dedup();
  private final ByteString zone = host.enclaves.newZone(exact());
  private final ObjectName name = host.newName(zone);

  @Test
  void openUploadsAndReadsAreBounded() {
    Recipe recipe = host.put(name, Bytes.of(1));
    List<HostUpload> uploads =
        Stream.generate(() -> host.begin(name)).limit(Limits.MAX_TRANSFERS).toList();
    List<HostRead> reads =
        Stream.generate(() -> host.open(name, recipe)).limit(Limits.MAX_TRANSFERS).toList();
    assertRefused(Reason.UNAVAILABLE, () -> host.begin(name));
    assertRefused(Reason.UNAVAILABLE, () -> host.open(name, recipe));
    uploads.getFirst().close();
    reads.getFirst().close();
    assertThat(host.get(name, host.put(name, Bytes.of(2)))).isEqualTo(Bytes.of(2));
  }

  @Test
  void blocksMetadataAndPendingWindowsAreBounded() {
    Metadata large = Metadata.newBuilder().setContentType("x".repeat(30_000)).build();
    assertRefused(Reason.INVALID, () -> new HostUpload(host, name, large));
    HostUpload upload = host.begin(name);
    assertRefused(Reason.INVALID, () -> upload.flush(ZEROS.concat(Bytes.of(0))));
    List<Window> open =
        Stream.generate(() -> upload.flush(ZEROS)).limit(Limits.MAX_PENDING_WINDOWS).toList();
    assertRefused(Reason.INVALID, () -> upload.flush(ZEROS));
    upload.complete(open.getFirst());
    assertThat(upload.flush(ZEROS).getNumber()).isEqualTo(Limits.MAX_PENDING_WINDOWS);
  }

  @Test
  void aLongUploadsWindowsGrowOnce() {
    HostUpload upload = host.begin(name);
    List<Integer> closedAtMib = new ArrayList<>();
    for (int mib = 1; mib <= 270; mib++) {
      FeedResult fed = upload.feed(ZEROS, false, false);
      if (fed.hasWindow()) {
        upload.complete(fed.getWindow());
        closedAtMib.add(mib);
      }
    }

    assertThat(closedAtMib).containsExactly(32, 64, 96, 128, 192, 256);
  }

  @Test
  void aWholeWindowForOneShardFitsInAMessage() {
    HostUpload upload = host.begin(name);
    for (int mib = 0; mib < 128; mib++) {
      FeedResult fed = upload.feed(ZEROS, false, false);
      if (fed.hasWindow()) {
        upload.complete(fed.getWindow());
      }
    }
    // The block that fills a window can take it almost 1 MiB past its size.
    upload.feed(randomBytes(0, Limits.MAX_FEED_BYTES - 1), false, false);
    FeedResult fed = FeedResult.getDefaultInstance();
    for (int seed = 1; !fed.hasWindow(); seed++) {
      fed = upload.feed(randomBytes(seed, Limits.MAX_FEED_BYTES), false, false);
    }
    Window window = fed.getWindow();
    List<Segment> segments = upload.pack(window, 0, upload.offer(window.getParts(0)));

    assertThat(PackResult.newBuilder().addAllSegments(segments).build().getSerializedSize())
        .isBetween(2 * Limits.WINDOW_BYTES, Lane.MAX_MESSAGE_BYTES - Format.HEADER_BYTES);
  }

  @Test
  void stepsAreBounded() {
    HostRead read = host.open(name, host.put(name, Bytes.of(1)));
    assertRefused(Reason.INVALID, () -> read.plan(0, Limits.MAX_STEP_BYTES + 1));
    List<Plan.Step> open =
        Stream.generate(() -> read.plan(0, 1)).limit(Limits.MAX_OPEN_STEPS).toList();
    assertRefused(Reason.INVALID, () -> read.plan(0, 1));
    read.assemble(open.getFirst(), List.of());
    assertThat(read.range(0, 8)).isEqualTo(Bytes.of(1));
  }

  @Test
  void uploadMemoryRunsOutAndComesBackOnSealAndClose() {
    ByteString block = randomBytes(1, Limits.MAX_FEED_BYTES);
    HostUpload sealing = host.begin(name);
    sealing.feed(block, false, false);
    Window window = sealing.flush(block);
    // One block each, so that only the shared budget can refuse.
    List<HostUpload> holders = fillUploadMemory(block);
    assertThat((long) holders.size() * block.size())
        .isBetween(Limits.MAX_UPLOAD_MEMORY * 2 / 3, Limits.MAX_UPLOAD_MEMORY);
    sealing.complete(window);
    assertThat(fillUploadMemory(block)).isNotEmpty();
    holders.forEach(HostUpload::close);
    assertThat(fillUploadMemory(block)).hasSizeBetween(holders.size() - 1, holders.size() + 1);
  }

  private List<HostUpload> fillUploadMemory(ByteString block) {
    List<HostUpload> holders = new ArrayList<>();
    assertRefused(
        Reason.UNAVAILABLE,
        () -> {
          while (true) {
            HostUpload upload = host.begin(name);
            upload.feed(block, false, false);
            holders.add(upload);
          }
        });
    return holders;
  }

  @Test
  void tableMemoryRunsOutAndComesBack() {
    assertRefused(Reason.INVALID, () -> new MemoryShard(dedup, 0, 1, Limits.MAX_TOP_K + 1));
    assertRefused(Reason.INVALID, () -> new MemoryShard(dedup, 0, 257, 0));
    assertRefused(Reason.INVALID, () -> new MemoryShard(dedup, 1, 1, 0));
    var largest = new MemoryShard(dedup, 0, 1, Limits.MAX_TOP_K);
    assertRefused(Reason.UNAVAILABLE, () -> new MemoryShard(dedup, 0, 1, 600_000));
    largest.close();
    assertThat(new MemoryShard(dedup, 0, 1, 600_000).handle).isNotZero();
  }
}

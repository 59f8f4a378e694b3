package dev.hapax.enclave;

import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static dev.hapax.enclave.rig.Samples.exact;
import static dev.hapax.enclave.rig.Samples.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.MemoryShard;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.Answer;
import dev.hapax.protocol.shard.Offer;
import dev.hapax.protocol.shard.Receipt;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TamperedUploadTest {
  private static final ByteString DATA = randomBytes(1, 600_000);

  private final MemoryHost host = new MemoryHost(1, 0);
  private final MemoryShard shard = host.shards.getFirst();
  private final ByteString zone = host.enclaves.newZone(exact());
  private final ObjectName name = host.newName(zone);
  private final HostUpload upload = host.begin(name);
  private final Window window = upload.feedLast(DATA);
  private final Offer offer = window.getParts(0).getOffer();

  @Test
  void aChangedOfferIsRefused() {
    List<Offer.Builder> forged = new ArrayList<>();
    Samples.damaged(offer.getBox()).forEach(box -> forged.add(offer.toBuilder().setBox(box)));
    forged.add(offer.toBuilder().setId(Bytes.randomId()));
    forged.add(offer.toBuilder().setZoneId(host.enclaves.newZone(exact())));
    forged.forEach(it -> assertRefused(Reason.DAMAGED, () -> shard.answer(it.build())));
  }

  @Test
  void aChangedAnswerOrThatOfAnotherOfferIsRefused() {
    Answer answer = shard.answer(offer);
    List<Answer> forged = new ArrayList<>();
    Samples.damaged(answer.getBox())
        .forEach(box -> forged.add(answer.toBuilder().setBox(box).build()));
    forged.add(answer.toBuilder().setGeneration(1).build());
    forged.add(shard.answer(host.begin(name).feedLast(DATA).getParts(0).getOffer()));
    forged.forEach(it -> assertRefused(Reason.DAMAGED, () -> upload.pack(window, 0, it)));
    upload.complete(window);
    assertThat(host.get(name, upload.finish())).isEqualTo(DATA);
  }

  @Test
  void aChangedOrSwappedManifestIsRefused() {
    List<Segment> segments = upload.pack(window, 0, shard.answer(offer));
    List<ByteString> forged = new ArrayList<>(Samples.damaged(segments.get(0).getManifest()));
    forged.add(segments.get(1).getManifest());
    for (ByteString manifest : forged) {
      Segment changed = segments.get(0).toBuilder().setManifest(manifest).build();
      assertRefused(Reason.DAMAGED, () -> shard.register(zone, List.of(changed)));
    }
  }

  @Test
  void aChangedSwappedOrMissingReceiptIsRefusedButOrderIsFree() {
    List<Receipt> receipts = upload.store(window);
    Receipt first = receipts.getFirst();
    List<Receipt> rest = receipts.subList(1, receipts.size());
    List<Receipt.Builder> forged = new ArrayList<>();
    Samples.damaged(first.getBox()).forEach(box -> forged.add(first.toBuilder().setBox(box)));
    forged.add(first.toBuilder().setBox(rest.getFirst().getBox()));
    forged.add(first.toBuilder().setGeneration(1));
    for (Receipt.Builder receipt : forged) {
      List<Receipt> all = Stream.concat(Stream.of(receipt.build()), rest.stream()).toList();
      assertRefused(Reason.DAMAGED, () -> upload.seal(window, all));
    }
    assertRefused(Reason.INVALID, () -> upload.seal(window, rest));
    upload.seal(window, receipts.reversed());
    assertThat(host.get(name, upload.finish())).isEqualTo(DATA);
  }

  @Test
  void aChangedOrSwappedIndexValueIsReportedAndReplaced() {
    host.put(name, DATA);
    List<ByteString> tags = List.copyOf(shard.index.keySet());
    List<ByteString> values = tags.stream().map(shard.index::get).toList();
    int kinds = Samples.damaged(values.getFirst()).size();
    for (int i = 0; i < kinds; i++) {
      shard.index.put(tags.get(i), Samples.damaged(values.get(i)).get(i));
    }
    shard.index.put(tags.getLast(), values.getFirst());

    upload.complete(window);
    assertThat(host.get(name, upload.finish())).isEqualTo(DATA);
    // Each is met at the offer, and again when its chunk has been written.
    assertThat(shard.damagedValues).isEqualTo(2 * (kinds + 1));
    shard.damagedValues = 0;
    host.put(name, DATA);
    assertThat(shard.damagedValues).isZero();
  }

  @Test
  void anIndexValueOfAnUnknownVersionIsRefusedAndKept() {
    host.put(name, DATA);
    MemoryShard shard = host.shards.getFirst();
    shard.index.replaceAll((_, value) -> Samples.flip(value, 1));
    Map<ByteString, ByteString> before = Map.copyOf(shard.index);
    assertRefused(Reason.UNKNOWN_VERSION, () -> host.put(name, DATA));
    assertThat(shard.index).isEqualTo(before);
  }
}

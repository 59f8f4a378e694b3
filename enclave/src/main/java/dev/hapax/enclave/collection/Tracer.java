package dev.hapax.enclave.collection;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.enclave.keys.Keyring;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.recipe.RecipeChecks;
import dev.hapax.enclave.segment.Address;
import dev.hapax.enclave.segment.AddressWord;
import dev.hapax.enclave.segment.ShardMessages;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.PageToStore;
import dev.hapax.protocol.calls.Trace;
import dev.hapax.protocol.calls.TraceResult;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.References;
import dev.hapax.protocol.recipe.Segment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Turns recipes and pages into marks. It needs no tenant's key, and shows the host no address. */
public final class Tracer {
  private static final int MAX_MANIFEST_BYTES = 2 << 20;

  private final Keyring keyring;

  public Tracer(Keyring keyring) {
    this.keyring = keyring;
  }

  public void register(Dispatcher calls) {
    calls.on(Calls.TRACE, this::trace);
  }

  private TraceResult trace(Trace request) {
    int shards = Limits.checkedShards(request.getShards());
    ZoneKeys zone = keyring.zone(request.getZoneId());
    var messages = new ShardMessages(zone);
    var checks = new RecipeChecks(zone);
    // Each shard's marks are sorted and merged, so that they show neither order nor repeats.
    Map<Integer, Map<Long, Long>> marks = new TreeMap<>();
    List<Segment> pages = new ArrayList<>();
    for (NamedRecipe named : request.getRecipesList()) {
      checks.verify(named.getName(), named.getRecipe());
      pages.add(named.getRecipe().getRoot());
    }
    for (PageToStore stored : request.getPagesList()) {
      ByteString id = stored.getSegment().getId();
      AddressWord page = AddressWord.ofPage(id);
      add(marks, Limits.shardOf(Limits.slotOfPage(id), shards), page);
      pages.add(stored.getSegment());
    }
    Refusal.require(
        pages.stream().mapToLong(it -> it.getManifest().size()).sum() <= MAX_MANIFEST_BYTES,
        "that is too much to trace at once");
    TraceResult.Builder traced = TraceResult.newBuilder();
    for (Segment page : pages) {
      References references = messages.decryptReferences(page.getId(), page.getManifest());
      if (!references.getBodyHash().equals(Bytes.sha256(page.getBody()))) {
        traced.addDamagedIds(page.getId());
      }
      for (Address address : Address.decode(references.getAddresses().toByteArray())) {
        int shard = Limits.shardOf(address.slot(), shards);
        add(marks, shard, AddressWord.of(address));
        if (request.getWithSenders()) {
          add(marks, shard, AddressWord.of(address.usedBy(references.getSender())));
        }
      }
      traced.addAllChildren(references.getPagesList());
    }
    marks.forEach((shard, words) -> traced.putMarks(shard, messages.encryptMarks(words)));
    return traced.build();
  }

  private static void add(Map<Integer, Map<Long, Long>> marks, int shard, AddressWord word) {
    marks
        .computeIfAbsent(shard, _ -> new TreeMap<>())
        .merge(word.key(), word.bits(), (one, other) -> one | other);
  }
}

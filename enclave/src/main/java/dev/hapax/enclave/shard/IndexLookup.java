package dev.hapax.enclave.shard;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.privacy.DummyTags;
import dev.hapax.enclave.privacy.HotChunks;
import dev.hapax.enclave.privacy.Senders;
import dev.hapax.enclave.segment.Address;
import dev.hapax.enclave.segment.IndexedAddress;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.failure.Reason;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A look-up's second phase. It asks the host's index for the chunks that top-k did not know. */
final class IndexLookup {
  private static final class WantedEntry {
    final ByteString fingerprint;
    final boolean isPrivate;
    IndexedAddress value;
    boolean isChanged;

    /** The tag of the private entry that is looked up with this shared one, if any. */
    ByteString privateTag = ByteString.EMPTY;

    ByteString tag = ByteString.EMPTY;

    WantedEntry(ByteString fingerprint, boolean isPrivate, IndexedAddress value) {
      this.fingerprint = fingerprint;
      this.isPrivate = isPrivate;
      this.value = value;
    }
  }

  private record Sent(Copy copy, long sender) {}

  private final IndexCodec codec;
  private final @Nullable HotChunks hot;
  private final Map<Copy, WantedEntry> byCopy = new HashMap<>();

  /** Each sender's private entry, or the shared entry if top-k names that sender. */
  private final Map<Sent, WantedEntry> bySender = new HashMap<>();

  private final Map<ByteString, WantedEntry> byTag = new HashMap<>();

  /** The real and dummy tags. Sorting them hides which chunk followed which. */
  private final SortedSet<ByteString> tags = new TreeSet<>(Bytes::compare);

  private @Nullable DummyTags<ByteString> dummyTags;

  /** Each dummy is a shared tag, followed by the private tag that came with it. */
  private Set<ByteString> dummies = Set.of();

  private int changes;

  IndexLookup(IndexCodec codec, @Nullable HotChunks hot) {
    this.codec = codec;
    this.hot = hot;
  }

  /** Call this before {@link #want} for a lost chunk, so that the host's entry gets corrected. */
  void evictFromTopK(ByteString fingerprint) {
    if (hot != null) {
      hot.forget(fingerprint);
    }
  }

  void want(Copy copy, long sender, boolean count) {
    IndexedAddress known = inTopK(copy, count);
    WantedEntry shared = byCopy.computeIfAbsent(copy, _ -> ask(copy, false, known));
    if (sender != Senders.NONE) {
      bySender.computeIfAbsent(
          new Sent(copy, sender),
          _ -> known.sender() == sender ? shared : askPrivate(copy, sender, shared, count));
    }
  }

  /** Call this after the last {@link #want}. */
  void addDummies(DummyTags<ByteString> from, int writes) {
    dummyTags = from;
    dummies =
        from.drawFor(
            byTag.values().stream().map(it -> it.tag.concat(it.privateTag)).toList(), writes);
    dummies.forEach(dummy -> tags.addAll(Bytes.split(dummy, IndexCodec.TAG_BYTES)));
  }

  Set<ByteString> tags() {
    return tags;
  }

  /** Returns the number of shared entries that the host is asked for. */
  int realTags() {
    return (int) byTag.values().stream().filter(it -> !it.isPrivate).count();
  }

  /**
   * Takes the host's value for each tag, and returns how many failed their check. Such a chunk
   * counts as unknown, so it is stored again and its entry replaced. An error would block it
   * forever.
   */
  int accept(List<ByteString> values) {
    Refusal.require(values.size() == tags.size(), "the look-up needs one value for each tag");
    int damaged = 0;
    Iterator<ByteString> next = values.iterator();
    Set<ByteString> absent = new HashSet<>();
    for (ByteString tag : tags) {
      ByteString value = next.next();
      WantedEntry wanted = byTag.get(tag);
      if (wanted == null) {
        if (value.isEmpty()) {
          absent.add(tag);
        }
        continue;
      }
      // A dummy includes its private tag, or the private tags would show the true counts.
      if (dummyTags != null && !wanted.isPrivate) {
        dummyTags.sample(Bytes.detach(tag.concat(wanted.privateTag)), value.isEmpty());
      }
      try {
        if (!value.isEmpty()) {
          wanted.value = codec.decrypt(tag, wanted.fingerprint, value);
        }
      } catch (Refusal refusal) {
        // A later build's entry is not damage, and must not be replaced.
        refusal.rethrowUnless(Reason.DAMAGED);
        damaged++;
      }
    }
    dummies.stream()
        .filter(dummy -> absent.contains(dummy.substring(0, IndexCodec.TAG_BYTES)))
        .forEach(dummy -> requireNonNull(dummyTags).missed(dummy));
    return damaged;
  }

  Address addressOf(Copy copy) {
    return requireNonNull(byCopy.get(copy)).value.address();
  }

  /** A private entry counts only if it names the address that the shared entry names. */
  boolean hasSent(long sender, Copy copy) {
    IndexedAddress shared = requireNonNull(byCopy.get(copy)).value;
    var sent = new IndexedAddress(shared.address(), sender);
    WantedEntry own = bySender.get(new Sent(copy, sender));
    return own != null && shared.exists() && (shared.equals(sent) || own.value.equals(sent));
  }

  /**
   * Returns the copy's known address, or else indexes it at {@code stored}. A new chunk and another
   * sender's chunk each change exactly one entry.
   */
  Address putIfAbsent(Copy copy, long sender, Address stored) {
    WantedEntry shared = requireNonNull(byCopy.get(copy));
    if (!shared.value.exists()) {
      change(shared, new IndexedAddress(stored, sender));
    } else if (sender != Senders.NONE && !hasSent(sender, copy)) {
      change(
          requireNonNull(bySender.get(new Sent(copy, sender))),
          new IndexedAddress(shared.value.address(), sender));
    }
    return shared.value.address();
  }

  /** Removes the copy's entry if that points at the lost address. */
  void removeLost(Copy copy, Address lost) {
    WantedEntry wanted = requireNonNull(byCopy.get(copy));
    if (wanted.value.address().equals(lost)) {
      change(wanted, IndexedAddress.NONE);
    }
  }

  int changes() {
    return changes;
  }

  /** Returns the chunks' addresses, and those that stand for their senders' use of them. */
  Stream<Address> addresses() {
    return Stream.concat(
        byCopy.keySet().stream().map(this::addressOf),
        bySender.keySet().stream()
            .filter(it -> hasSent(it.sender(), it.copy()))
            .map(it -> addressOf(it.copy()).usedBy(it.sender())));
  }

  /** Offers the results to top-k, and lists the changes to the host's index. */
  void finish(LookupResult.Builder result) {
    for (ByteString tag : tags) {
      WantedEntry wanted = byTag.get(tag);
      if (wanted == null) {
        continue;
      }
      if (hot != null && wanted.value.exists()) {
        hot.offer(wanted.fingerprint, wanted.value);
      }
      if (wanted.isChanged && !wanted.value.exists()) {
        result.addRemovedTags(tag);
      } else if (wanted.isChanged) {
        result.addEntries(
            codec.encrypt(
                tag, new IndexCodec.Value(wanted.fingerprint, wanted.value, wanted.isPrivate)));
      }
    }
  }

  /**
   * Uses top-k's value only if it agrees with the shared entry. Otherwise it may have to change.
   */
  private WantedEntry askPrivate(Copy copy, long sender, WantedEntry shared, boolean count) {
    Copy own = codec.privateTo(sender, copy);
    IndexedAddress known = shared.value.exists() ? inTopK(own, count) : IndexedAddress.NONE;
    WantedEntry wanted =
        ask(
            own,
            true,
            known.address().equals(shared.value.address()) ? known : IndexedAddress.NONE);
    shared.privateTag = wanted.tag;
    return wanted;
  }

  private IndexedAddress inTopK(Copy copy, boolean count) {
    return hot == null ? IndexedAddress.NONE : hot.find(copy.fingerprint(), count);
  }

  private WantedEntry ask(Copy copy, boolean isPrivate, IndexedAddress known) {
    var wanted = new WantedEntry(copy.fingerprint(), isPrivate, known);
    if (!known.exists()) {
      wanted.tag = codec.tag(copy);
      byTag.put(wanted.tag, wanted);
      tags.add(wanted.tag);
    }
    return wanted;
  }

  private void change(WantedEntry wanted, IndexedAddress value) {
    changes += wanted.isChanged ? 0 : 1;
    wanted.value = value;
    wanted.isChanged = true;
  }
}

package dev.hapax.enclave.shard;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.privacy.Decoys;
import dev.hapax.enclave.privacy.HotChunks;
import dev.hapax.enclave.privacy.Senders;
import dev.hapax.enclave.segment.Address;
import dev.hapax.enclave.segment.Indexed;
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

/** The second phase for one batch: asks the host's index for what the top-k index did not know. */
final class IndexLookup {
  private static final class Wanted {
    final ByteString fingerprint;
    final boolean isPrivate;
    Indexed value;
    boolean isChanged;

    /** Of a shared entry: the tag of a private one that is looked up with it, if any. */
    ByteString partner = ByteString.EMPTY;

    ByteString tag = ByteString.EMPTY;

    Wanted(ByteString fingerprint, boolean isPrivate, Indexed value) {
      this.fingerprint = fingerprint;
      this.isPrivate = isPrivate;
      this.value = value;
    }
  }

  private record Sent(Copy copy, long sender) {}

  private final IndexCodec codec;
  private final @Nullable HotChunks hot;
  private final Map<Copy, Wanted> byCopy = new HashMap<>();

  /** The private entry of each, or the shared one if top-k has named this sender. */
  private final Map<Sent, Wanted> bySender = new HashMap<>();

  private final Map<ByteString, Wanted> byTag = new HashMap<>();

  /** Real and dummy, in tag order, so that the host cannot tell which chunk followed which. */
  private final SortedSet<ByteString> tags =
      new TreeSet<>(ByteString.unsignedLexicographicalComparator());

  private @Nullable Decoys<ByteString> decoys;

  /** Each is a shared tag, and after it the private tag that came with it. */
  private Set<ByteString> dummies = Set.of();

  private int changes;

  IndexLookup(IndexCodec codec, @Nullable HotChunks hot) {
    this.codec = codec;
    this.hot = hot;
  }

  /** Before it is wanted: only the host's index can be corrected, so that must be asked. */
  void distrustTopK(ByteString fingerprint) {
    if (hot != null) {
      hot.forget(fingerprint);
    }
  }

  void want(Copy copy, long sender, boolean count) {
    Indexed known = inTopK(copy, count);
    Wanted shared = byCopy.computeIfAbsent(copy, _ -> ask(copy, false, known));
    if (sender != Senders.NONE) {
      bySender.computeIfAbsent(
          new Sent(copy, sender),
          _ -> known.sender() == sender ? shared : askPrivate(copy, sender, shared, count));
    }
  }

  /** After all that is wanted. */
  void mixIn(Decoys<ByteString> from, int writes) {
    decoys = from;
    dummies =
        from.mixInto(byTag.values().stream().map(it -> it.tag.concat(it.partner)).toList(), writes);
    dummies.forEach(dummy -> tags.addAll(Bytes.split(dummy, IndexCodec.TAG_BYTES)));
  }

  Set<ByteString> tags() {
    return tags;
  }

  /** Of shared entries. */
  int realTags() {
    return (int) byTag.values().stream().filter(it -> !it.isPrivate).count();
  }

  /**
   * Takes the host's value for each tag and returns how many failed their check. Such a chunk
   * counts as unknown, so it is stored again and its entry replaced: failing would block it for
   * good.
   */
  int accept(List<ByteString> values) {
    Refusal.require(values.size() == tags.size(), "the look-up needs one value for each tag");
    int damaged = 0;
    Iterator<ByteString> next = values.iterator();
    Set<ByteString> absent = new HashSet<>();
    for (ByteString tag : tags) {
      ByteString value = next.next();
      Wanted wanted = byTag.get(tag);
      if (wanted == null) {
        if (value.isEmpty()) {
          absent.add(tag);
        }
        continue;
      }
      // Dummies bring their private tags along, or those would show the true counts.
      if (decoys != null && !wanted.isPrivate) {
        decoys.saw(Bytes.detach(tag.concat(wanted.partner)), value.isEmpty());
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
        .forEach(dummy -> requireNonNull(decoys).missed(dummy));
    return damaged;
  }

  Address addressOf(Copy copy) {
    return requireNonNull(byCopy.get(copy)).value.address();
  }

  /**
   * A private entry only says that its sender has sent the chunk to where the shared one points.
   */
  boolean hasSent(long sender, Copy copy) {
    Indexed shared = requireNonNull(byCopy.get(copy)).value;
    var sent = new Indexed(shared.address(), sender);
    Wanted own = bySender.get(new Sent(copy, sender));
    return own != null && shared.exists() && (shared.equals(sent) || own.value.equals(sent));
  }

  /**
   * Returns the copy's address: the one it had, or else this one. A new chunk and another sender's
   * each change one entry.
   */
  Address claim(Copy copy, long sender, Address stored) {
    Wanted shared = requireNonNull(byCopy.get(copy));
    if (!shared.value.exists()) {
      change(shared, new Indexed(stored, sender));
    } else if (sender != Senders.NONE && !hasSent(sender, copy)) {
      change(
          requireNonNull(bySender.get(new Sent(copy, sender))),
          new Indexed(shared.value.address(), sender));
    }
    return shared.value.address();
  }

  /** The copy is no longer at this address. */
  void disown(Copy copy, Address lost) {
    Wanted wanted = requireNonNull(byCopy.get(copy));
    if (wanted.value.address().equals(lost)) {
      change(wanted, Indexed.NONE);
    }
  }

  int changes() {
    return changes;
  }

  /** With those that stand for the senders' use of them. */
  Stream<Address> addresses() {
    return Stream.concat(
        byCopy.keySet().stream().map(this::addressOf),
        bySender.keySet().stream()
            .filter(it -> hasSent(it.sender(), it.copy()))
            .map(it -> addressOf(it.copy()).heldBy(it.sender())));
  }

  /** Offers what was learnt to the top-k index, and says what to change in the host's. */
  void finish(LookupResult.Builder result) {
    for (ByteString tag : tags) {
      Wanted wanted = byTag.get(tag);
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
   * Top-k counts only if it agrees with the shared entry, since anything else may have to change.
   */
  private Wanted askPrivate(Copy copy, long sender, Wanted shared, boolean count) {
    Copy own = codec.privateTo(sender, copy);
    Indexed known = shared.value.exists() ? inTopK(own, count) : Indexed.NONE;
    Wanted wanted =
        ask(own, true, known.address().equals(shared.value.address()) ? known : Indexed.NONE);
    shared.partner = wanted.tag;
    return wanted;
  }

  private Indexed inTopK(Copy copy, boolean count) {
    return hot == null ? Indexed.NONE : hot.find(copy.fingerprint(), count);
  }

  private Wanted ask(Copy copy, boolean isPrivate, Indexed known) {
    var wanted = new Wanted(copy.fingerprint(), isPrivate, known);
    if (!known.exists()) {
      wanted.tag = codec.tag(copy);
      byTag.put(wanted.tag, wanted);
      tags.add(wanted.tag);
    }
    return wanted;
  }

  private void change(Wanted wanted, Indexed value) {
    changes += wanted.isChanged ? 0 : 1;
    wanted.value = value;
    wanted.isChanged = true;
  }
}

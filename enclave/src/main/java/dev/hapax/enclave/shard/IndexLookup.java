package dev.hapax.enclave.shard;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.privacy.Decoys;
import dev.hapax.enclave.privacy.HotChunks;
import dev.hapax.enclave.segment.Address;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.failure.Reason;
import java.util.HashMap;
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
    Address address = Address.NONE;
    boolean isChanged;

    Wanted(ByteString fingerprint) {
      this.fingerprint = fingerprint;
    }
  }

  private final IndexCodec codec;
  private final @Nullable HotChunks hot;
  private final Map<Copy, Wanted> byCopy = new HashMap<>();
  private final Map<ByteString, Wanted> byTag = new HashMap<>();

  /** Real and dummy, in tag order, so that the host cannot tell which chunk followed which. */
  private final SortedSet<ByteString> tags =
      new TreeSet<>(ByteString.unsignedLexicographicalComparator());

  private @Nullable Decoys<ByteString> decoys;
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

  void want(Copy copy, boolean count) {
    var wanted = new Wanted(copy.fingerprint());
    wanted.address = hot == null ? Address.NONE : hot.find(copy.fingerprint(), count);
    if (byCopy.putIfAbsent(copy, wanted) == null && !wanted.address.exists()) {
      ByteString tag = codec.tag(copy);
      byTag.put(tag, wanted);
      tags.add(tag);
    }
  }

  /** After all that is wanted. */
  void mixIn(Decoys<ByteString> from, int writes) {
    decoys = from;
    tags.addAll(from.mixInto(byTag.keySet(), writes));
  }

  Set<ByteString> tags() {
    return tags;
  }

  int realTags() {
    return byTag.size();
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
    for (ByteString tag : tags) {
      ByteString value = next.next();
      Wanted wanted = byTag.get(tag);
      if (wanted == null) {
        if (value.isEmpty()) {
          requireNonNull(decoys).missed(tag);
        }
        continue;
      }
      if (decoys != null) {
        decoys.saw(tag, value.isEmpty());
      }
      try {
        if (!value.isEmpty()) {
          wanted.address = codec.open(tag, wanted.fingerprint, value);
        }
      } catch (Refusal refusal) {
        // A later build's entry is not damage, and must not be replaced.
        refusal.rethrowUnless(Reason.DAMAGED);
        damaged++;
      }
    }
    return damaged;
  }

  Address addressOf(Copy copy) {
    return requireNonNull(byCopy.get(copy)).address;
  }

  /** Returns the copy's address: the one it had, or else this one, which the index will get. */
  Address claim(Copy copy, Address stored) {
    Wanted wanted = requireNonNull(byCopy.get(copy));
    if (!wanted.address.exists()) {
      change(wanted, stored);
    }
    return wanted.address;
  }

  /** The copy is no longer at this address. */
  void disown(Copy copy, Address lost) {
    Wanted wanted = requireNonNull(byCopy.get(copy));
    if (wanted.address.equals(lost)) {
      change(wanted, Address.NONE);
    }
  }

  int changes() {
    return changes;
  }

  Stream<Address> addresses() {
    return byCopy.values().stream().map(wanted -> wanted.address);
  }

  /** Offers what was learnt to the top-k index, and says what to change in the host's. */
  void finish(LookupResult.Builder result) {
    for (ByteString tag : tags) {
      Wanted wanted = byTag.get(tag);
      if (wanted == null) {
        continue;
      }
      if (hot != null && wanted.address.exists()) {
        hot.offer(wanted.fingerprint, wanted.address);
      }
      if (wanted.isChanged && !wanted.address.exists()) {
        result.addRemovedTags(tag);
      } else if (wanted.isChanged) {
        ByteString value = codec.seal(tag, wanted.fingerprint, wanted.address);
        result.addEntries(LookupResult.Entry.newBuilder().setTag(tag).setValue(value));
      }
    }
  }

  private void change(Wanted wanted, Address address) {
    changes += wanted.isChanged ? 0 : 1;
    wanted.address = address;
    wanted.isChanged = true;
  }
}

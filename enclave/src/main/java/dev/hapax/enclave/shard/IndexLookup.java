package dev.hapax.enclave.shard;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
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
import java.util.TreeMap;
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
  private final Map<ByteString, Wanted> byFingerprint = new HashMap<>();

  /** In tag order, so that the host cannot tell which chunk followed which. */
  private final Map<ByteString, Wanted> byTag =
      new TreeMap<>(ByteString.unsignedLexicographicalComparator());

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

  void want(ByteString fingerprint, boolean count) {
    Address known = hot == null ? Address.NONE : hot.find(fingerprint, count);
    var wanted = new Wanted(fingerprint);
    wanted.address = known;
    if (byFingerprint.putIfAbsent(fingerprint, wanted) == null && !known.exists()) {
      byTag.put(codec.tag(fingerprint), wanted);
    }
  }

  Set<ByteString> tags() {
    return byTag.keySet();
  }

  /**
   * Takes the host's value for each tag and returns how many failed their check. Such a chunk
   * counts as unknown, so it is stored again and its entry replaced: failing would block it for
   * good.
   */
  int accept(List<ByteString> values) {
    Refusal.require(values.size() == byTag.size(), "the look-up needs one value for each tag");
    int damaged = 0;
    Iterator<ByteString> next = values.iterator();
    for (Map.Entry<ByteString, Wanted> entry : byTag.entrySet()) {
      ByteString value = next.next();
      Wanted wanted = entry.getValue();
      try {
        if (!value.isEmpty()) {
          wanted.address = codec.open(entry.getKey(), wanted.fingerprint, value);
        }
      } catch (Refusal refusal) {
        // A later build's entry is not damage, and must not be replaced.
        if (refusal.reason() != Reason.DAMAGED) {
          throw refusal;
        }
        damaged++;
      }
    }
    return damaged;
  }

  Address addressOf(ByteString fingerprint) {
    return requireNonNull(byFingerprint.get(fingerprint)).address;
  }

  /** Returns the chunk's address: the one it had, or else this one, which the index will get. */
  Address claim(ByteString fingerprint, Address stored) {
    Wanted wanted = requireNonNull(byFingerprint.get(fingerprint));
    if (!wanted.address.exists()) {
      wanted.address = stored;
      wanted.isChanged = true;
    }
    return wanted.address;
  }

  /** The chunk is no longer at this address. */
  void disown(ByteString fingerprint, Address lost) {
    Wanted wanted = requireNonNull(byFingerprint.get(fingerprint));
    if (wanted.address.equals(lost)) {
      wanted.address = Address.NONE;
      wanted.isChanged = true;
    }
  }

  Stream<Address> addresses() {
    return byFingerprint.values().stream().map(wanted -> wanted.address);
  }

  /** Offers what was learnt to the top-k index, and says what to change in the host's. */
  void finish(LookupResult.Builder result) {
    byTag.forEach((tag, wanted) -> {
      if (hot != null && wanted.address.exists()) {
        hot.offer(wanted.fingerprint, wanted.address);
      }
      if (wanted.isChanged && !wanted.address.exists()) {
        result.addRemovedTags(tag);
      } else if (wanted.isChanged) {
        ByteString value = codec.seal(tag, wanted.fingerprint, wanted.address);
        result.addEntries(LookupResult.Entry.newBuilder().setTag(tag).setValue(value));
      }
    });
  }
}

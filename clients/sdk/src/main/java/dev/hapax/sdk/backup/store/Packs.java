package dev.hapax.sdk.backup.store;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.backup.Block;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.Retention;
import dev.hapax.sdk.RetentionMode;
import dev.hapax.sdk.transport.Hint;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A listing of a bucket's packs. It is thread-safe. */
public final class Packs {
  private static final String FOLDER = "packs/";
  private static final Pattern NAME = Pattern.compile("([0-9a-f]{32})(-[0-9a-f]{32})?");

  /** A pack may be rewritten while it is read, but hardly this often. */
  private static final int MAX_LISTINGS = 4;

  private final BackupBucket bucket;
  private final Map<ByteString, List<PackCopy>> copies = new ConcurrentHashMap<>();

  public Packs(BackupBucket bucket) {
    this.bucket = bucket;
    copies.putAll(list(FOLDER));
  }

  /** Stores a new pack, which this listing will not have. */
  public void add(ByteString id, byte[] bytes, int length, List<Edit> edits) {
    bucket.add(FOLDER + Bytes.hex(id), bytes, length, hintsFor(edits));
  }

  public void addRewritten(ByteString id, byte[] bytes, List<Edit> edits) {
    String key = FOLDER + Bytes.hex(id) + "-" + Bytes.hex(Bytes.randomId());
    bucket.add(key, bytes, bytes.length, hintsFor(edits));
  }

  private List<Hint> hintsFor(List<Edit> edits) {
    if (edits.isEmpty() || !bucket.takesHints()) {
      return List.of();
    }
    List<Hint> hints = new ArrayList<>();
    Set<ByteString> damaged = new HashSet<>();
    for (Edit edit : edits) {
      ByteString pack = edit.earlier().getPack();
      try {
        if (!damaged.contains(pack)) {
          hints.add(fromAnyCopy(pack, copy -> copy.hintFor(edit)));
        }
      } catch (Refusal refusal) {
        refusal.rethrowUnlessDamage();
        damaged.add(pack);
      }
    }
    return hints;
  }

  public Set<ByteString> ids() {
    return copies.keySet();
  }

  public boolean contains(ByteString id) {
    return copies.containsKey(id);
  }

  /** A pack has several copies only during a rewrite, or if someone has added forged ones. */
  public List<PackCopy> copiesOf(ByteString id) {
    return copies.getOrDefault(id, List.of());
  }

  /** Returns whether some copy of the pack covers the block's range. It reads no block. */
  public boolean holds(Block block) {
    try {
      var _ =
          fromAnyCopy(
              block.getPack(),
              copy ->
                  copy.positionOf(block.getOffset(), block.getLength())
                      .orElseThrow(PackCopy::lacksPart));
      return true;
    } catch (Refusal refusal) {
      refusal.rethrowUnlessDamage();
      return false;
    }
  }

  /** Reads from the first copy that works, and follows a pack that another client is rewriting. */
  <T> T fromAnyCopy(ByteString id, Function<PackCopy, T> read) {
    for (int listing = 1; ; listing++) {
      Refusal failure = null;
      boolean mayHaveMoved = false;
      for (PackCopy copy : copiesOf(id)) {
        try {
          return read.apply(copy);
        } catch (Refusal refusal) {
          refusal.rethrowUnlessDamage();
          mayHaveMoved |= refusal.reason() == Reason.NOT_FOUND;
          failure = refusal;
        }
      }
      if (failure == null) {
        throw Refusal.damaged("a pack that holds it is missing");
      }
      if (!mayHaveMoved || listing == MAX_LISTINGS) {
        throw failure.reason() == Reason.NOT_FOUND
            ? new Refusal(Reason.DAMAGED, failure.getMessage(), failure)
            : failure;
      }
      listAgain(id);
    }
  }

  /** Lists all packs again. No other thread may use this instance meanwhile. */
  public void listAgain() {
    copies.clear();
    copies.putAll(list(FOLDER));
  }

  private void listAgain(ByteString id) {
    if (contains(id)) {
      List<PackCopy> now = list(FOLDER + Bytes.hex(id)).getOrDefault(id, List.of());
      copies.compute(
          id,
          (_, before) ->
              now.isEmpty() ? null : namesOf(now).equals(namesOf(copiesOf(id))) ? before : now);
    }
  }

  /**
   * Locks a pack for at least as long as a snapshot that needs it. The lock lasts a tenth longer,
   * so that not every backup has to extend every lock.
   */
  public void retain(ByteString id, Retention needed) {
    Instant until =
        needed.until().plus(Duration.between(Instant.now(), needed.until()).abs().dividedBy(10));
    for (PackCopy copy : copiesOf(id)) {
      Optional<Retention> held = copy.object().retention();
      if (held.filter(it -> !it.until().isBefore(needed.until())).isEmpty()) {
        RetentionMode mode =
            held.filter(it -> it.until().isAfter(Instant.now())).orElse(needed).mode();
        try {
          bucket.retain(copy.object(), new Retention(mode, until));
        } catch (Refusal refusal) {
          // Another client may have locked the pack for longer, or rewritten it under a new
          // lock.
          if (refusal.reason() != Reason.LOCKED) {
            refusal.rethrowUnless(Reason.NOT_FOUND);
          }
        }
      }
    }
  }

  BackupBucket bucket() {
    return bucket;
  }

  private static List<String> namesOf(List<PackCopy> copies) {
    return copies.stream().map(it -> it.object().versionId()).toList();
  }

  private Map<ByteString, List<PackCopy>> list(String prefix) {
    Map<ByteString, List<PackCopy>> found = new HashMap<>();
    bucket.list(
        prefix,
        "",
        object -> {
          Matcher name = NAME.matcher(BackupBucket.nameIn(FOLDER, object));
          if (name.matches()) {
            found
                .computeIfAbsent(ByteString.fromHex(name.group(1)), _ -> new ArrayList<>(1))
                .addFirst(new PackCopy(bucket, object, name.group(2) != null));
          }
        });
    return found;
  }
}

package dev.hapax.sdk.backup.store;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.backup.Block;
import dev.hapax.protocol.failure.Reason;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SequencedMap;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Reads blocks, and checks them against their hashes. The host sees each requested range, so the
 * reader requests only whole pages of a pack. It caches the most recently used pages.
 */
public final class PackReader {
  public static final int PAGE_BYTES = 256 * 1024;

  /** Short gaps are fetched too, because the server decrypts a few MiB for any request. */
  private static final int MAX_GAP_PAGES = 8;

  private static final int AROUND_BYTES = 8 * PAGE_BYTES;
  private static final int MAX_CACHED_BYTES = 32 << 20;

  /** Marks a page that could not be read, so that it is not requested again for each file. */
  private static final byte[] DAMAGED = new byte[0];

  private record Page(PackCopy copy, long number) {}

  private final Packs packs;
  private final boolean salvages;
  private final int maxCachedBytes;
  private final SequencedMap<Page, byte[]> cache =
      new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);
  private final Set<Page> fetchedAround = new HashSet<>();
  private long cachedBytes;

  /** The number of pages that may still be fetched for gaps without evicting wanted pages. */
  private int sparePages;

  public PackReader(Packs packs) {
    this(packs, false);
  }

  /**
   * A salvaging reader requests a block's exact range if its pages are damaged, revealing its size.
   */
  public PackReader(Packs packs, boolean salvages) {
    this(packs, salvages, MAX_CACHED_BYTES);
  }

  private PackReader(Packs packs, boolean salvages, int maxCachedBytes) {
    this.maxCachedBytes = maxCachedBytes;
    this.packs = packs;
    this.salvages = salvages;
  }

  public static PackReader withCacheOf(int bytes, Packs packs) {
    return new PackReader(packs, false, bytes);
  }

  /** Fetches the blocks' pages in few requests. Damage shows only when a block is read. */
  public synchronized void prefetch(List<Block> blocks) {
    sparePages = maxCachedBytes / PAGE_BYTES / 4;
    Map<ByteString, List<Block>> byPack =
        blocks.stream().collect(Collectors.groupingBy(Block::getPack));
    byPack.forEach((pack, own) ->
        packs.copiesOf(pack).stream().findFirst().ifPresent(copy -> prefetch(copy, own)));
  }

  /** Fetches the nearby nodes, which a walk soon needs, unless the cache is half full. */
  public synchronized void prefetchAround(Block node) {
    if (cachedBytes < maxCachedBytes / 2) {
      for (PackCopy copy : packs.copiesOf(node.getPack())) {
        long start = Math.max(0, node.getOffset() / AROUND_BYTES) * (long) AROUND_BYTES;
        if (start < copy.object().size() && fetchedAround.add(new Page(copy, start / PAGE_BYTES))) {
          SortedSet<Long> pages = new TreeSet<>();
          addMissing(
              copy, start, (int) Math.min(AROUND_BYTES, copy.object().size() - start), pages);
          fetch(copy, pages);
        }
      }
    }
  }

  /** Reads a block, and refuses as damaged unless some copy of its pack has the right bytes. */
  public synchronized byte[] read(Block block) {
    return packs.fromAnyCopy(block.getPack(), copy -> read(copy, block));
  }

  /** Copies any range of an object. No hash is checked. */
  public synchronized void copy(PackCopy copy, long position, byte[] into, int offset, int length) {
    SortedSet<Long> pages = new TreeSet<>();
    addMissing(copy, position, length, pages);
    if (pages.size() > 1) {
      fetch(copy, pages);
    }
    for (int done = 0; done < length; ) {
      byte[] page = page(new Page(copy, (position + done) / PAGE_BYTES));
      int skip = (int) ((position + done) % PAGE_BYTES);
      int taken = Math.min(length - done, page.length - skip);
      System.arraycopy(page, skip, into, offset + done, taken);
      done += taken;
    }
  }

  private byte[] read(PackCopy copy, Block block) {
    long position = positionOf(copy, block).orElseThrow(PackCopy::lacksPart);
    byte[] bytes = new byte[(int) block.getLength()];
    try {
      copy(copy, position, bytes, 0, bytes.length);
    } catch (Refusal refusal) {
      if (!salvages || !refusal.isDamage()) {
        throw refusal;
      }
      bytes = packs.bucket().read(copy.object(), position, bytes.length);
    }
    if (!Hashes.of(bytes, 0, bytes.length).equals(block.getHash())) {
      throw Refusal.damaged("its pack holds other bytes than the snapshot names");
    }
    return bytes;
  }

  private static OptionalLong positionOf(PackCopy copy, Block block) {
    return block.getLength() > PackFormat.MAX_BLOCK_BYTES
        ? OptionalLong.empty()
        : copy.positionOf(block.getOffset(), block.getLength());
  }

  private void prefetch(PackCopy copy, List<Block> blocks) {
    SortedSet<Long> pages = new TreeSet<>();
    try {
      blocks.forEach(block ->
          positionOf(copy, block)
              .ifPresent(position -> addMissing(copy, position, (int) block.getLength(), pages)));
    } catch (Refusal refusal) {
      refusal.rethrowUnlessDamage();
    }
    fetch(copy, pages);
  }

  private void addMissing(PackCopy copy, long position, int length, SortedSet<Long> pages) {
    for (long number = position / PAGE_BYTES; number * PAGE_BYTES < position + length; number++) {
      if (cache.get(new Page(copy, number)) == null) {
        pages.add(number);
      }
    }
  }

  /** Fetches each run of pages, short gaps included, in one request. Failed pages are left out. */
  private void fetch(PackCopy copy, SortedSet<Long> pages) {
    while (!pages.isEmpty()) {
      long first = pages.removeFirst();
      long last = first;
      while (!pages.isEmpty() && pages.first() - last - 1 <= Math.min(MAX_GAP_PAGES, sparePages)) {
        sparePages -= (int) (pages.first() - last - 1);
        last = pages.removeFirst();
      }
      try {
        load(copy, first, last);
      } catch (Refusal refusal) {
        refusal.rethrowUnlessDamage();
      }
    }
  }

  private byte[] page(Page page) {
    byte[] bytes = cache.get(page);
    if (bytes == null) {
      try {
        load(page.copy(), page.number(), page.number());
      } catch (Refusal refusal) {
        if (refusal.reason() == Reason.DAMAGED) {
          keep(page, DAMAGED);
        }
        throw refusal;
      }
      bytes = requireNonNull(cache.get(page));
    }
    if (bytes.length == 0) {
      throw Refusal.damaged("the server cannot read that part of its pack");
    }
    return bytes;
  }

  private void load(PackCopy copy, long first, long last) {
    long end = Math.min((last + 1) * PAGE_BYTES, copy.object().size());
    var _ =
        packs
            .bucket()
            .read(
                copy.object(),
                first * PAGE_BYTES,
                end - first * PAGE_BYTES,
                stream -> {
                  for (long number = first; number <= last; number++) {
                    keep(
                        new Page(copy, number),
                        BackupBucket.readFully(
                            stream, (int) Math.min(PAGE_BYTES, end - number * PAGE_BYTES)));
                  }
                  return true;
                });
  }

  private static int costOf(byte[] page) {
    return Math.max(page.length, 1024);
  }

  private void keep(Page page, byte[] bytes) {
    byte[] old = cache.put(page, bytes);
    cachedBytes += costOf(bytes) - (old == null ? 0 : costOf(old));
    while (cachedBytes > maxCachedBytes) {
      cachedBytes -= costOf(requireNonNull(cache.pollFirstEntry()).getValue());
    }
  }
}

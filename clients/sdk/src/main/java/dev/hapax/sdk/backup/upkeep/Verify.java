package dev.hapax.sdk.backup.upkeep;

import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.backup.Block;
import dev.hapax.sdk.BackupListener;
import dev.hapax.sdk.SnapshotFile;
import dev.hapax.sdk.VerifyResult;
import dev.hapax.sdk.backup.store.BlockFetcher;
import dev.hapax.sdk.backup.store.PackFormat;
import dev.hapax.sdk.backup.store.PackReader;
import dev.hapax.sdk.backup.store.Packs;
import dev.hapax.sdk.backup.store.Repository;
import dev.hapax.sdk.backup.store.StoredSnapshot;
import dev.hapax.sdk.backup.tree.BlockWalk;
import dev.hapax.sdk.backup.tree.Patterns;
import dev.hapax.sdk.backup.tree.StoredFile;
import dev.hapax.sdk.backup.tree.TreePath;
import dev.hapax.sdk.backup.tree.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/** Checks that snapshots could be restored. It reads each block once, however many share it. */
public final class Verify {
  /** A sample takes stretches of this size, since a request costs more than a small file. */
  private static final int STRETCH_BYTES = 1 << 20;

  private final Repository repository;
  private final double percent;
  private final BackupListener listener;
  private final long seed = Bytes.randomness().nextLong();
  private final PackRanges chosen = new PackRanges();
  private final PackRanges damaged = new PackRanges();
  private final LongAdder readBytes = new LongAdder();
  private volatile boolean hasDamage;
  private long problems;

  public Verify(Repository repository, double percent, BackupListener listener) {
    Refusal.require(
        percent >= 0 && percent <= 100, "the share of the data is from 0 to 100 percent");
    this.repository = repository;
    this.percent = percent;
    this.listener = listener;
  }

  public VerifyResult run() {
    List<StoredSnapshot> snapshots = repository.history().readAll((_, _) -> hasDamage = true);
    var packs = new Packs(repository.bucket());
    try (var fetcher = new BlockFetcher(packs, /* salvages= */ false)) {
      var walk =
          new BlockWalk(
              new Trees(packs),
              (block, format) -> {
                if (format == PackFormat.CONTENT && !chosen.contains(block) && isInSample(block)) {
                  chosen.add(block, format);
                  fetcher.add(block, new Check(block));
                } else if (!packs.holds(block)) {
                  hasDamage = true;
                }
              });
      snapshots.forEach(it -> walk.walk(it.body().getRoot().getContent(), _ -> hasDamage = true));
      fetcher.finish();
    }
    if (hasDamage) {
      reportDamage();
    }
    if (problems > 0) {
      throw Refusal.damaged(
          "%d of the snapshots' files or folders cannot be restored; hapax backup create --full stores this machine's anew"
              .formatted(problems));
    }
    return new VerifyResult(snapshots.size(), readBytes.sum());
  }

  private boolean isInSample(Block block) {
    long stretch =
        (long) block.getPack().hashCode() << Integer.SIZE | block.getOffset() / STRETCH_BYTES;
    return percent > 0
        && (chosen.packs().isEmpty()
            || new SplittableRandom(seed ^ stretch).nextDouble(100) < percent);
  }

  /** Lists the bucket again, because a forget may have removed what seemed to be missing. */
  private void reportDamage() {
    List<StoredSnapshot> snapshots =
        repository
            .history()
            .readAll((_, damage) -> report(repository.bucket().name(), damage.getMessage()));
    var packs = new Packs(repository.bucket());
    var trees = new Trees(packs);
    for (StoredSnapshot snapshot : snapshots) {
      var root =
          new StoredFile(trees, new PackReader(packs), TreePath.ROOT, snapshot.body().getRoot());
      Function<StoredFile, String> nameOf =
          file -> snapshot.id().substring(0, 8) + ":" + file.path();
      root.walk(
          Patterns.of(List.of()),
          (file, _) -> {
            if (file.type() == SnapshotFile.Type.FILE) {
              damageOf(file, packs).ifPresent(reason -> report(nameOf.apply(file), reason));
            }
            return true;
          },
          (folder, damage) ->
              report(
                  nameOf.apply(folder),
                  "some or all of its entries are lost: " + damage.getMessage()));
    }
  }

  private Optional<String> damageOf(StoredFile file, Packs packs) {
    List<String> reasons = new ArrayList<>();
    Trees.Cursor<Block> blocks = file.trees().blocksOf(file.entry());
    for (Block block;
        reasons.isEmpty()
            && (block = blocks.nextPastDamage(it -> reasons.add(it.getMessage()))) != null; ) {
      if (Trees.isHole(block)) {
        continue;
      }
      if (!packs.holds(block)) {
        reasons.add("a pack that holds it is missing, or lacks a part of it");
      } else if (damaged.contains(block)) {
        reasons.add("its data is damaged");
      }
    }
    return reasons.stream().findFirst();
  }

  private void report(String what, String reason) {
    problems++;
    listener.problem(what, reason);
  }

  private final class Check implements BlockFetcher.Task {
    private final Block block;

    Check(Block block) {
      this.block = block;
    }

    @Override
    public void accept(byte[] bytes) {
      readBytes.add(bytes.length);
      listener.progress(bytes.length);
    }

    @Override
    public void damaged(Refusal damage) {
      hasDamage = true;
      synchronized (damaged) {
        damaged.add(block, PackFormat.CONTENT);
      }
    }
  }
}

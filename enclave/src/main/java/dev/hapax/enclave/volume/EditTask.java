package dev.hapax.enclave.volume;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.recipe.Extent;
import dev.hapax.enclave.recipe.RecipeCodec;
import dev.hapax.enclave.upload.Uploads;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.calls.VolumeStep;
import dev.hapax.protocol.recipe.Header;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Page;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.volume.Run;
import dev.hapax.protocol.volume.VolumeEdit;
import dev.hapax.protocol.volume.VolumeHead;
import dev.hapax.protocol.volume.VolumeState;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a new volume, or the next revision after the one that the client names. */
final class EditTask extends VolumeTask {
  private static final int MAX_HEAD_BYTES = 128;
  private static final int PAGE_BYTES_AT_ONCE = 4 << 20;

  private final Uploads.StoredBlocks write;
  private final RecipeCodec codec;
  private final OpenVolume target;
  private final TreeEdit edit;
  private final InlineBlocks inline;
  private final List<Run> inlineRuns;
  private final ByteString inlineData;
  private final long nowMillis;
  private boolean isApplied;
  private @Nullable Recipe recipe;

  EditTask(
      VolumeEdit asked,
      Uploads.StoredBlocks write,
      OpenVolume old,
      RecipeCodec codec,
      TaskPages pages,
      long nowMillis) {
    super(pages);
    this.write = write;
    this.codec = codec;
    this.nowMillis = nowMillis;
    VolumeHead wanted = asked.getHead();
    boolean isNew = wanted.getRevision() == 0;
    Refusal.require(
        write.name().getBucket().equals(VolumeLimits.BUCKET)
            && write.name().getUploadId().isEmpty()
            && wanted.getId().size() == Limits.ID_BYTES
            && wanted.getSerializedSize() <= MAX_HEAD_BYTES,
        "that is no volume");
    if (!isNew) {
      requireFollows(asked, old.head());
    }
    long capacity =
        VolumeLimits.checkedSize(isNew ? old.head().getCapacity() : wanted.getCapacity());
    target = old.with(wanted.toBuilder().setCapacity(capacity).build());
    List<Run> runs = runsOf(asked, old.head());
    inlineData = asked.getInlineData();
    Predicate<Run> isInline = it -> !it.getZeros() && !inlineData.isEmpty();
    inlineRuns = runs.stream().filter(isInline).toList();
    Refusal.require(
        inlineRuns.stream().mapToLong(Run::getCount).sum() * VolumeLimits.BLOCK_BYTES
            == inlineData.size(),
        "the runs are not of the inline blocks that were sent");
    inline = new InlineBlocks(old.root());
    inline.remove(runs);
    edit = new TreeEdit(runs.stream().filter(isInline.negate()).toList(), write.blocks(), pages);
  }

  /** Returns the volume that the edit starts from, if any. */
  static Optional<ObjectName> baseOf(VolumeEdit asked, ObjectName name) {
    return asked.getHead().getRevision() == 0
        ? Optional.of(asked.getSource())
            .filter(it -> !it.isEmpty())
            .map(it -> name.toBuilder().setKey(it).build())
        : Optional.of(name);
  }

  @Override
  VolumeStep.Builder next(List<ByteString> bodies) {
    pages.supply(bodies);
    if (!isApplied) {
      edit.findPagesBelow(target.root());
      List<Extent> hidden = new BlockTree(target.root(), pages).extentsOf(inlineRuns);
      if (!pages.missing().isEmpty()) {
        return VolumeStep.newBuilder().addAllNeeded(pages.missing());
      }
      isApplied = true;
      inline.add(inlineRuns, inlineData, hidden);
      Page root = edit.apply(target.root()).toBuilder().addAllInlineBlocks(inline.all()).build();
      Header.Builder header =
          Header.newBuilder()
              .setName(write.name())
              .setVolume(target.head())
              .setSize(TreeEdit.writtenBytesBelow(root) + inline.addedBytes())
              .setModifiedMillis(nowMillis);
      recipe =
          codec.encryptRecipe(header, codec.encryptPage(root)).toBuilder()
              .setVolume(VolumeState.newBuilder().setHead(target.head()))
              .build();
    }
    if (recipe == null) {
      throw Refusal.invalid("the task has failed");
    }
    VolumeStep.Builder step =
        VolumeStep.newBuilder().addAllPages(pages.takeNewPages(PAGE_BYTES_AT_ONCE));
    if (!pages.hasNewPages()) {
      write.client().setPendingRecipe(write.requestId(), recipe);
      step.setRecipe(recipe);
    }
    return step;
  }

  /** Checks the base, so that a write that was given up never lands on top of later ones. */
  private static void requireFollows(VolumeEdit asked, VolumeHead old) {
    // The only change that a snapshot allows is a new key.
    boolean keepsBlocks =
        asked.getRunsCount() == 0
            && asked.getHead().equals(old.toBuilder().setRevision(old.getRevision() + 1).build());
    Refusal.forbidUnless(
        !old.getReadOnly() || (keepsBlocks && !asked.getSourceKey().isEmpty()),
        "a snapshot cannot be changed; clone it");
    if (!asked.getBase().equals(old)) {
      throw Refusal.outdated("the volume has changed meanwhile");
    }
    Refusal.require(
        asked.getHead().getId().equals(old.getId())
            && asked.getHead().getRevision() == old.getRevision() + 1,
        "an edit makes the next revision");
  }

  /** Adds a run of zeros if the volume shrinks, so that old data does not return when it grows. */
  private List<Run> runsOf(VolumeEdit asked, VolumeHead old) {
    List<Run> runs = asked.getRunsList();
    target.requireWithin(runs);
    Refusal.require(
        IntStream.range(1, runs.size())
            .allMatch(i ->
                runs.get(i).getFirst() >= runs.get(i - 1).getFirst() + runs.get(i - 1).getCount()),
        "a write's runs are in order and apart");
    long blocks = OpenVolume.blocksOf(target.head());
    long cut = OpenVolume.blocksOf(old) - blocks;
    return cut <= 0
        ? runs
        : Stream.concat(
                runs.stream(),
                Stream.of(Run.newBuilder().setFirst(blocks).setCount(cut).setZeros(true).build()))
            .toList();
  }
}

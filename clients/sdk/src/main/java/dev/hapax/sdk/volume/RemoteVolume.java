package dev.hapax.sdk.volume;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.sealed.SessionMessage;
import dev.hapax.protocol.volume.Run;
import dev.hapax.protocol.volume.VolumeAnswer;
import dev.hapax.protocol.volume.VolumeEdit;
import dev.hapax.protocol.volume.VolumeHead;
import dev.hapax.protocol.volume.VolumeQuery;
import dev.hapax.sdk.trust.KeySet;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;

/** A volume on the server, as its one writer or a snapshot's reader sees it. */
public final class RemoteVolume implements BlockStore {
  private final VolumeCalls calls;
  private final KeySet keys;
  private final ByteString writer;
  private final long size;

  /** The latest head that this process has seen. The server cannot roll it back. */
  private volatile VolumeHead head;

  /** Set after a failed write, which may have been committed, or may have met a resize. */
  private volatile boolean isInDoubt;

  /**
   * The blocks that lie in the root of {@link #head}. Only the write whose turn it is uses them.
   */
  private final SortedMap<Long, byte[]> inline = new TreeMap<>();

  private final AtomicLong attempts = new AtomicLong();

  public RemoteVolume(VolumeCalls calls, String name) {
    this.calls = calls;
    keys = calls.keysOf(name);
    // The head is read first, so that a client with the wrong key fences nobody.
    writer =
        calls.head(keys, ByteString.EMPTY).getReadOnly()
            ? ByteString.EMPTY
            : calls.takeOver(name, Bytes.randomId());
    VolumeAnswer opened = calls.headAndInlineBlocks(keys, writer);
    head = opened.getHead();
    takeInlineBlocks(opened);
    size = head.getCapacity();
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public boolean isReadOnly() {
    return writer.isEmpty();
  }

  @Override
  public ByteString read(List<Run> runs) {
    return query(VolumeQuery.newBuilder().addAllRuns(runs)).getData();
  }

  /** Calls run one at a time, because each needs a session. */
  @Override
  public synchronized List<Run> map(Run run) {
    return query(VolumeQuery.newBuilder().addRuns(run).setMap(true)).getMapList();
  }

  @Override
  public void write(List<Run> runs, List<byte[]> blocks, Runnable awaitTurn) {
    boolean isSmall =
        !blocks.isEmpty() && Math.max(blocks.size(), runs.size()) <= VolumeLimits.MAX_INLINE_BLOCKS;
    if (isInDoubt || isSmall) {
      awaitTurn.run();
      settleDoubt();
    }
    if (isSmall) {
      writeSmall(runs, blocks);
    } else {
      writeToTree(runs, blocks, awaitTurn);
    }
  }

  /** Only the write whose turn it is may call this. */
  private void settleDoubt() {
    if (isInDoubt) {
      VolumeAnswer now = calls.headAndInlineBlocks(keys, writer);
      head = checked(now.getHead(), head);
      takeInlineBlocks(now);
      isInDoubt = false;
    }
  }

  /** The blocks stay in the root if they fit. If not, all that lie there go to the tree too. */
  private void writeSmall(List<Run> runs, List<byte[]> blocks) {
    var all = new Batch();
    inline.forEach(all::put);
    all.putAll(runs, blocks);
    if (all.byBlock().size() > VolumeLimits.MAX_INLINE_BLOCKS) {
      writeToTree(all.runs(), all.blocks(), () -> {});
      return;
    }
    ByteString data = Bytes.join(blocks.stream().map(Bytes::wrap).toList());
    commit(VolumeEdit.newBuilder().addAllRuns(runs).setInlineData(data), List.of(), () -> {});
    inline.clear();
    inline.putAll(all.byBlock());
  }

  private void writeToTree(List<Run> runs, List<byte[]> blocks, Runnable awaitTurn) {
    commit(VolumeEdit.newBuilder().addAllRuns(runs), blocks, awaitTurn);
    runs.forEach(it -> inline.subMap(it.getFirst(), it.getFirst() + it.getCount()).clear());
  }

  private void commit(VolumeEdit.Builder edit, List<byte[]> blocks, Runnable awaitTurn) {
    try {
      calls.write(
          keys,
          SessionMessage.WriteVolume.newBuilder().setWriter(writer),
          blocks,
          () -> {
            awaitTurn.run();
            return edit.setBase(head)
                .setHead(
                    head.toBuilder()
                        .setRevision(head.getRevision() + 1)
                        .setAuthor(writer)
                        .setAttempt(attempts.incrementAndGet()));
          });
    } catch (RuntimeException e) {
      if (edit.hasHead()) {
        isInDoubt = true;
      }
      throw e;
    }
    head = edit.getHead();
  }

  private void takeInlineBlocks(VolumeAnswer answer) {
    inline.clear();
    answer
        .getInlineBlocksList()
        .forEach(it -> inline.put(it.getNumber(), it.getData().toByteArray()));
  }

  private VolumeAnswer query(VolumeQuery.Builder query) {
    VolumeHead seen = head;
    VolumeAnswer answer =
        calls.query(
            keys,
            SessionMessage.ReadVolume.newBuilder()
                .setWriter(writer)
                .setMinRevision(seen.getRevision())
                .setVolumeId(seen.getId()),
            query);
    var _ = checked(answer.getHead(), seen);
    return answer;
  }

  /** Requires the head to be of the write that was seen, or of a later write of this process. */
  private VolumeHead checked(VolumeHead now, VolumeHead seen) {
    boolean same =
        now.getAuthor().equals(seen.getAuthor()) && now.getAttempt() == seen.getAttempt();
    boolean later =
        now.getAuthor().equals(writer)
            && (!seen.getAuthor().equals(writer) || now.getAttempt() > seen.getAttempt());
    if (!now.getId().equals(seen.getId()) || !(same || later)) {
      throw new Refusal(
          Reason.CONFLICT, "the volume has been replaced, or has gone back to an earlier state");
    }
    return now;
  }
}

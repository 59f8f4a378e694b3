package dev.hapax.sdk.volume;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.sealed.SessionMessage;
import dev.hapax.protocol.volume.Run;
import dev.hapax.protocol.volume.VolumeAnswer;
import dev.hapax.protocol.volume.VolumeEdit;
import dev.hapax.protocol.volume.VolumeHead;
import dev.hapax.protocol.volume.VolumeQuery;
import dev.hapax.sdk.trust.KeySet;
import java.util.List;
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

  private final AtomicLong attempts = new AtomicLong();

  public RemoteVolume(VolumeCalls calls, String name) {
    this.calls = calls;
    keys = calls.keysOf(name);
    // The head is read first, so that a client with the wrong key fences nobody.
    writer =
        calls.head(keys, ByteString.EMPTY).getReadOnly()
            ? ByteString.EMPTY
            : calls.takeOver(name, Bytes.randomId());
    head = calls.head(keys, writer);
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
    if (isInDoubt) {
      awaitTurn.run();
      head = checked(calls.head(keys, writer), head);
      isInDoubt = false;
    }
    VolumeEdit.Builder edit = VolumeEdit.newBuilder().addAllRuns(runs);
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

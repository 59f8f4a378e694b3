package dev.hapax.sdk.volume;

import com.google.protobuf.ByteString;
import dev.hapax.api.VolumeApi;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.keys.KeyRef;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.sealed.ClientMessage;
import dev.hapax.protocol.sealed.SessionMessage;
import dev.hapax.protocol.volume.VolumeAnswer;
import dev.hapax.protocol.volume.VolumeEdit;
import dev.hapax.protocol.volume.VolumeHead;
import dev.hapax.protocol.volume.VolumeQuery;
import dev.hapax.sdk.transport.Rest;
import dev.hapax.sdk.transport.SessionPool;
import dev.hapax.sdk.trust.KeySet;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;

/** Single attempts at the requests on volumes, over attested sessions. */
public final class VolumeCalls {
  private static final int BLOCKS_PER_FRAME = Limits.SEALED_BLOCK_BYTES / VolumeLimits.BLOCK_BYTES;

  // Timeouts are short, as a node that loses power is silent and a disk should fail over soon.
  private static final Duration QUERY_TIMEOUT = Duration.ofSeconds(45);
  private static final Duration WRITE_TIMEOUT = Duration.ofSeconds(90);

  private final Rest rest;
  private final SessionPool sessions;

  public VolumeCalls(Rest rest, SessionPool sessions) {
    this.rest = rest;
    this.sessions = sessions;
  }

  /** Returns a set with the volume's current key. */
  public KeySet keysOf(String name) {
    KeyRef current = currentKeyOf(name);
    return sessions.keyring().open(Mode.VOLUME, name, List.of(current));
  }

  /** Returns whether the host says that the volume is under the set's current key. */
  public boolean isUnder(KeySet keys) {
    return currentKeyOf(keys.name()).getId().equals(keys.currentId());
  }

  private KeyRef currentKeyOf(String name) {
    VolumeApi.Volume volume = rest.call(VolumeApi.SHOW_VOLUME.at(VolumeLimits.checkedName(name)));
    ByteString salt = Objects.requireNonNullElse(volume.keySalt(), ByteString.EMPTY);
    return KeyRef.newBuilder().setId(volume.keyId()).setSalt(salt).build();
  }

  /** Makes this id the volume's writer, which fences any other, and returns the id. */
  public ByteString takeOver(String name, ByteString writer) {
    var call = VolumeApi.TAKE_OVER_VOLUME.at(VolumeLimits.checkedName(name));
    rest.run(call.with(new VolumeApi.Writer(writer)));
    return writer;
  }

  /** Returns the current head. It refuses if a writer is given and has been fenced. */
  public VolumeHead head(KeySet volume, ByteString writer) {
    return headAndInlineBlocks(volume, writer).getHead();
  }

  VolumeAnswer headAndInlineBlocks(KeySet volume, ByteString writer) {
    return query(
        volume, SessionMessage.ReadVolume.newBuilder().setWriter(writer), VolumeQuery.newBuilder());
  }

  VolumeAnswer query(
      KeySet volume, SessionMessage.ReadVolume.Builder clear, VolumeQuery.Builder query) {
    clear.setName(volume.name()).setKeyId(volume.currentId());
    return sessions.use(
        volume,
        session -> {
          session.setTimeout(QUERY_TIMEOUT);
          session.send(
              SessionMessage.newBuilder().setReadVolume(clear),
              ClientMessage.newBuilder()
                  .setVolumeQuery(
                      query.setName(clear.getName()).setMinRevision(clear.getMinRevision())));
          return session.receive().getVolume();
        });
  }

  /** The edit's supplier is called once the blocks are sent, and may wait for earlier writes. */
  public void write(
      KeySet volume,
      SessionMessage.WriteVolume.Builder clear,
      List<byte[]> blocks,
      Supplier<VolumeEdit.Builder> edit) {
    clear
        .setName(volume.name())
        .setKeyId(volume.currentId())
        .setKeySalt(volume.current().ref().getSalt())
        .setBytes(blocks.size() * VolumeLimits.BLOCK_BYTES);
    var _ =
        sessions.use(
            volume,
            session -> {
              session.setTimeout(WRITE_TIMEOUT);
              session.send(
                  SessionMessage.newBuilder().setWriteVolume(clear),
                  ClientMessage.newBuilder()
                      .setPut(
                          ClientMessage.Put.newBuilder()
                              .setBucket(VolumeLimits.BUCKET)
                              .setKey(clear.getName())));
              // A short write does not wait for the go-ahead, which would cost each flush a round
              // trip.
              boolean isShort = blocks.size() <= BLOCKS_PER_FRAME;
              if (!isShort) {
                var _ = session.receiveAny();
              }
              for (int at = 0; at == 0 || at < blocks.size(); at += BLOCKS_PER_FRAME) {
                boolean last = at + BLOCKS_PER_FRAME >= blocks.size();
                ByteString data =
                    ByteString.copyFrom(
                        blocks.subList(at, last ? blocks.size() : at + BLOCKS_PER_FRAME).stream()
                            .map(Bytes::wrap)
                            .toList());
                session.send(
                    SessionMessage.newBuilder().setLast(last),
                    ClientMessage.newBuilder()
                        .setBlock(ClientMessage.Block.newBuilder().setData(data).setLast(last)));
              }
              session.send(
                  SessionMessage.newBuilder(),
                  ClientMessage.newBuilder().setVolumeEdit(edit.get()));
              if (isShort) {
                var _ = session.receiveAny();
              }
              return session.receive();
            });
  }
}

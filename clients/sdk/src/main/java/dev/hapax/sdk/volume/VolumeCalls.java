package dev.hapax.sdk.volume;

import com.google.protobuf.ByteString;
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
import dev.hapax.sdk.transport.KeyJson;
import dev.hapax.sdk.transport.Rest;
import dev.hapax.sdk.transport.Routes;
import dev.hapax.sdk.transport.SessionPool;
import dev.hapax.sdk.trust.KeySet;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Single attempts at the requests on volumes, over attested sessions. */
public final class VolumeCalls {
  private static final int BLOCKS_PER_FRAME = Limits.SEALED_BLOCK_BYTES / VolumeLimits.BLOCK_BYTES;

  // A node that loses its power says nothing, and a disk should turn to another soon.
  private static final Duration QUERY_PATIENCE = Duration.ofSeconds(45);
  private static final Duration WRITE_PATIENCE = Duration.ofSeconds(90);

  private final Rest rest;
  private final SessionPool sessions;

  public VolumeCalls(Rest rest, SessionPool sessions) {
    this.rest = rest;
    this.sessions = sessions;
  }

  public static String pathOf(String name) {
    return "/v1/volumes/" + Routes.escape(VolumeLimits.checkedName(name));
  }

  /** With the key that the volume has now. */
  public KeySet keysOf(String name) {
    KeyRef current = currentKeyOf(name);
    return sessions.keyring().open(Mode.VOLUME, name, List.of(current));
  }

  /** By the host's word. */
  public boolean isUnder(KeySet keys) {
    return currentKeyOf(keys.name()).getId().equals(keys.currentId());
  }

  private KeyRef currentKeyOf(String name) {
    return KeyJson.refsOf(rest.json("GET", pathOf(name), null)).getFirst();
  }

  /** Returns the writer. */
  public ByteString takeOver(String name, ByteString writer) {
    rest.json("PUT", pathOf(name) + "/writer", Map.of("id", Bytes.hex(writer)));
    return writer;
  }

  /** As it is now. Refused if a writer is given and has been fenced. */
  public VolumeHead head(KeySet volume, ByteString writer) {
    return query(
            volume,
            SessionMessage.ReadVolume.newBuilder().setWriter(writer),
            VolumeQuery.newBuilder())
        .getHead();
  }

  VolumeAnswer query(
      KeySet volume, SessionMessage.ReadVolume.Builder clear, VolumeQuery.Builder query) {
    clear.setName(volume.name()).setKeyId(volume.currentId());
    return sessions.use(
        volume,
        session -> {
          session.setPatience(QUERY_PATIENCE);
          session.send(
              SessionMessage.newBuilder().setReadVolume(clear),
              ClientMessage.newBuilder()
                  .setVolumeQuery(
                      query.setName(clear.getName()).setMinRevision(clear.getMinRevision())));
          return session.receive().getVolume();
        });
  }

  /** The edit is asked for once the blocks have been sent, and may wait for earlier writes. */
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
              session.setPatience(WRITE_PATIENCE);
              session.send(
                  SessionMessage.newBuilder().setWriteVolume(clear),
                  ClientMessage.newBuilder()
                      .setPut(
                          ClientMessage.Put.newBuilder()
                              .setBucket(VolumeLimits.BUCKET)
                              .setKey(clear.getName())));
              var _ = session.receiveAny();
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
              return session.receive();
            });
  }
}

package dev.hapax.enclave.client;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Channel;
import dev.hapax.crypto.Padme;
import dev.hapax.enclave.keys.TenantKeys;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.encrypted.ProverKey;
import dev.hapax.protocol.encrypted.ProverPass;
import dev.hapax.protocol.encrypted.WantedChunks;
import dev.hapax.protocol.keys.CharterTerms;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.sealed.ClientMessage;
import dev.hapax.protocol.sealed.EnclaveMessage;
import dev.hapax.protocol.volume.VolumeAnswer;
import dev.hapax.protocol.volume.VolumeEdit;
import dev.hapax.protocol.volume.VolumeQuery;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A client's attested session. It serves one request at a time, whose frame names the object. The
 * host can stop a request, but cannot give it another name, other bytes or an earlier end.
 */
public final class ClientSession {
  private static final int MAX_COMPOSE_BYTES = 4 * Limits.MAX_METADATA_BYTES;

  /** Identifies one request of a session. Ids are compared by identity. */
  public static final class RequestId {}

  /** The kind of message that must come next. */
  private enum Turn {
    REQUEST,
    BLOCKS,
    CLAIMS,
    EDIT,
    REPLY
  }

  private final Channel channel;
  private final ByteString tenantId;
  private final TenantKeys tenant;
  private @Nullable TenantKeys admitted;
  private Mode mode = Mode.SEALED;
  private Turn turn = Turn.REQUEST;

  /** The request that is under way, if any. */
  private @Nullable RequestId current;

  private @Nullable Recipe pendingRecipe;
  private boolean broken;

  ClientSession(Channel channel, ByteString tenantId, TenantKeys tenant) {
    this.channel = channel;
    this.tenantId = tenantId;
    this.tenant = tenant;
  }

  synchronized void admit(ByteString frame, CharterTerms terms) {
    Refusal.require(admitted == null, "the session has had its hello");
    ClientMessage.Hello hello = receive(frame, ClientMessage.MessageCase.HELLO).getHello();
    tenant.zone().requireMember(hello.getMember(), transcript(), terms);
    mode = hello.getMode();
    Refusal.require(
        mode != Mode.GATEWAY && mode != Mode.MODE_UNSPECIFIED && mode != Mode.UNRECOGNIZED,
        "no session serves that mode");
    admitted = tenant.forClient(hello, mode);
    broken = false;
  }

  public synchronized TenantKeys keys() {
    if (admitted == null) {
      throw Refusal.invalid("the session has not had its hello");
    }
    return admitted;
  }

  public synchronized ClientMessage.Put beginPut(
      ObjectName name, ByteString frame, RequestId requestId) {
    ClientMessage.Put put = receive(frame, ClientMessage.MessageCase.PUT).getPut();
    requireName(
        name,
        named(put.getBucket(), put.getKey()).setUploadId(put.getUploadId()).setPart(put.getPart()));
    Refusal.require(put.getHintsCount() <= Limits.MAX_HINTS, "there are too many hints");
    begin(mode == Mode.CLIENT_ENCRYPTED ? Turn.CLAIMS : Turn.BLOCKS, requestId);
    return put;
  }

  public synchronized ClientMessage.Compose beginCompose(
      ObjectName name, ByteString frame, RequestId requestId) {
    ClientMessage.Compose compose = receive(frame, ClientMessage.MessageCase.COMPOSE).getCompose();
    requireName(name, named(compose.getBucket(), compose.getKey()));
    Refusal.require(
        compose.getSerializedSize() <= MAX_COMPOSE_BYTES, "the names and metadata are too large");
    begin(Turn.REPLY, requestId);
    return compose;
  }

  /** Returns a block's data. The client must agree with the host on which block is the last. */
  public synchronized ByteString nextBlock(ByteString frame, boolean last) {
    ClientMessage.Block block = receive(frame, ClientMessage.MessageCase.BLOCK).getBlock();
    Refusal.require(
        block.getLast() == last, "the host and the client disagree on the upload's end");
    int size = block.getData().size();
    Refusal.require(
        last ? size <= Limits.SEALED_BLOCK_BYTES : size == Limits.SEALED_BLOCK_BYTES,
        "every block but the last has 256 KiB");
    if (last && mode == Mode.VOLUME) {
      turn = Turn.EDIT;
    }
    broken = false;
    return block.getData();
  }

  /** Returns the next message of a client-encrypted upload. */
  public synchronized ClientMessage nextClaimOrSupply(ByteString frame, RequestId requestId) {
    requireCurrent(requestId);
    ClientMessage message =
        receive(frame, ClientMessage.MessageCase.CLAIM, ClientMessage.MessageCase.SUPPLY);
    broken = false;
    return message;
  }

  public synchronized ByteString ask(WantedChunks wanted, RequestId requestId) {
    requireCurrent(requestId);
    return channel.send(
        Format.ENCLAVE_MESSAGE.encode(EnclaveMessage.newBuilder().setWanted(wanted).build()));
  }

  public synchronized ByteString enrol(ByteString frame, Function<ProverKey, ProverPass> issuer) {
    ProverPass pass = issuer.apply(receive(frame, ClientMessage.MessageCase.ENROL).getEnrol());
    broken = false;
    return channel.send(
        Format.ENCLAVE_MESSAGE.encode(EnclaveMessage.newBuilder().setPass(pass).build()));
  }

  public synchronized VolumeEdit nextEdit(ByteString frame, RequestId requestId) {
    requireCurrent(requestId);
    VolumeEdit edit = receive(frame, ClientMessage.MessageCase.VOLUME_EDIT).getVolumeEdit();
    begin(Turn.REPLY, requestId);
    return edit;
  }

  public synchronized VolumeQuery beginQuery(
      ObjectName name, ByteString frame, RequestId requestId) {
    VolumeQuery query = receive(frame, ClientMessage.MessageCase.VOLUME_QUERY).getVolumeQuery();
    requireName(name, named(VolumeLimits.BUCKET, query.getName()));
    begin(Turn.REPLY, requestId);
    return query;
  }

  public synchronized ByteString answer(VolumeAnswer answer, RequestId requestId) {
    requireCurrent(requestId);
    begin(Turn.REQUEST, null);
    return channel.send(
        Format.ENCLAVE_MESSAGE.encode(EnclaveMessage.newBuilder().setVolume(answer).build()));
  }

  public ByteString transcript() {
    return channel.transcript();
  }

  public synchronized void fail() {
    broken = true;
  }

  public synchronized void setPendingRecipe(RequestId requestId, Recipe recipe) {
    requireCurrent(requestId);
    pendingRecipe = recipe.toBuilder().clearHeader().clearRoot().clearTicket().build();
  }

  /** Ends a write. No request can begin before this, so no reply can pass for that of another. */
  synchronized ByteString confirm() {
    Recipe recipe = pendingRecipe;
    if (broken || recipe == null) {
      throw Refusal.invalid("the session has stored nothing");
    }
    begin(Turn.REQUEST, null);
    return send(recipe, EnclaveMessage.newBuilder());
  }

  /** Opens the object, and returns the frame that describes it to the client. */
  public synchronized ByteString get(
      ObjectName name,
      ByteString frame,
      Recipe recipe,
      Function<ClientMessage.Get, EnclaveMessage.Builder> opener) {
    ClientMessage.Get get = receive(frame, ClientMessage.MessageCase.GET).getGet();
    requireName(name, named(get.getBucket(), get.getKey()));
    ByteString found = send(recipe, opener.apply(get));
    broken = false;
    return found;
  }

  /** The handle of an earlier request may still be open, and must not act for the current one. */
  private void requireCurrent(RequestId requestId) {
    Refusal.require(requestId.equals(current), "the session has gone on to another request");
  }

  /** Marks the session as broken. The caller clears that once it has handled the message. */
  private ClientMessage receive(ByteString frame, ClientMessage.MessageCase... expected) {
    Refusal.require(!broken, "the session has failed");
    broken = true;
    ClientMessage message =
        Format.CLIENT_MESSAGE.decode(channel.receive(frame), ClientMessage.parser());
    Turn due =
        switch (message.getMessageCase()) {
          case BLOCK -> Turn.BLOCKS;
          case CLAIM, SUPPLY -> Turn.CLAIMS;
          case VOLUME_EDIT -> Turn.EDIT;
          default -> Turn.REQUEST;
        };
    Refusal.require(
        List.of(expected).contains(message.getMessageCase()) && turn == due,
        "the client's frame is out of turn");
    return message;
  }

  private ByteString send(Recipe recipe, EnclaveMessage.Builder message) {
    message
        .setVersion(recipe.getVersion())
        .setSize(recipe.getSize())
        .setModifiedMillis(recipe.getModifiedMillis());
    // The padding hides the metadata's length, which is as secret here as in the header.
    message.setPadding(Padme.fieldFor(message.build().getSerializedSize()));
    return channel.send(Format.ENCLAVE_MESSAGE.encode(message.build()));
  }

  private void begin(Turn next, @Nullable RequestId requestId) {
    turn = next;
    current = requestId;
    pendingRecipe = null;
    broken = false;
  }

  private ObjectName.Builder named(String bucket, String key) {
    return ObjectName.newBuilder()
        .setTenantId(tenantId)
        .setBucket(bucket)
        .setKey(key)
        .setMode(mode);
  }

  private static void requireName(ObjectName name, ObjectName.Builder meant) {
    Refusal.forbidUnless(
        name.equals(meant.build()), "the host names another object or mode than the client");
  }
}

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
import dev.hapax.protocol.encrypted.Wanted;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.keys.Terms;
import dev.hapax.protocol.recipe.Metadata;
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
 * A client's attested session: one request at a time, each named inside its frame. The host can
 * stop one, but cannot give it another name, other bytes or an earlier end.
 */
public final class ClientSession {
  private static final int MAX_COMPOSE_BYTES = 4 * Limits.MAX_METADATA_BYTES;

  /** What must come next. */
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

  /** The ticket of the request that is under way: any object, known only by its identity. */
  private @Nullable Object writing;

  private @Nullable Recipe made;
  private boolean broken;

  ClientSession(Channel channel, ByteString tenantId, TenantKeys tenant) {
    this.channel = channel;
    this.tenantId = tenantId;
    this.tenant = tenant;
  }

  synchronized void admit(ByteString frame, Terms terms) {
    Refusal.require(admitted == null, "the session has had its hello");
    ClientMessage.Hello hello = receive(frame, ClientMessage.MessageCase.HELLO).getHello();
    tenant.zone().requireMember(hello.getMember(), transcript(), terms);
    mode = hello.getMode() == Mode.MODE_UNSPECIFIED ? Mode.SEALED : hello.getMode();
    Refusal.require(
        mode != Mode.GATEWAY && mode != Mode.UNRECOGNIZED, "no session serves that mode");
    admitted = tenant.forClient(hello, mode);
    broken = false;
  }

  public synchronized TenantKeys keys() {
    if (admitted == null) {
      throw Refusal.invalid("the session has not had its hello");
    }
    return admitted;
  }

  /** Returns the metadata that the client gave the object. The ticket names this write later. */
  public synchronized Metadata beginPut(ObjectName name, ByteString frame, Object ticket) {
    ClientMessage.Put put = receive(frame, ClientMessage.MessageCase.PUT).getPut();
    requireName(
        name,
        named(put.getBucket(), put.getKey()).setUploadId(put.getUploadId()).setPart(put.getPart()));
    begin(mode == Mode.CLIENT_ENCRYPTED ? Turn.CLAIMS : Turn.BLOCKS, ticket);
    return put.getMetadata();
  }

  public synchronized ClientMessage.Compose beginCompose(
      ObjectName name, ByteString frame, Object ticket) {
    ClientMessage.Compose compose = receive(frame, ClientMessage.MessageCase.COMPOSE).getCompose();
    requireName(name, named(compose.getBucket(), compose.getKey()));
    Refusal.require(
        compose.getSerializedSize() <= MAX_COMPOSE_BYTES, "the names and metadata are too large");
    begin(Turn.REPLY, ticket);
    return compose;
  }

  /** The host says which block it takes for the last, and the client must agree. */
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

  /** Of a client-encrypted upload. */
  public synchronized ClientMessage nextClaimOrSupply(ByteString frame, Object ticket) {
    requireWriting(ticket);
    ClientMessage message =
        receive(frame, ClientMessage.MessageCase.CLAIM, ClientMessage.MessageCase.SUPPLY);
    broken = false;
    return message;
  }

  public synchronized ByteString ask(Wanted wanted, Object ticket) {
    requireWriting(ticket);
    return channel.send(
        Format.ENCLAVE_MESSAGE.encode(EnclaveMessage.newBuilder().setWanted(wanted).build()));
  }

  public synchronized ByteString enrol(ByteString frame, Function<ProverKey, ProverPass> issuer) {
    ProverPass pass = issuer.apply(receive(frame, ClientMessage.MessageCase.ENROL).getEnrol());
    broken = false;
    return channel.send(
        Format.ENCLAVE_MESSAGE.encode(EnclaveMessage.newBuilder().setPass(pass).build()));
  }

  public synchronized VolumeEdit nextEdit(ByteString frame, Object ticket) {
    requireWriting(ticket);
    VolumeEdit edit = receive(frame, ClientMessage.MessageCase.VOLUME_EDIT).getVolumeEdit();
    begin(Turn.REPLY, ticket);
    return edit;
  }

  public synchronized VolumeQuery beginQuery(ObjectName name, ByteString frame, Object ticket) {
    VolumeQuery query = receive(frame, ClientMessage.MessageCase.VOLUME_QUERY).getVolumeQuery();
    requireName(name, named(VolumeLimits.BUCKET, query.getName()));
    begin(Turn.REPLY, ticket);
    return query;
  }

  public synchronized ByteString answer(VolumeAnswer answer, Object ticket) {
    requireWriting(ticket);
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

  public synchronized void made(Object ticket, Recipe recipe) {
    requireWriting(ticket);
    made = recipe.toBuilder().clearHeader().clearRoot().build();
  }

  /** Only now may the next request come, so a reply cannot be taken for that of another. */
  synchronized ByteString confirm() {
    Recipe recipe = made;
    if (broken || recipe == null) {
      throw Refusal.invalid("the session has stored nothing");
    }
    begin(Turn.REQUEST, null);
    return send(recipe, EnclaveMessage.newBuilder());
  }

  /** Has the object opened, and returns the frame that tells the client of it. */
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

  /** An earlier write's handle may still be open, and must not speak for this one. */
  private void requireWriting(Object ticket) {
    Refusal.require(ticket.equals(writing), "the session has gone on to another request");
  }

  /** Leaves the session broken until the caller has seen the message through. */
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
    // Padded, since the metadata's length is as secret here as in the header.
    message.setPadding(Padme.fieldFor(message.build().getSerializedSize()));
    return channel.send(Format.ENCLAVE_MESSAGE.encode(message.build()));
  }

  private void begin(Turn next, @Nullable Object ticket) {
    turn = next;
    writing = ticket;
    made = null;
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

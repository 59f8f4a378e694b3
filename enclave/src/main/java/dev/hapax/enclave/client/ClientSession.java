package dev.hapax.enclave.client;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.session.Memberships;
import dev.hapax.crypto.Channel;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Padme;
import dev.hapax.enclave.keys.TenantKeys;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.sealed.ClientMessage;
import dev.hapax.protocol.sealed.EnclaveMessage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A client's attested session: one request at a time, each named inside its frame. The host can
 * stop one, but cannot give it another name, other bytes or an earlier end.
 */
public final class ClientSession {
  private final Channel channel;
  private final ByteString tenantId;
  private final TenantKeys tenant;
  private @Nullable TenantKeys admitted;
  private boolean uploading;
  private boolean broken;

  ClientSession(Channel channel, ByteString tenantId, TenantKeys tenant) {
    this.channel = channel;
    this.tenantId = tenantId;
    this.tenant = tenant;
  }

  synchronized void admit(ByteString frame) {
    Refusal.require(admitted == null, "the session has had its hello");
    ClientMessage.Hello hello = receive(frame, ClientMessage.MessageCase.HELLO).getHello();
    ByteString keyId = Memberships.keyId(Key.of(hello.getClientKey()));
    ZoneKeys zone = tenant.zone();
    Refusal.forbidUnless(
        zone.memberSigner().isEmpty()
            || Memberships.admits(zone.memberSigner(), hello.getMembership(), zone.id(), keyId),
        "the zone is private, and its signer has not admitted the key " + Bytes.hex(keyId));
    admitted = tenant.forClient(Bytes.detach(hello.getClientKey()));
    broken = false;
  }

  public synchronized TenantKeys keys() {
    if (admitted == null) {
      throw Refusal.invalid("the session has not had its hello");
    }
    return admitted;
  }

  /** Returns the metadata that the client gave the object. */
  public synchronized Metadata beginPut(ObjectName name, ByteString frame) {
    ClientMessage.Put put = receive(frame, ClientMessage.MessageCase.PUT).getPut();
    requireName(name, put.getBucket(), put.getKey());
    uploading = true;
    broken = false;
    return put.getMetadata();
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
    broken = false;
    return block.getData();
  }

  public synchronized void fail() {
    broken = true;
  }

  /** Only now may the next request come, so a reply cannot be taken for that of another. */
  public synchronized ByteString stored(Recipe recipe) {
    Refusal.require(!broken, "the session has failed");
    uploading = false;
    return send(recipe, EnclaveMessage.newBuilder());
  }

  /** Has the object opened, and returns the frame that tells the client of it. */
  public synchronized ByteString get(
      ObjectName name, ByteString frame, Recipe recipe, Supplier<EnclaveMessage.Builder> opener) {
    ClientMessage.Get get = receive(frame, ClientMessage.MessageCase.GET).getGet();
    requireName(name, get.getBucket(), get.getKey());
    ByteString found = send(recipe, opener.get());
    broken = false;
    return found;
  }

  /** Leaves the session broken until the caller has seen the message through. */
  private ClientMessage receive(ByteString frame, ClientMessage.MessageCase expected) {
    Refusal.require(!broken, "the session has failed");
    broken = true;
    ClientMessage message =
        Format.CLIENT_MESSAGE.decode(channel.receive(frame), ClientMessage.parser());
    Refusal.require(
        message.getMessageCase() == expected && uploading == message.hasBlock(),
        "the client's frame is out of turn");
    return message;
  }

  private ByteString send(Recipe recipe, EnclaveMessage.Builder message) {
    message
        .setVersion(recipe.getVersion())
        .setSize(recipe.getSize())
        .setModifiedMillis(recipe.getModifiedMillis());
    // Padded, since the metadata's length is as secret here as in the header.
    byte[] encoded = Format.ENCLAVE_MESSAGE.encode(message.build());
    message.setPadding(Bytes.wrap(new byte[Padme.padded(encoded.length) - encoded.length]));
    return channel.send(Format.ENCLAVE_MESSAGE.encode(message.build()));
  }

  private void requireName(ObjectName name, String bucket, String key) {
    ObjectName meant =
        ObjectName.newBuilder()
            .setTenantId(tenantId)
            .setBucket(bucket)
            .setKey(key)
            .setMode(Mode.SEALED)
            .build();
    Refusal.forbidUnless(
        name.equals(meant), "the host names another object or mode than the client");
  }
}

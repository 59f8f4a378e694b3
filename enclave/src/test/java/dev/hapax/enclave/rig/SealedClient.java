package dev.hapax.enclave.rig;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.session.Sessions;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Channel;
import dev.hapax.crypto.Handshake;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.calls.FeedResult;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.calls.Greeting;
import dev.hapax.protocol.calls.Handle;
import dev.hapax.protocol.calls.Plan;
import dev.hapax.protocol.keys.MemberProof;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.keys.Proof;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.sealed.ClientMessage;
import dev.hapax.protocol.sealed.EnclaveMessage;
import java.util.List;

/** A client's end of a session. {@link #put} and {@link #get} also play an honest host's part. */
public final class SealedClient implements AutoCloseable {
  public final Channel channel;

  /** Not checked. */
  public final Proof proof;

  private final MemoryHost host;
  private final long session;

  public SealedClient(MemoryHost host, ByteString tenantId) {
    this.host = host;
    Handshake handshake = Sessions.Kind.CLIENT.handshake();
    Frame reply =
        Calls.ACCEPT_CLIENT.invoke(
            host.enclaves.ingest(),
            Greeting.newBuilder()
                .setTenantId(tenantId)
                .setFrame(Frame.newBuilder().setBytes(Sessions.greeting(handshake)))
                .build());
    Sessions.UnverifiedSession reached = Sessions.complete(handshake, reply.getBytes());
    session = reply.getSession();
    channel = reached.channel();
    proof = reached.proof();
  }

  /** A session that has had its hello. */
  public static SealedClient admitted(MemoryHost host, ObjectName name, ByteString clientKey) {
    var client = new SealedClient(host, name.getTenantId());
    client.hello(clientKey, ByteString.EMPTY);
    return client;
  }

  public void hello(ByteString clientKey, ByteString membership) {
    hello(clientKey, membership, Mode.SEALED);
  }

  public void hello(ByteString clientKey, ByteString membership, Mode mode) {
    hello(
        clientKey,
        MemberProof.newBuilder().setSecret(clientKey).setMembership(membership).build(),
        mode);
  }

  public void hello(ByteString clientKey, MemberProof member, Mode mode) {
    Calls.ADMIT_CLIENT.invoke(
        host.enclaves.ingest(),
        frame(
            ClientMessage.newBuilder()
                .setHello(
                    ClientMessage.Hello.newBuilder()
                        .setClientKey(clientKey)
                        .setSenderSecret(clientKey)
                        .setMember(member)
                        .setMode(mode))));
  }

  public void helloAfterRotation(ByteString clientKey, ByteString olderKey) {
    ClientMessage.Builder hello = ClientMessage.newBuilder();
    hello
        .getHelloBuilder()
        .setClientKey(clientKey)
        .addOlderKeys(olderKey)
        .setSenderSecret(clientKey)
        .setMember(MemberProof.newBuilder().setSecret(clientKey))
        .setMode(Mode.SEALED);
    Calls.ADMIT_CLIENT.invoke(host.enclaves.ingest(), frame(hello));
  }

  public Frame frame(ClientMessage.Builder message) {
    return Frame.newBuilder()
        .setSession(session)
        .setBytes(channel.send(Format.CLIENT_MESSAGE.encode(message.build())))
        .build();
  }

  public Frame putFrame(ObjectName name, Metadata metadata) {
    return frame(
        ClientMessage.newBuilder()
            .setPut(
                ClientMessage.Put.newBuilder()
                    .setBucket(name.getBucket())
                    .setKey(name.getKey())
                    .setUploadId(name.getUploadId())
                    .setPart(name.getPart())
                    .setMetadata(metadata)));
  }

  public Frame getFrame(ObjectName name) {
    return frame(
        ClientMessage.newBuilder()
            .setGet(
                ClientMessage.Get.newBuilder().setBucket(name.getBucket()).setKey(name.getKey())));
  }

  public Frame getFrame(ObjectName name, long start, long length) {
    return frame(
        ClientMessage.newBuilder()
            .setGet(
                ClientMessage.Get.newBuilder()
                    .setBucket(name.getBucket())
                    .setKey(name.getKey())
                    .setStart(start)
                    .setLength(length)));
  }

  public ByteString block(ByteString data, boolean last) {
    return frame(
            ClientMessage.newBuilder()
                .setBlock(ClientMessage.Block.newBuilder().setData(data).setLast(last)))
        .getBytes();
  }

  public EnclaveMessage receive(ByteString frame) {
    return Format.ENCLAVE_MESSAGE.decode(channel.receive(frame), EnclaveMessage.parser());
  }

  public HostUpload begin(ObjectName name) {
    return host.begin(name, putFrame(name, Metadata.getDefaultInstance()));
  }

  public Recipe put(ObjectName name, ByteString data) {
    return put(name, data, Metadata.getDefaultInstance());
  }

  public Recipe put(ObjectName name, ByteString data, Metadata metadata) {
    return send(host.begin(name, putFrame(name, metadata)), data);
  }

  public Recipe put(
      ObjectName name, ByteString data, List<NamedRecipe> parents, List<ClientMessage.Hint> hints) {
    ClientMessage.Builder put = ClientMessage.newBuilder();
    put.getPutBuilder().setBucket(name.getBucket()).setKey(name.getKey()).addAllHints(hints);
    return send(host.begin(name, frame(put)).withParents(parents), data);
  }

  private Recipe send(HostUpload upload, ByteString data) {
    try (upload) {
      for (int at = 0; at <= data.size(); at += Limits.SEALED_BLOCK_BYTES) {
        boolean last = data.size() - at < Limits.SEALED_BLOCK_BYTES;
        ByteString block = data.substring(at, last ? data.size() : at + Limits.SEALED_BLOCK_BYTES);
        FeedResult fed = upload.feed(block(block, last), false, last);
        if (fed.hasWindow()) {
          upload.complete(fed.getWindow());
        }
      }
      Recipe recipe = upload.finish();
      assertThat(receive(upload.reply()).getVersion()).isEqualTo(recipe.getVersion());
      return recipe;
    }
  }

  public ByteString get(ObjectName name, Recipe recipe) {
    try (HostRead read = host.open(name, recipe, getFrame(name))) {
      EnclaveMessage found = receive(read.reply());
      Aead aead = Key.of(found.getReadKey()).aead();
      ByteString data = ByteString.EMPTY;
      while (data.size() < found.getSize()) {
        Plan.Step step = read.plan(data.size(), Limits.MAX_STEP_BYTES);
        ByteString box = read.assemble(step, read.bodies(step));
        data =
            data.concat(Bytes.wrap(aead.decrypt(Format.SEALED_DATA, box, Bytes.of(data.size()))));
      }
      return data;
    }
  }

  @Override
  public void close() {
    Calls.CLOSE.invoke(host.enclaves.ingest(), Handle.newBuilder().setId(session).build());
  }
}

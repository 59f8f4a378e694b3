package dev.hapax.ingest.front.session;

import com.google.protobuf.ByteString;
import dev.hapax.http.MessageSocket;
import dev.hapax.http.Serving;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.compose.Multiparts;
import dev.hapax.ingest.operations.download.Download;
import dev.hapax.ingest.operations.objects.Buckets;
import dev.hapax.ingest.operations.objects.Names;
import dev.hapax.ingest.operations.objects.ShownVersions;
import dev.hapax.ingest.operations.upload.Blocks;
import dev.hapax.ingest.operations.upload.ClientFrames;
import dev.hapax.ingest.operations.upload.Uploader;
import dev.hapax.ingest.operations.volume.VolumeRequests;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.KeyRefs;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.calls.Greeting;
import dev.hapax.protocol.calls.Handle;
import dev.hapax.protocol.calls.OpenObject;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.sealed.HeldKeys;
import dev.hapax.protocol.sealed.SessionMessage;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Relays one client's attested session to the enclave. It sees only names and sizes. */
final class Session implements ClientFrames {
  private static final Logger LOG = LoggerFactory.getLogger(Session.class);
  private static final Duration POLL = Duration.ofSeconds(1);
  private static final Duration MAX_IDLE = Duration.ofMinutes(2);

  private static final Duration MAX_DRAIN = Duration.ofSeconds(5);

  private final SessionRoutes context;
  private final MessageSocket socket;
  private final Caller caller;
  private final VolumeRequests volumes;
  private long handle;
  private HeldKeys keys = HeldKeys.getDefaultInstance();

  Session(SessionRoutes context, MessageSocket socket, Caller caller) {
    this.context = context;
    this.socket = socket;
    this.caller = caller;
    volumes = new VolumeRequests(context.volumes(), caller);
  }

  /** Serves requests until one fails. A skipped frame would leave the two ends out of step. */
  void run() {
    try {
      Frame reply = greet(receive(MAX_IDLE, () -> {}));
      handle = reply.getSession();
      try {
        send(reply.getBytes());
        SessionMessage hello = receive(MAX_IDLE, () -> {});
        keys = hello.getKeys();
        context.cluster().enclave().call(Calls.ADMIT_CLIENT, frameOf(hello));
        send(ByteString.EMPTY);
        while (true) {
          serve(receive(MAX_IDLE, this::requireNoStop));
        }
      } finally {
        context.cluster().enclave().close(handle);
      }
    } catch (Refusal refusal) {
      if (refusal.isFault()) {
        LOG.warn("A sealed request failed: {}", refusal.getMessage());
      }
      socket.send(refusal.encode());
      // Closing on unread bytes would reset the connection, and could lose the refusal on its way.
      long deadline = System.nanoTime() + MAX_DRAIN.toNanos();
      while (System.nanoTime() - deadline < 0) {
        var _ = socket.receive(POLL);
      }
    }
  }

  private void requireNoStop() {
    if (context.requests().isDraining()) {
      throw new Refusal(Reason.NOT_READY, "this node is stopping");
    }
  }

  private Frame greet(SessionMessage message) {
    Greeting greeting =
        Greeting.newBuilder()
            .setFrame(frameOf(message))
            .setTenantId(caller.tenantId())
            .setDocuments(context.cluster().keys().documents())
            .build();
    return context.cluster().keys().callAsTenant(caller.tenantId(), Calls.ACCEPT_CLIENT, greeting);
  }

  private void serve(SessionMessage message) {
    requireNoStop();
    context.authenticator().requireStillValid(caller);
    if (!message.hasBatch()) {
      context.admission().admitNext(caller);
    }
    switch (message.getRequestCase()) {
      case PUT ->
          confirm(
              context.uploader().putInSession(requestOf(message.getPut()), frameOf(message), this));
      case BATCH ->
          new SessionBatch(context, caller, this).serve(message.getBatch().getMessagesList());
      case GET -> get(message.getGet(), frameOf(message));
      case COPY -> copy(message.getCopy(), frameOf(message));
      case COMPLETE -> complete(message.getComplete(), frameOf(message));
      case RESEAL -> reseal(message.getReseal(), frameOf(message));
      case READ_VOLUME -> send(volumes.read(message.getReadVolume(), frameOf(message)));
      case WRITE_VOLUME -> {
        volumes.write(message.getWriteVolume(), frameOf(message), this);
        send(confirmation());
      }
      case ENROL ->
          send(context.cluster().enclave().call(Calls.ENROL_PROVER, frameOf(message)).getBytes());
      case REQUEST_NOT_SET ->
          throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown request in a session");
    }
  }

  Uploader.Request requestOf(SessionMessage.Put put) {
    Refusal.require(put.getSize() >= 0, "the size is out of range");
    return new Uploader.Request(
            caller,
            put.getUploadId().isEmpty()
                ? Names.object(caller, put.getBucket(), put.getKey())
                : upload(put.getBucket(), put.getUploadId()).part(put.getPart()),
            underCurrentKey(put.getConditions()),
            put.hasSize() ? OptionalLong.of(put.getSize()) : OptionalLong.empty())
        .withParents(put.getParentsList());
  }

  private void copy(SessionMessage.Copy copy, Frame frame) {
    var target =
        new Uploader.Request(
            caller,
            Names.object(caller, copy.getBucket(), copy.getKey()),
            underCurrentKey(copy.getConditions()),
            OptionalLong.empty());
    ObjectName source = Names.object(caller, copy.getSourceBucket(), copy.getSourceKey());
    confirm(
        context
            .copier()
            .copy(
                target,
                source,
                Optional.of(copy.getSourceVersion()).filter(_ -> copy.hasSourceVersion()),
                copy.getSourceConditions(),
                copy.hasSourceKeys() ? copy.getSourceKeys() : keys,
                BeginUpload.newBuilder().setRequest(frame)));
  }

  private void complete(SessionMessage.Complete complete, Frame frame) {
    confirm(
        context
            .multiparts()
            .complete(
                upload(complete.getBucket(), complete.getUploadId()),
                complete.getPartsList(),
                underCurrentKey(complete.getConditions()),
                BeginUpload.newBuilder().setRequest(frame))
            .stored());
  }

  private void reseal(SessionMessage.Reseal reseal, Frame frame) {
    ObjectName name = Names.object(caller, reseal.getBucket(), reseal.getKey());
    Buckets.requireEveryAction(caller, name.getBucket());
    context
        .copier()
        .reseal(
            new Uploader.Request(
                caller, name, Conditions.getDefaultInstance(), OptionalLong.empty()),
            reseal.getVersion(),
            keys,
            BeginUpload.newBuilder().setRequest(frame));
    send(confirmation());
  }

  /** Makes the catalog refuse a write under a replaced key before the content is sent. */
  private Conditions underCurrentKey(Conditions conditions) {
    return conditions.toBuilder().setBucketKeyId(keys.getCurrentId()).build();
  }

  private Multiparts.UploadRef upload(String bucket, ByteString id) {
    return new Multiparts.UploadRef(caller, Names.bucket(bucket), id);
  }

  private void confirm(Uploader.Stored stored) {
    send(confirmation(), ShownVersions.ofWrite(stored.recipe()));
  }

  ByteString confirmation() {
    return context
        .cluster()
        .enclave()
        .call(Calls.CONFIRM_STORED, Handle.newBuilder().setId(handle).build())
        .getBytes();
  }

  @Override
  public Blocks.Block next(Runnable whileWaiting) {
    SessionMessage message = receive(Serving.MAX_SILENCE, whileWaiting);
    whileWaiting.run();
    return new Blocks.Block(contentOf(message), message.getLast());
  }

  @Override
  public Optional<ByteString> poll() {
    return pollMessage().map(Session::contentOf);
  }

  private static ByteString contentOf(SessionMessage message) {
    int size = message.getFrame().size();
    Refusal.require(
        size > 0 && size <= Limits.SEALED_BLOCK_BYTES + 64, "a frame holds up to 256 KiB");
    return message.getFrame();
  }

  private Optional<SessionMessage> pollMessage() {
    return socket
        .receive(POLL)
        .map(it -> Format.SESSION_MESSAGE.decode(it, SessionMessage.parser()));
  }

  private void get(SessionMessage.Get get, Frame frame) {
    Refusal.require(get.getStart() >= 0 && get.getLength() >= 0, "the range is out of range");
    CatalogResult found = find(get);
    try (Download object = open(get, found, frame)) {
      send(object.reply(), ShownVersions.ofRead(found));
      long length = Math.min(get.getLength(), object.recipe().getSize() - get.getStart());
      if (length > 0) {
        object.read(get.getStart(), length, this::send);
      }
    }
  }

  CatalogResult find(SessionMessage.Get get) {
    return context
        .downloader()
        .find(
            caller,
            Names.object(caller, get.getBucket(), get.getKey()),
            Optional.of(get.getVersion()).filter(_ -> get.hasVersion()));
  }

  /** Given the client's frame, the enclave encrypts what it reads for that client alone. */
  Download open(SessionMessage.Get get, CatalogResult found, Frame frame) {
    KeyRefs.requireOpens(keys, found.getBucket(), found.getRecipe());
    ObjectName name = Names.object(caller, get.getBucket(), get.getKey());
    return context
        .downloader()
        .open(caller, name, found, OpenObject.newBuilder().setRequest(frame));
  }

  private SessionMessage receive(Duration timeout, Runnable whileWaiting) {
    long deadline = System.nanoTime() + timeout.toNanos();
    while (System.nanoTime() - deadline < 0) {
      Optional<SessionMessage> message = pollMessage();
      if (message.isPresent()) {
        return message.get();
      }
      whileWaiting.run();
    }
    throw new Refusal(
        Reason.TIMEOUT, "the session was silent for " + timeout.toMinutes() + " minutes");
  }

  @Override
  public void send(ByteString frame) {
    send(frame, Optional.empty());
  }

  private void send(ByteString frame, Optional<VersionId> version) {
    send(replyOf(frame, version));
  }

  void send(SessionMessage message) {
    socket.send(Format.SESSION_MESSAGE.encode(message));
  }

  static SessionMessage replyOf(ByteString frame, Optional<VersionId> version) {
    SessionMessage.Builder message = SessionMessage.newBuilder().setFrame(frame);
    version.map(VersionId::getSequence).ifPresent(message::setSequence);
    return message.build();
  }

  Frame frameOf(SessionMessage message) {
    return Frame.newBuilder().setSession(handle).setBytes(message.getFrame()).build();
  }
}

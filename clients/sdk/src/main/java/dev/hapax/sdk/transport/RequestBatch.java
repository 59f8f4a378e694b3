package dev.hapax.sdk.transport;

import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.sealed.ClientMessage;
import dev.hapax.protocol.sealed.SessionMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Requests that go to a session in one message, and are answered in one. */
final class RequestBatch {
  /** This covers the tags and lengths around a request's parts. */
  private static final int REQUEST_OVERHEAD = 128;

  private record Request(
      SessionMessage.Builder clear,
      ClientMessage secret,
      Optional<ClientMessage> block,
      Consumer<SessionTransfers.Reply> onReply) {}

  private final Consumer<Consumer<EnclaveSession>> withSession;
  private final List<Request> requests = new ArrayList<>();
  private int bytes;

  RequestBatch(Consumer<Consumer<EnclaveSession>> withSession) {
    this.withSession = withSession;
  }

  /**
   * Sends the earlier requests first if this one would not fit. The listener hears only of success.
   */
  void add(
      SealedRequest request,
      Optional<ClientMessage> block,
      Consumer<SessionTransfers.Reply> onReply) {
    ClientMessage secret = request.secret().build();
    int size =
        REQUEST_OVERHEAD
            + request.clear().build().getSerializedSize()
            + secret.getSerializedSize()
            + block.map(ClientMessage::getSerializedSize).orElse(0);
    if (requests.size() == Limits.MAX_BATCH || bytes + size > Limits.MAX_SESSION_MESSAGE_BYTES) {
      send();
    }
    requests.add(new Request(request.clear(), secret, block, onReply));
    bytes += size;
  }

  void send() {
    if (!requests.isEmpty()) {
      withSession.accept(this::exchange);
    }
    requests.clear();
    bytes = 0;
  }

  private void exchange(EnclaveSession session) {
    SessionMessage.Builder message = SessionMessage.newBuilder();
    for (Request request : requests) {
      request.clear().setFrame(session.encrypt(request.secret()));
      request.block().map(session::encrypt).ifPresent(request.clear()::setBlock);
      message.getBatchBuilder().addMessages(request.clear());
    }
    session.socket().send(message);
    List<SessionMessage> replies = session.socket().receiveMessage().getBatch().getMessagesList();
    for (int i = 0; i < Math.min(replies.size(), requests.size()); i++) {
      var reply = new SessionTransfers.Reply(session, session.open(replies.get(i)));
      if (!replies.get(i).getFailed()) {
        requests.get(i).onReply().accept(reply);
      }
    }
    if (replies.size() != requests.size()) {
      // The server has refused a request, and says why before it ends the session.
      var _ = session.socket().receive();
      throw Refusal.damaged("the server did not answer each request of a batch");
    }
  }
}

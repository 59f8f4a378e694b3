package dev.hapax.ingest.front.session;

import com.google.protobuf.ByteString;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.download.Download;
import dev.hapax.ingest.operations.download.FindsAhead;
import dev.hapax.ingest.operations.objects.ShownVersions;
import dev.hapax.ingest.operations.upload.Uploader;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.sealed.SessionMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Serves the small requests that a client has sent together. The enclave takes them one by one, as
 * their frames demand, but their round trips to the catalog overlap.
 */
record SessionBatch(SessionRoutes context, Caller caller, Session session) {
  /** The requests before a refused one are answered before the refusal ends the session. */
  void serve(List<SessionMessage> requests) {
    Refusal.require(
        !requests.isEmpty() && requests.size() <= Limits.MAX_BATCH,
        "a batch has 1 to " + Limits.MAX_BATCH + " requests");
    List<SessionMessage> replies = new ArrayList<>();
    try {
      if (requests.stream().allMatch(SessionMessage::hasPut)) {
        put(requests, replies::add);
      } else {
        describe(requests, replies::add);
      }
    } finally {
      SessionMessage.Builder answer = SessionMessage.newBuilder();
      answer.getBatchBuilder().addAllMessages(replies);
      session.send(answer.build());
    }
  }

  /**
   * The enclave confirms a write before the next may begin. The client hears of it after the
   * commit.
   */
  private void put(List<SessionMessage> requests, Consumer<SessionMessage> replies) {
    // The commits of a batch may overtake each other.
    Refusal.require(
        requests.stream().map(it -> it.getPut().getKey()).distinct().count() == requests.size(),
        "a batch names each key once");
    List<Uploader.PreparedPut> puts = new ArrayList<>();
    List<ByteString> confirmations = new ArrayList<>();
    try {
      for (SessionMessage request : requests) {
        context.admission().admitNext(caller);
        puts.add(
            context
                .uploader()
                .preparePut(
                    session.requestOf(request.getPut()),
                    session.frameOf(request),
                    request.getBlock()));
        confirmations.add(session.confirmation());
      }
    } finally {
      // Commits that are sent together share their requests to Kafka.
      List<Supplier<Uploader.Stored>> commits =
          puts.stream().limit(confirmations.size()).map(Uploader.PreparedPut::commit).toList();
      for (int i = 0; i < commits.size(); i++) {
        replies.accept(replyTo(commits.get(i), confirmations.get(i)));
      }
    }
  }

  private static SessionMessage replyTo(Supplier<Uploader.Stored> commit, ByteString confirmation) {
    try {
      return Session.replyOf(confirmation, ShownVersions.ofWrite(commit.get().recipe()));
    } catch (Refusal refusal) {
      // The client needs the frame to decrypt the next. It learns the cause when it puts this
      // alone.
      return SessionMessage.newBuilder().setFrame(confirmation).setFailed(true).build();
    }
  }

  private void describe(List<SessionMessage> requests, Consumer<SessionMessage> replies) {
    Refusal.require(
        requests.stream().allMatch(it -> it.hasGet() && it.getGet().getLength() == 0),
        "a batch has only puts, or only gets of no data");
    try (FindsAhead finds =
        context.downloader().findAll(requests, it -> session.find(it.getGet()))) {
      for (SessionMessage request : requests) {
        context.admission().admitNext(caller);
        CatalogResult found = finds.next();
        try (Download object = session.open(request.getGet(), found, session.frameOf(request))) {
          replies.accept(Session.replyOf(object.reply(), ShownVersions.ofRead(found)));
        }
      }
    }
  }
}

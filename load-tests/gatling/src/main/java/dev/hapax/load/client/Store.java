package dev.hapax.load.client;

import dev.hapax.load.content.Content;
import java.net.URI;
import java.net.http.HttpRequest;

/**
 * Writes objects and verifies reads. Each method returns on success or throws a {@link Failure}.
 */
public final class Store implements AutoCloseable {
  /** What a client does about a 429. */
  public enum Manners {
    BACK_OFF,
    MOVE_ON
  }

  private final Transport transport;
  private final Retrier retrier;
  private final Ledger acknowledged;
  private final Manners manners;

  public Store(Target target, Retrier retrier, Ledger acknowledged, Manners manners) {
    this.transport = new Transport(target);
    this.retrier = retrier;
    this.acknowledged = acknowledged;
    this.manners = manners;
  }

  public StoredObject put(Tenant tenant, String key, Content content) {
    StoredObject object = new StoredObject(tenant, key, content);
    retrier.persist(
        object.path(),
        node -> expect(transport.upload(request(node, object), content), object, 200, 201));
    acknowledged.add(object);
    return object;
  }

  public void verify(StoredObject object) {
    retrier.persist(
        object.path(),
        node -> read(request(node, object), 200, object, 0, object.content().size()));
  }

  public void verifyRange(StoredObject object, long offset, long length) {
    String range = "bytes=" + offset + "-" + (offset + length - 1);
    retrier.persist(
        object.path(),
        node -> read(request(node, object).header("Range", range), 206, object, offset, length));
  }

  private Reply read(
      HttpRequest.Builder request, int wanted, StoredObject object, long offset, long length)
      throws Setback {
    Verifier verifier = new Verifier(object, offset, length);
    Reply reply;
    try {
      reply = transport.download(request, wanted, verifier);
    } catch (Setback setback) {
      verifier.requireRightSoFar(); // a retry must not hide a wrong byte in a body cut short
      throw setback;
    }
    if (reply.status() == 404) {
      throw new Failure(Failure.Kind.LOST, object.path(), reply.describe());
    }
    expect(reply, object, wanted);
    verifier.requireRightAndWhole();
    return reply;
  }

  private Reply expect(Reply reply, StoredObject object, int... wanted) throws Setback {
    if (reply.status() == 429 && manners == Manners.MOVE_ON) {
      throw new Failure(Failure.Kind.REFUSED, object.path(), "429");
    }
    return reply.expect(object.path(), wanted);
  }

  private static HttpRequest.Builder request(URI node, StoredObject object) {
    return Transport.request(node, object.path(), object.tenant().token());
  }

  @Override
  public void close() {
    transport.close();
  }
}

package dev.hapax.s3;

import dev.hapax.http.Exchange;
import dev.hapax.http.HttpDates;
import dev.hapax.http.Serving;
import dev.hapax.protocol.Bytes;
import dev.hapax.s3.auth.Signatures;
import dev.hapax.s3.bucket.AclOperations;
import dev.hapax.s3.bucket.BucketOperations;
import dev.hapax.s3.bucket.CorsRules;
import dev.hapax.s3.bucket.ListOperations;
import dev.hapax.s3.bucket.SettingOperations;
import dev.hapax.s3.call.Call;
import dev.hapax.s3.call.Operations;
import dev.hapax.s3.object.DeleteOperations;
import dev.hapax.s3.object.FormUploads;
import dev.hapax.s3.object.MultipartOperations;
import dev.hapax.s3.object.ReadOperations;
import dev.hapax.s3.object.UploadListings;
import dev.hapax.s3.object.VersionOperations;
import dev.hapax.s3.object.WriteOperations;
import dev.hapax.s3.store.AccessKeys;
import dev.hapax.s3.store.Store;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.S3Request;
import dev.hapax.s3.wire.Unsupported;
import dev.hapax.s3.wire.XmlOut;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import javax.net.ssl.KeyManager;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/** An S3 port. It checks each request's signature, finds its operation, and words its errors. */
public final class S3Server implements AutoCloseable {
  private static final int XML_MEMORY_BYTES = 16 << 20;

  /** Hears how requests end. */
  public interface Listener {
    /** Hears of every failure that did not arise in the protocol itself. */
    void failed(String operation, RuntimeException failure);

    /** Returns the request's id. It is called first, and may refuse. */
    default String began(Exchange exchange) {
      return Bytes.hex(Bytes.of(ThreadLocalRandom.current().nextLong()));
    }

    default void served(String operation, Exchange exchange, Duration time) {}
  }

  private final List<String> domains;
  private final Signatures signatures;
  private final Listener listener;
  private final FormUploads forms;
  private final Operations operations;
  private final Semaphore xmlMemory = new Semaphore(XML_MEMORY_BYTES);
  private final DisposableServer server;

  /** A host of the form BUCKET.DOMAIN, for one of the domains, names a bucket. */
  public S3Server(
      InetSocketAddress address,
      Optional<KeyManager> tls,
      List<String> domains,
      AccessKeys keys,
      Clock clock,
      Listener listener) {
    this.domains = domains.stream().map(S3Request::lower).toList();
    this.listener = listener;
    signatures = new Signatures(keys, clock);
    forms = new FormUploads(signatures, clock);
    operations = operations(clock);
    server =
        Serving.tune(HttpServer.create(), tls)
            .bindAddress(() -> address)
            .handle((request, response) ->
                Serving.onOwnThread(request, response, it -> new Served(it).run()))
            .bindNow();
  }

  /** All but forms and preflights. */
  public static Operations operations(Clock clock) {
    var operations = new Operations();
    BucketOperations.addTo(operations);
    SettingOperations.addTo(operations);
    ListOperations.addTo(operations);
    AclOperations.addTo(operations);
    ReadOperations.addTo(operations);
    DeleteOperations.addTo(operations);
    UploadListings.addTo(operations);
    new WriteOperations(clock).addTo(operations);
    new VersionOperations(clock).addTo(operations);
    new MultipartOperations(clock).addTo(operations);
    return operations;
  }

  public int port() {
    return server.port();
  }

  @Override
  public void close() {
    server.disposeNow();
  }

  /** One request. */
  private final class Served {
    private final Exchange exchange;

    /** What even an error carries. */
    private final Map<String, String> headers = new HashMap<>();

    private String id = "";
    private String operation = "none";

    Served(Exchange exchange) {
      this.exchange = exchange;
    }

    void run() {
      long began = System.nanoTime();
      keep(Map.of("Date", HttpDates.format(System.currentTimeMillis())));
      exchange.serve(this::dispatch, this::explain);
      listener.served(operation, exchange, Duration.ofNanos(System.nanoTime() - began));
    }

    private void dispatch() {
      id = listener.began(exchange);
      keep(Map.of("x-amz-request-id", id));
      var request = new S3Request(exchange, domains);
      if (request.method().equals("OPTIONS")) {
        operation = "Preflight";
        CorsRules.preflight(request, signatures.claimedBy(request));
      } else if (FormUploads.isOne(request)) {
        operation = "PostObject";
        forms.post(request, store -> admit(request, store));
      } else {
        Signatures.Signer signer = signatures.ofRequest(request);
        admit(request, signer.store());
        Operations.Operation chosen = operations.match(request);
        operation = chosen.name();
        Unsupported.refuseIn(request);
        if (request
            .get("x-amz-expected-bucket-owner")
            .filter(it -> !it.equals(signer.store().owner()))
            .isPresent()) {
          throw S3Error.denied("the bucket has another owner than the expected one");
        }
        try (var call = new Call(request, signer, xmlMemory)) {
          chosen.handler().accept(call);
        }
      }
    }

    private void admit(S3Request request, Store store) {
      // A host name may have given it, which the path then lacks.
      exchange.note(
          "bucket", request.bucket().substring(0, Math.min(request.bucket().length(), 64)));
      store.admission().accept(exchange);
      keep(CorsRules.headersFor(request, store));
    }

    private Runnable explain(RuntimeException failure) {
      if (!(failure instanceof S3Error)) {
        listener.failed(operation, failure);
      }
      S3Error error = S3Error.of(failure);
      return () -> {
        exchange.resetHeaders(Set.of());
        headers.forEach(exchange::setHeader);
        error.headers().forEach(exchange::setHeader);
        new XmlOut("Error")
            .add("Code", error.code())
            // It may quote a name, and must parse whatever that holds.
            .add("Message", error.getMessage().replaceAll("[\\p{Cntrl}\\uFFFE\\uFFFF]", "?"))
            .add("RequestId", id)
            .send(exchange, error.status());
      };
    }

    private void keep(Map<String, String> more) {
      headers.putAll(more);
      more.forEach(exchange::setHeader);
    }
  }
}

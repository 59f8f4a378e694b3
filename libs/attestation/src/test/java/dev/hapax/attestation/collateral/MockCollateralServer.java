package dev.hapax.attestation.collateral;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.hapax.attestation.dcap.PlatformModel;
import dev.hapax.attestation.dcap.TestCa;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.attestation.Collateral;
import dev.hapax.protocol.attestation.SignedJson;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Version 4 of Intel's collateral API on a loopback port. */
public final class MockCollateralServer implements AutoCloseable {
  public enum Flavor {
    /** CRLs are PEM unless DER is asked for, and the root's is outside the API. */
    PCS,
    /** CRLs are hex unless DER is asked for, and the root's is always hex, at {@code rootcacrl}. */
    PCCS
  }

  private static final String API = "/sgx/certification/v4/";
  private static final String PCS_ROOT_CRL = "/IntelSGXRootCA.der";

  record Reply(int status, Map<String, String> headers, ByteString body) {
    static Reply status(int status) {
      return new Reply(status, Map.of(), ByteString.EMPTY);
    }

    Reply withBody(ByteString other) {
      return new Reply(status, headers, other);
    }
  }

  private final Flavor flavor;
  private final HttpServer server;
  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private final Map<PlatformModel, Collateral> served = new ConcurrentHashMap<>();
  private final Map<String, UnaryOperator<Reply>> edits = new ConcurrentHashMap<>();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private volatile Collateral latest = Collateral.getDefaultInstance();
  private volatile CountDownLatch bodiesMayFlow = new CountDownLatch(0);

  public MockCollateralServer(Flavor flavor) {
    this.flavor = flavor;
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::handle);
    server.setExecutor(threads);
    server.start();
  }

  /** A PCCS with the CA's collateral. */
  public static MockCollateralServer serving(TestCa ca) {
    MockCollateralServer server = new MockCollateralServer(Flavor.PCCS);
    server.serve(ca.platform(), ca.collateral());
    return server;
  }

  /** Adds or replaces a platform. What platforms share comes from the last call that has it. */
  public void serve(PlatformModel platform, Collateral collateral) {
    served.put(platform, collateral);
    latest = collateral;
  }

  public URI url() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort() + API);
  }

  public CollateralService service() {
    return flavor == Flavor.PCS
        ? new CollateralService(url(), url().resolve(PCS_ROOT_CRL))
        : CollateralService.at(url());
  }

  /** The path and query of every request so far. */
  public List<String> requests() {
    return List.copyOf(requests);
  }

  /** Answers everything with this status until {@link #recover}. */
  public void failWith(int status) {
    edit("", reply -> Reply.status(status));
  }

  /** Sends headers and holds bodies back until {@link #recover}. */
  public void stall() {
    bodiesMayFlow = new CountDownLatch(1);
  }

  public void recover() {
    edits.clear();
    bodiesMayFlow.countDown();
  }

  @Override
  public void close() {
    recover();
    server.stop(0);
    threads.close();
  }

  void edit(String pathEnding, UnaryOperator<Reply> edit) {
    edits.put(pathEnding, edit);
  }

  static ByteString pem(ByteString crl) {
    String base64 = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(crl.toByteArray());
    return ByteString.copyFromUtf8(
        "-----BEGIN X509 CRL-----\n" + base64 + "\n-----END X509 CRL-----\n");
  }

  static ByteString hex(ByteString crl) {
    return ByteString.copyFromUtf8(Bytes.hex(crl));
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      URI url = exchange.getRequestURI();
      requests.add(url.toString());
      Reply reply = route(url.getPath(), parameters(url));
      for (Map.Entry<String, UnaryOperator<Reply>> edit : edits.entrySet()) {
        reply = url.getPath().endsWith(edit.getKey()) ? edit.getValue().apply(reply) : reply;
      }
      reply.headers().forEach(exchange.getResponseHeaders()::set);
      // No length is announced, so a client has to count for itself.
      exchange.sendResponseHeaders(reply.status(), 0);
      exchange.getResponseBody().flush();
      bodiesMayFlow.await();
      reply.body().writeTo(exchange.getResponseBody());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static Map<String, String> parameters(URI url) {
    return Stream.of(String.valueOf(url.getQuery()).split("&", -1))
        .map(pair -> pair.split("=", 2))
        .filter(pair -> pair.length == 2)
        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
  }

  private Reply route(String path, Map<String, String> parameters) {
    return switch (path) {
      case API + "tcb" -> tcbInfo(parameters.getOrDefault("fmspc", ""));
      case API + "qe/identity" ->
          signed(latest.getQeIdentity(), "enclaveIdentity", "SGX-Enclave-Identity-Issuer-Chain");
      case API + "pckcrl" ->
          pckCrl(parameters.getOrDefault("ca", ""), "der".equals(parameters.get("encoding")));
      case API + "rootcacrl" ->
          flavor == Flavor.PCCS
              ? new Reply(200, Map.of(), hex(latest.getRootCrl()))
              : Reply.status(404);
      case PCS_ROOT_CRL ->
          flavor == Flavor.PCS ? new Reply(200, Map.of(), latest.getRootCrl()) : Reply.status(404);
      default -> Reply.status(404);
    };
  }

  private Reply tcbInfo(String fmspc) {
    if (!fmspc.matches("\\p{XDigit}{12}")) {
      return Reply.status(400);
    }
    return find(platform -> Bytes.hex(platform.fmspc()).equalsIgnoreCase(fmspc))
        .map(found -> signed(found.getTcbInfo(), "tcbInfo", "TCB-Info-Issuer-Chain"))
        .orElse(Reply.status(404));
  }

  private Reply pckCrl(String ca, boolean der) {
    if (!ca.equals("processor") && !ca.equals("platform")) {
      return Reply.status(400);
    }
    UnaryOperator<ByteString> asText =
        flavor == Flavor.PCS ? MockCollateralServer::pem : MockCollateralServer::hex;
    return find(platform -> platform.ca().name().equalsIgnoreCase(ca))
        .map(found ->
            new Reply(
                200,
                chainHeader("SGX-PCK-CRL-Issuer-Chain", found.getPckCrlIssuerChain()),
                der ? found.getPckCrl() : asText.apply(found.getPckCrl())))
        .orElse(Reply.status(404));
  }

  private Optional<Collateral> find(Predicate<PlatformModel> wanted) {
    List<Collateral> found = served.keySet().stream().filter(wanted).map(served::get).toList();
    return found.contains(latest) ? Optional.of(latest) : found.stream().findFirst();
  }

  private static Reply signed(SignedJson signed, String field, String header) {
    String envelope =
        "{\"%s\":%s,\"signature\":\"%s\"}"
            .formatted(field, signed.getBody().toStringUtf8(), Bytes.hex(signed.getSignature()));
    return new Reply(
        200, chainHeader(header, signed.getIssuerChain()), ByteString.copyFromUtf8(envelope));
  }

  private static Map<String, String> chainHeader(String name, ByteString pem) {
    return Map.of(name, URLEncoder.encode(pem.toStringUtf8(), UTF_8).replace("+", "%20"));
  }
}

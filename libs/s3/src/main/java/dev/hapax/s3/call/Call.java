package dev.hapax.s3.call;

import dev.hapax.http.Exchange;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.object.Checksum;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.s3.auth.Signatures;
import dev.hapax.s3.body.Payload;
import dev.hapax.s3.store.ObjectStore;
import dev.hapax.s3.store.Store;
import dev.hapax.s3.wire.Fields;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.S3Request;
import dev.hapax.s3.wire.XmlIn;
import dev.hapax.s3.wire.XmlOut;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.concurrent.Semaphore;

/** A request whose signature is good, and the store as its signer may use it. */
public final class Call implements AutoCloseable {
  /** The limit on the XML of a setting or of a set of tags. */
  public static final int SHORT_XML_BYTES = 64 * 1024;

  private static final int FREE_XML_BYTES = 4096;
  private static final Duration MAX_XML_TIME = Duration.ofMinutes(2);
  private static final Duration POLL = Duration.ofSeconds(1);

  private final S3Request request;
  private final Signatures.Signer signer;
  private final Semaphore xmlMemory;
  private int heldBytes;

  /** All calls share the memory, in bytes, for all but the shortest documents. */
  public Call(S3Request request, Signatures.Signer signer, Semaphore xmlMemory) {
    this.request = request;
    this.signer = signer;
    this.xmlMemory = xmlMemory;
  }

  public S3Request request() {
    return request;
  }

  public Exchange exchange() {
    return request.exchange();
  }

  public Store store() {
    return signer.store();
  }

  public String bucket() {
    return request.bucket();
  }

  public String key() {
    return request.key();
  }

  public ObjectStore.Name name() {
    return new ObjectStore.Name(
        bucket(), key(), request.parameter("versionId").map(Call::versionId));
  }

  public static VersionId versionId(String text) {
    return VersionIds.parse(text)
        .orElseThrow(() -> S3Error.badArgument("that is not a version id of this store"));
  }

  public boolean bypassesGovernance() {
    return request.isTrue("x-amz-bypass-governance-retention");
  }

  public Payload content(Checksum.Algorithm required) {
    return Payload.of(request, request, signer.chunks(), required);
  }

  public XmlIn xml(String... roots) {
    return XmlIn.parse(body(request, SHORT_XML_BYTES), roots);
  }

  /** The whole body, held to those of the headers that speak of it. */
  public byte[] body(Fields checks, int maxBytes) {
    Payload payload = Payload.of(request, checks, signer.chunks(), Checksum.Algorithm.NONE);
    var body = new ByteArrayOutputStream();
    byte[] buffer = new byte[FREE_XML_BYTES];
    long deadline = System.nanoTime() + MAX_XML_TIME.toNanos();
    for (int read = 0; read >= 0; read = payload.read(buffer, 0, buffer.length, POLL)) {
      if (Math.max(payload.size().orElse(0), (long) body.size() + read) > maxBytes) {
        throw new S3Error(
            400,
            "MaxMessageLengthExceeded",
            "this request's XML is at most " + maxBytes / 1024 + " KiB");
      }
      if (System.nanoTime() - deadline > 0) {
        throw new S3Error(400, "RequestTimeout", "a request's XML must come within two minutes");
      }
      hold(body.size() + read > FREE_XML_BYTES ? read : 0);
      body.write(buffer, 0, read);
    }
    return body.toByteArray();
  }

  public void send(XmlOut xml) {
    xml.send(exchange(), 200);
  }

  public void sendNothing(int status) {
    if (status == 200) {
      exchange().setHeader("Content-Length", 0);
    }
    exchange().send(status);
  }

  private void hold(int bytes) {
    if (!xmlMemory.tryAcquire(bytes)) {
      throw S3Error.slowDown("too many XML bodies are being read");
    }
    heldBytes += bytes;
  }

  @Override
  public void close() {
    xmlMemory.release(heldBytes);
    heldBytes = 0;
  }
}

package dev.hapax.mount.keys;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.tls.Pem;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;

/**
 * Gets a 256-bit key from a KMIP server, over TLS with a client certificate. It speaks KMIP 1.2.
 */
public record Kmip(String host, int port, Path certificate, Path privateKey, Path authorities) {
  private static final Duration TIMEOUT = Duration.ofSeconds(20);
  private static final int MAX_REPLY_BYTES = 64 * 1024;
  private static final int HEADER_BYTES = 8;

  // These are KMIP's item types.
  private static final int STRUCTURE = 1;
  private static final int INTEGER = 2;
  private static final int ENUMERATION = 5;
  private static final int TEXT = 7;

  // These are KMIP's tags.
  private static final int BATCH_COUNT = 0x42000d;
  private static final int BATCH_ITEM = 0x42000f;
  private static final int KEY_MATERIAL = 0x420043;
  private static final int OPERATION = 0x42005c;
  private static final int PROTOCOL_VERSION = 0x420069;
  private static final int MAJOR = 0x42006a;
  private static final int MINOR = 0x42006b;
  private static final int REQUEST_HEADER = 0x420077;
  private static final int REQUEST_MESSAGE = 0x420078;
  private static final int REQUEST_PAYLOAD = 0x420079;
  private static final int RESULT_MESSAGE = 0x42007d;
  private static final int UNIQUE_IDENTIFIER = 0x420094;

  private static final int GET = 10;

  public ByteString get(String id) {
    ByteString request =
        structure(
            REQUEST_MESSAGE,
            structure(
                REQUEST_HEADER,
                structure(
                    PROTOCOL_VERSION,
                    item(MAJOR, INTEGER, Bytes.ofInt(1)),
                    item(MINOR, INTEGER, Bytes.ofInt(2))),
                item(BATCH_COUNT, INTEGER, Bytes.ofInt(1))),
            structure(
                BATCH_ITEM,
                item(OPERATION, ENUMERATION, Bytes.ofInt(GET)),
                structure(
                    REQUEST_PAYLOAD, item(UNIQUE_IDENTIFIER, TEXT, ByteString.copyFromUtf8(id)))));
    ByteString reply;
    try {
      reply = exchange(request);
    } catch (IOException | GeneralSecurityException e) {
      throw new Refusal(
          Reason.UNAVAILABLE,
          "the KMIP server " + host + ":" + port + " did not answer: " + e.getMessage(),
          e);
    }
    ByteString key =
        find(reply, KEY_MATERIAL)
            .orElseThrow(() ->
                Refusal.invalid(
                    "the KMIP server did not give the key "
                        + id
                        + find(reply, RESULT_MESSAGE)
                            .map(it -> ": " + it.toStringUtf8())
                            .orElse("")));
    Refusal.require(
        key.size() == Key.BYTES,
        "the KMIP key " + id + " has " + Byte.SIZE * key.size() + " bits, not 256");
    return key;
  }

  private ByteString exchange(ByteString request) throws IOException, GeneralSecurityException {
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(
        new KeyManager[] {Pem.identity(certificate, privateKey)},
        Pem.trusting(authorities).toArray(TrustManager[]::new),
        null);
    try (var plain = new Socket()) {
      plain.connect(new InetSocketAddress(host, port), (int) TIMEOUT.toMillis());
      plain.setSoTimeout((int) TIMEOUT.toMillis());
      var socket = (SSLSocket) tls.getSocketFactory().createSocket(plain, host, port, true);
      SSLParameters parameters = socket.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      socket.setSSLParameters(parameters);
      request.writeTo(socket.getOutputStream());
      var in = new DataInputStream(socket.getInputStream());
      in.skipNBytes(Integer.BYTES);
      int length = in.readInt();
      if (length < 0 || length > MAX_REPLY_BYTES) {
        throw new IOException("its answer is not KMIP");
      }
      return Bytes.wrap(in.readNBytes(length));
    }
  }

  /** Finds the first value with this tag, at any depth. A structure's items follow its header. */
  private static Optional<ByteString> find(ByteString items, int tag) {
    ByteBuffer bytes = items.asReadOnlyByteBuffer();
    while (bytes.remaining() >= HEADER_BYTES) {
      int tagAndType = bytes.getInt();
      int length = bytes.getInt();
      if ((tagAndType & 0xff) != STRUCTURE) {
        if (length < 0 || length > bytes.remaining() || padded(length) > bytes.remaining()) {
          break;
        }
        if (tagAndType >>> Byte.SIZE == tag) {
          return Optional.of(ByteString.copyFrom(bytes, length));
        }
        bytes.position(bytes.position() + padded(length));
      }
    }
    return Optional.empty();
  }

  private static ByteString structure(int tag, ByteString... items) {
    return item(tag, STRUCTURE, Bytes.join(List.of(items)));
  }

  private static ByteString item(int tag, int type, ByteString value) {
    ByteBuffer bytes =
        ByteBuffer.allocate(HEADER_BYTES + padded(value.size()))
            .putInt(tag << Byte.SIZE | type)
            .putInt(value.size());
    value.copyTo(bytes);
    return Bytes.wrap(bytes.array());
  }

  private static int padded(int length) {
    return Math.ceilDiv(length, HEADER_BYTES) * HEADER_BYTES;
  }
}

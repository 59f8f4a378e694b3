package dev.hapax.bench.keys;

import com.google.protobuf.ByteString;
import com.sun.net.httpserver.HttpServer;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.sdk.transport.Rest;
import java.io.IOException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.interfaces.RSAPublicKey;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.crypto.Cipher;
import org.bouncycastle.util.BigIntegers;

/** The peer for chunk keys: DupLESS's blind RSA-2048, with its key server on loopback. */
final class BlindRsa implements AutoCloseable {
  private static final int BYTES = 256;

  private final RSAPublicKey publicKey;
  private final PrivateKey privateKey;
  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

  BlindRsa() throws IOException, GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
    generator.initialize(Byte.SIZE * BYTES);
    KeyPair pair = generator.generateKeyPair();
    publicKey = (RSAPublicKey) pair.getPublic();
    privateKey = pair.getPrivate();
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            byte[] signed = sign(exchange.getRequestBody().readAllBytes());
            exchange.sendResponseHeaders(200, signed.length);
            exchange.getResponseBody().write(signed);
          }
        });
    server.start();
  }

  int port() {
    return server.getAddress().getPort();
  }

  /** Blinds, has signed, unblinds and verifies. */
  List<ByteString> keysFor(List<ByteString> fingerprints, Rest link) {
    BigInteger n = publicKey.getModulus();
    BigInteger e = publicKey.getPublicExponent();
    List<BigInteger> hashes =
        fingerprints.stream()
            .map(it -> number(Bytes.wrap(Key.of(it).expand(BYTES - 1, "full domain"))))
            .toList();
    List<BigInteger> factors =
        Stream.generate(() -> number(Bytes.random(BYTES - 1))).limit(hashes.size()).toList();
    ByteString blinded =
        Bytes.join(
            IntStream.range(0, hashes.size())
                .mapToObj(i -> bytesOf(hashes.get(i).multiply(factors.get(i).modPow(e, n)).mod(n)))
                .toList());
    List<ByteString> signed = Bytes.split(Bytes.wrap(link.post("/", blinded.toByteArray())), BYTES);
    List<BigInteger> inverses = inversesOf(factors, n);
    return IntStream.range(0, hashes.size())
        .mapToObj(i -> {
          BigInteger signature = number(signed.get(i)).multiply(inverses.get(i)).mod(n);
          if (!signature.modPow(e, n).equals(hashes.get(i))) {
            throw new IllegalStateException("a signature does not verify");
          }
          return Bytes.sha256(bytesOf(signature));
        })
        .toList();
  }

  /** Montgomery's trick. The JDK's inversion is slow, and one for each key would flatter Hapax. */
  private static List<BigInteger> inversesOf(List<BigInteger> factors, BigInteger n) {
    List<BigInteger> products = new ArrayList<>(List.of(BigInteger.ONE));
    factors.forEach(factor -> products.add(products.getLast().multiply(factor).mod(n)));
    BigInteger rest = products.getLast().modInverse(n);
    List<BigInteger> inverses = new ArrayList<>();
    for (int i = factors.size() - 1; i >= 0; i--) {
      inverses.add(rest.multiply(products.get(i)).mod(n));
      rest = rest.multiply(factors.get(i)).mod(n);
    }
    return inverses.reversed();
  }

  private byte[] sign(byte[] blinded) {
    try {
      Cipher rsa = Cipher.getInstance("RSA/ECB/NoPadding");
      rsa.init(Cipher.DECRYPT_MODE, privateKey);
      byte[] signed = new byte[blinded.length];
      for (int at = 0; at < blinded.length; at += BYTES) {
        rsa.doFinal(blinded, at, BYTES, signed, at);
      }
      return signed;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static BigInteger number(ByteString bytes) {
    return new BigInteger(1, bytes.toByteArray());
  }

  private static ByteString bytesOf(BigInteger number) {
    return Bytes.wrap(BigIntegers.asUnsignedByteArray(BYTES, number));
  }

  @Override
  public void close() {
    server.stop(0);
  }
}

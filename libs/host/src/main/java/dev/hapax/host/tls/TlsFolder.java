package dev.hapax.host.tls;

import dev.hapax.protocol.Refusal;
import dev.hapax.tls.Pem;
import java.net.Socket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Duration;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedKeyManager;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The certificate and key in a folder's tls.crt and tls.key. New connections get a renewed pair
 * without a restart.
 */
public final class TlsFolder extends X509ExtendedKeyManager {
  private static final Logger LOG = LoggerFactory.getLogger(TlsFolder.class);
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(2);

  private final Path chain;
  private final Path key;
  private volatile X509ExtendedKeyManager current;
  private String loadedVersion;
  private long polledNanos = System.nanoTime();

  public TlsFolder(Path folder) {
    chain = folder.resolve("tls.crt");
    key = folder.resolve("tls.key");
    loadedVersion = version();
    current = Pem.identity(chain, key);
  }

  /**
   * Returns a context for either end of mutual TLS. It accepts any certificate that ca.crt issued.
   */
  public static SSLContext mutual(Path folder) {
    try {
      SSLContext context = SSLContext.getInstance("TLSv1.3");
      context.init(
          new KeyManager[] {new TlsFolder(folder)},
          Pem.trusting(folder.resolve("ca.crt")).toArray(TrustManager[]::new),
          null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public String chooseEngineServerAlias(String type, Principal[] issuers, SSLEngine engine) {
    return latest().chooseEngineServerAlias(type, issuers, engine);
  }

  @Override
  public String chooseServerAlias(String type, Principal[] issuers, Socket socket) {
    return latest().chooseServerAlias(type, issuers, socket);
  }

  @Override
  public String chooseClientAlias(String[] types, Principal[] issuers, Socket socket) {
    return latest().chooseClientAlias(types, issuers, socket);
  }

  @Override
  public String[] getServerAliases(String type, Principal[] issuers) {
    return current.getServerAliases(type, issuers);
  }

  @Override
  public String[] getClientAliases(String type, Principal[] issuers) {
    return current.getClientAliases(type, issuers);
  }

  @Override
  public X509Certificate[] getCertificateChain(String alias) {
    return current.getCertificateChain(alias);
  }

  @Override
  public PrivateKey getPrivateKey(String alias) {
    return current.getPrivateKey(alias);
  }

  private synchronized X509ExtendedKeyManager latest() {
    if (System.nanoTime() - polledNanos > POLL_INTERVAL.toNanos()) {
      polledNanos = System.nanoTime();
      String version = version();
      if (!version.equals(loadedVersion)) {
        loadedVersion = version;
        try {
          current = Pem.identity(chain, key);
        } catch (Refusal refusal) {
          LOG.warn("The last certificate stays in use: {}", refusal.getMessage());
        }
      }
    }
    return current;
  }

  private String version() {
    return chain.toFile().lastModified() + " " + key.toFile().lastModified();
  }
}

package dev.hapax.load.run;

import java.io.IOException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.net.spi.URLStreamHandlerProvider;
import org.jspecify.annotations.Nullable;

/**
 * Keeps Gatling from asking the internet for a newer version, which its report does and no setting
 * turns off. Gatling opens a {@link URL} for that; the client that loads the target never does.
 */
public final class NoWebUrls extends URLStreamHandlerProvider {
  @Override
  public @Nullable URLStreamHandler createURLStreamHandler(String protocol) {
    if (!protocol.equals("http") && !protocol.equals("https")) {
      return null;
    }
    return new URLStreamHandler() {
      @Override
      protected URLConnection openConnection(URL url) throws IOException {
        throw new IOException("a load test contacts only its target");
      }
    };
  }
}

package dev.hapax.messaging.rpc;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLServerSocket;

/**
 * How hosts know each other: by a shared secret, and with a context also by certificates, which
 * hides that secret on the wire.
 */
public record HostAuth(ByteString secret, Optional<SSLContext> tls) {
  ServerSocket newListener() throws IOException {
    if (tls.isEmpty()) {
      return new ServerSocket();
    }
    var listener = (SSLServerSocket) tls.get().getServerSocketFactory().createServerSocket();
    listener.setNeedClientAuth(true);
    return listener;
  }

  Socket newSocket() throws IOException {
    return tls.isEmpty() ? new Socket() : tls.get().getSocketFactory().createSocket();
  }

  @Override
  public String toString() {
    return "the hosts' secret";
  }
}

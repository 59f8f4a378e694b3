package dev.hapax.messaging.rpc;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLServerSocket;

/**
 * The credentials with which hosts authenticate each other. They always use a shared secret. With a
 * TLS context they also use certificates, and the secret is encrypted on the wire.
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

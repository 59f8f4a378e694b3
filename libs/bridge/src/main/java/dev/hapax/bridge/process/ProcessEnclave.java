package dev.hapax.bridge.process;

import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Lane;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.Rendezvous;
import dev.hapax.protocol.calls.Launch;
import dev.hapax.protocol.failure.Reason;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An enclave in a child process, which is restarted whenever it dies. A call in flight then fails
 * as unavailable. The new enclave has no keys and no handles, so its callers get those again.
 */
public final class ProcessEnclave implements Enclave, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ProcessEnclave.class);
  private static final Duration RESTART_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration RETRY_PAUSE = Duration.ofSeconds(2);

  private final EnclaveCommand command;
  private final Launch launch;
  private final int lanes;
  private final String role;
  private volatile CompletableFuture<EnclaveProcess> current = new CompletableFuture<>();
  private volatile boolean closed;

  /** Returns at once, so that several enclaves can start in parallel. */
  public ProcessEnclave(EnclaveCommand command, Launch launch) {
    Refusal.require(
        System.getProperty("os.name", "").equals("Linux"),
        "an enclave in a process of its own needs Linux");
    this.command = command;
    this.launch = launch;
    role = launch.getRole().name().toLowerCase(Locale.ROOT);
    int cores = Runtime.getRuntime().availableProcessors();
    lanes =
        switch (launch.getRole()) {
          case INGEST -> Math.clamp(2L * cores, 8, Rendezvous.MAX_LANES / 2);
          case DEDUP -> Math.clamp(cores / 2, 2, Rendezvous.MAX_LANES / 4);
          case KEYMGR, PROVER, ROLE_UNSPECIFIED, UNRECOGNIZED -> 2;
        };
    Thread.ofPlatform().daemon().name(role + "-enclave").start(this::supervise);
  }

  /** Waits for the first start, and refuses with its cause if that failed. */
  public void awaitStart() {
    try {
      current.join();
    } catch (CompletionException e) {
      throw notStarted(e);
    }
  }

  @Override
  public byte[] call(byte[] request) {
    return call(request, new byte[0]);
  }

  @Override
  public byte[] call(byte[] request, byte[] spare) {
    if (request.length > Lane.MAX_MESSAGE_BYTES) {
      return new Refusal(Reason.TOO_LARGE, "the call is too large for the enclave").encode();
    }
    try {
      return current.get(RESTART_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS).call(request, spare);
    } catch (IOException | TimeoutException e) {
      return Refusal.unavailable("the " + role + " enclave stopped and is starting again").encode();
    } catch (ExecutionException e) {
      return notStarted(e).encode();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Refusal.unavailable("stopped while waiting for the enclave").encode();
    }
  }

  private void supervise() {
    for (boolean first = true; !closed; first = false) {
      long started = System.nanoTime();
      try (var process = new EnclaveProcess(command, launch, lanes)) {
        current.complete(process);
        if (closed) {
          return;
        }
        int status = process.onExit().join().exitValue();
        current = new CompletableFuture<>();
        if (!closed) {
          LOG.warn("The {} enclave ended with status {}, and starts again", role, status);
        }
      } catch (IOException | RuntimeException | LinkageError e) {
        if (first) {
          current.completeExceptionally(e);
          return;
        }
        LOG.error("The {} enclave did not start: {}", role, e.getMessage());
      }
      LockSupport.parkNanos(RETRY_PAUSE.toNanos() - (System.nanoTime() - started));
    }
    current.completeExceptionally(new IOException("the server is stopping"));
  }

  private Refusal notStarted(Exception wrapped) {
    Throwable cause = Objects.requireNonNullElse(wrapped.getCause(), wrapped);
    return new Refusal(
        Reason.UNAVAILABLE, "the " + role + " enclave did not start: " + cause.getMessage(), cause);
  }

  @Override
  public void close() {
    closed = true;
    var _ = current.thenAccept(EnclaveProcess::close);
  }
}

package dev.hapax.bridge;

import com.google.protobuf.MessageLite;
import dev.hapax.protocol.Call;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Description;
import dev.hapax.protocol.calls.Handle;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.failure.Reason;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** The host's typed view of its enclave. It times every call, and so every stage of the work. */
public final class EnclaveClient {
  private final Enclave enclave;
  private final MeterRegistry metrics;
  private final Description description;
  private final String role;
  private final Map<Integer, Timer> timers = new ConcurrentHashMap<>();

  public EnclaveClient(Enclave enclave, MeterRegistry metrics) {
    this.enclave = enclave;
    this.metrics = metrics;
    description = Calls.DESCRIBE.invoke(enclave, None.getDefaultInstance());
    role = description.getRole().name().toLowerCase(Locale.ROOT);
  }

  public Description description() {
    return description;
  }

  public <A extends MessageLite, R extends MessageLite> R call(Call<A, R> call, A argument) {
    return send(call, call.encode(argument));
  }

  public <R extends MessageLite> R send(Call<?, R> call, byte[] request) {
    return send(call, request, new byte[0]);
  }

  /** The result may lie in {@code spare}. */
  <R extends MessageLite> R send(Call<?, R> call, byte[] request, byte[] spare) {
    Timer timer =
        timers.computeIfAbsent(
            call.number(),
            _ -> metrics.timer("hapax.enclave.calls", "role", role, "call", call.name()));
    long start = System.nanoTime();
    try {
      return call.send(enclave, request, spare);
    } finally {
      timer.record(System.nanoTime() - start, TimeUnit.NANOSECONDS);
    }
  }

  /** Closes a handle. An enclave that has died has closed it already. */
  public void close(long handle) {
    try {
      call(Calls.CLOSE, Handle.newBuilder().setId(handle).build());
    } catch (Refusal refusal) {
      refusal.rethrowUnless(Reason.UNAVAILABLE);
    }
  }
}

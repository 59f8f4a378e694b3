package dev.hapax.bridge;

import com.google.protobuf.MessageLite;
import dev.hapax.protocol.Call;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.calls.Description;
import dev.hapax.protocol.calls.Handle;
import dev.hapax.protocol.calls.None;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** The host's typed view of its enclave. It times every call, which times every stage. */
public final class EnclaveClient {
  private final Enclave enclave;
  private final MeterRegistry metrics;
  private final String role;
  private final Map<Integer, Timer> timers = new ConcurrentHashMap<>();

  public EnclaveClient(Enclave enclave, MeterRegistry metrics) {
    this.enclave = enclave;
    this.metrics = metrics;
    role = describe().getRole().name().toLowerCase(Locale.ROOT);
  }

  public Description describe() {
    return Calls.DESCRIBE.invoke(enclave, None.getDefaultInstance());
  }

  public <A extends MessageLite, R extends MessageLite> R call(Call<A, R> call, A argument) {
    Timer timer =
        timers.computeIfAbsent(
            call.number(),
            _ -> metrics.timer("hapax.enclave.calls", "role", role, "call", call.name()));
    long start = System.nanoTime();
    try {
      return call.invoke(enclave, argument);
    } finally {
      timer.record(System.nanoTime() - start, TimeUnit.NANOSECONDS);
    }
  }

  /** For the calls that close an upload, a read or a shard. */
  public void close(Call<Handle, None> call, long handle) {
    call(call, Handle.newBuilder().setId(handle).build());
  }
}

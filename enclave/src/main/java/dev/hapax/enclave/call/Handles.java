package dev.hapax.enclave.call;

import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** A bounded table of objects that the host names by number between calls. */
public final class Handles<T> {
  private final Map<Long, T> open = new HashMap<>();
  private final String kind;
  private final int limit;
  private final Consumer<T> closer;

  public Handles(String kind, int limit, Consumer<T> closer) {
    this.closer = closer;
    this.kind = kind;
    this.limit = limit;
  }

  /** Returns a random id, so that a handle from before a restart names nothing. */
  public static long newId() {
    return Bytes.random(Long.BYTES).asReadOnlyByteBuffer().getLong();
  }

  /** Closes the value if the table is full. */
  public long add(T value) {
    long id = newId();
    synchronized (this) {
      if (open.size() < limit) {
        open.put(id, value);
        return id;
      }
    }
    closer.accept(value);
    throw Refusal.unavailable("the enclave already has " + limit + " open of kind " + kind);
  }

  public synchronized T get(long id) {
    T value = open.get(id);
    if (value == null) {
      throw new Refusal(
          Reason.NO_SUCH_HANDLE, "the enclave has no such " + kind + "; it may have restarted");
    }
    return value;
  }

  void close(long id) {
    remove(id).ifPresent(closer);
  }

  private synchronized Optional<T> remove(long id) {
    return Optional.ofNullable(open.remove(id));
  }
}

package dev.hapax.enclave.call;

import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** A bounded table of things that the host names by number between calls. */
public final class Handles<T> {
  private final Map<Long, T> open = new HashMap<>();
  private final String kind;
  private final int limit;

  public Handles(String kind, int limit) {
    this.kind = kind;
    this.limit = limit;
  }

  /** Random, so that a handle from before a restart names nothing. */
  public static long newId() {
    return Bytes.random(Long.BYTES).asReadOnlyByteBuffer().getLong();
  }

  public synchronized long add(T value) {
    if (open.size() >= limit) {
      throw Refusal.unavailable("the enclave already has " + limit + " open of kind " + kind);
    }
    long id = newId();
    open.put(id, value);
    return id;
  }

  public synchronized T get(long id) {
    T value = open.get(id);
    if (value == null) {
      throw new Refusal(
          Reason.NO_SUCH_HANDLE, "the enclave has no such " + kind + "; it may have restarted");
    }
    return value;
  }

  public synchronized Optional<T> remove(long id) {
    return Optional.ofNullable(open.remove(id));
  }
}

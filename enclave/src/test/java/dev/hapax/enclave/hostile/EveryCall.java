package dev.hapax.enclave.hostile;

import com.google.protobuf.Message;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Call;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** The calls, found by reflection so that none can be forgotten. */
final class EveryCall {
  private EveryCall() {}

  static List<Call<?, ?>> all() {
    return Arrays.stream(Calls.class.getFields())
        .<Call<?, ?>>map(field -> {
          try {
            return (Call<?, ?>) field.get(null);
          } catch (IllegalAccessException e) {
            throw new LinkageError(field.getName(), e);
          }
        })
        .sorted(Comparator.comparingInt(Call::number))
        .toList();
  }

  static Call<?, ?> of(byte[] request) {
    return all().stream()
        .filter(call -> call.number() == request[Format.HEADER_BYTES])
        .findFirst()
        .orElseThrow();
  }

  static Message argumentOf(byte[] request) {
    return (Message)
        Format.ENCLAVE_CALL.parse(
            Bytes.wrap(request).substring(Format.HEADER_BYTES + 1), of(request).argument());
  }
}

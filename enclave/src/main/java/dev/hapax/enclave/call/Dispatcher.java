package dev.hapax.enclave.call;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Call;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Lane;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.failure.Reason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** Turns bytes into a typed call, and its result or failure back into bytes. */
public final class Dispatcher implements Enclave {
  private final Map<Integer, Function<ByteString, MessageLite>> handlers = new HashMap<>();
  private final List<Handles<?>> tables = new ArrayList<>();

  public <A extends MessageLite, R extends MessageLite> void on(
      Call<A, R> call, Function<A, R> handler) {
    handlers.put(
        call.number(), bytes -> handler.apply(Format.ENCLAVE_CALL.parse(bytes, call.argument())));
  }

  /** Registers a call that returns nothing. */
  public <A extends MessageLite> void accept(Call<A, None> call, Consumer<A> handler) {
    on(
        call,
        argument -> {
          handler.accept(argument);
          return None.getDefaultInstance();
        });
  }

  /** Lets CLOSE reach this table. Handles are random, so no two tables have the same one. */
  public void closes(Handles<?> table) {
    tables.add(table);
    accept(Calls.CLOSE, handle -> tables.forEach(it -> it.close(handle.getId())));
  }

  @Override
  public byte[] call(byte[] request) {
    return call(request, new byte[0]);
  }

  @Override
  public byte[] call(byte[] request, byte[] spare) {
    try {
      Refusal.require(request.length <= Lane.MAX_MESSAGE_BYTES, "the call is too large");
      ByteString body = Format.ENCLAVE_CALL.body(Bytes.wrap(request));
      Refusal.require(!body.isEmpty(), "the call has no number");
      int number = Byte.toUnsignedInt(body.byteAt(0));
      Function<ByteString, MessageLite> handler = handlers.get(number);
      if (handler == null) {
        throw Refusal.invalid("this enclave's role has no call " + number);
      }
      return Format.ENCLAVE_RESULT.encodeInto(spare, handler.apply(body.substring(1)));
    } catch (Refusal refusal) {
      return refusal.encode();
    } catch (RuntimeException e) {
      // The message of an unexpected exception could quote a secret, so only its place leaves.
      StackTraceElement[] trace = e.getStackTrace();
      String place = trace.length == 0 ? "" : " at " + trace[0];
      return new Refusal(Reason.INTERNAL, "enclave fault: " + e.getClass().getName() + place)
          .encode();
    }
  }
}

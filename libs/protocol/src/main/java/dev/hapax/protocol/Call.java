package dev.hapax.protocol;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;

/** One enclave call. A request is the format header, the call's number and the argument. */
public record Call<A extends MessageLite, R extends MessageLite>(
    int number, String name, Parser<A> argument, Parser<R> result) {

  public byte[] encode(A value) {
    return Format.ENCLAVE_CALL.encode(value, (byte) number);
  }

  /** Reuses {@code spare} if it has the request's length. */
  public byte[] encode(A value, byte[] spare) {
    return Format.ENCLAVE_CALL.encodeInto(spare, value, (byte) number);
  }

  public boolean isCallOf(byte[] request) {
    return request.length > Format.HEADER_BYTES && request[Format.HEADER_BYTES] == (byte) number;
  }

  /** Returns the result, or throws the enclave's refusal. */
  public R invoke(Enclave enclave, A value) {
    return send(enclave, encode(value));
  }

  /** Does the same as {@link #invoke} for a request that is encoded already. */
  public R send(Enclave enclave, byte[] request) {
    return send(enclave, request, new byte[0]);
  }

  /** The result may lie in {@code spare}. */
  public R send(Enclave enclave, byte[] request, byte[] spare) {
    return Format.ENCLAVE_RESULT.decodeReply(enclave.call(request, spare), result);
  }
}

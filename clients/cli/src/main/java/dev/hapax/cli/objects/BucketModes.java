package dev.hapax.cli.objects;

import dev.hapax.sdk.BucketMode;
import java.util.stream.Stream;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Parses a bucket's mode, and explains who can read a bucket of that mode. */
public final class BucketModes implements ITypeConverter<BucketMode> {
  @Override
  public BucketMode convert(String text) {
    return Stream.of(BucketMode.values())
        .filter(it -> it.toString().equals(text))
        .findFirst()
        .orElseThrow(() ->
            new TypeConversionException(
                "--mode is gateway, sealed or client-encrypted, not " + text));
  }

  public static String readersOf(BucketMode mode, boolean simulated) {
    return switch (mode) {
      case GATEWAY -> "The server's operator can read a gateway bucket, with or without SGX.";
      case SEALED ->
          simulated
              ? "This enclave is simulated, so whoever is root on the server can read the bucket."
              : "Only the holders of its key can read it.";
      case CLIENT_ENCRYPTED ->
          simulated
              ? "Only the holders of its key can read it. This enclave is simulated, so whoever is root on the server can test guesses at its content."
              : "Only the holders of its key can read it.";
    };
  }
}

package dev.hapax.bridge.process;

import static java.util.Objects.requireNonNull;

import dev.hapax.protocol.Rendezvous;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The command that starts an enclave process. */
public record EnclaveCommand(List<String> arguments, Path folder) {
  /** The Gramine manifest has the same flags, with fixed thread counts. */
  private static final List<String> JVM_FLAGS =
      List.of(
          "-Xmx768m",
          "-XX:+UseG1GC",
          "-XX:G1HeapRegionSize=16m",
          "-XX:+ExitOnOutOfMemoryError",
          "-XX:-UsePerfData",
          "-XX:FreqInlineSize=100",
          "-XX:InlineSmallCode=1000",
          "-XX:MaxInlineLevel=9",
          "--enable-native-access=ALL-UNNAMED",
          "--sun-misc-unsafe-memory-access=allow");

  /** Runs the enclave jar on the JVM that runs the host. */
  public static EnclaveCommand plainJvm(Path jar) {
    List<String> arguments = new ArrayList<>();
    arguments.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    arguments.addAll(JVM_FLAGS);
    arguments.addAll(List.of("-jar", jar.toAbsolutePath().toString()));
    return new EnclaveCommand(arguments, requireNonNull(jar.toAbsolutePath().getParent()));
  }

  /**
   * The loader is {@code gramine-direct} or {@code gramine-sgx}; the folder holds a built image.
   */
  public static EnclaveCommand gramine(String loader, Path image) {
    return new EnclaveCommand(List.of(loader, "hapax"), image);
  }

  Process start(Rendezvous rendezvous) throws IOException {
    var builder =
        new ProcessBuilder(arguments).directory(folder.toFile()).redirectErrorStream(true);
    // The host's JVM options, such as its heap size or an agent, are not meant for the enclave.
    builder
        .environment()
        .keySet()
        .removeAll(Set.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
    builder.environment().put(Rendezvous.VARIABLE, rendezvous.encode());
    return builder.start();
  }
}

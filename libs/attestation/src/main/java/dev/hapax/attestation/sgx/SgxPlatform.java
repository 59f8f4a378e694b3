package dev.hapax.attestation.sgx;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.EvidenceVerifier;
import dev.hapax.attestation.Platform;
import dev.hapax.attestation.dcap.UnverifiedClaims;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.attestation.Collateral;
import dev.hapax.protocol.keys.Evidence;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** SGX, through the pseudo-files that Gramine keeps in {@code /dev/attestation}. */
public final class SgxPlatform implements Platform {
  private static final int MAX_FILE_BYTES = 16 * 1024;
  private static final int SEALING_KEY_BYTES = 16;

  private final Path folder;
  private final EvidenceVerifier verifier;
  private final ByteString measurement;

  public SgxPlatform(Path folder, EvidenceVerifier verifier) {
    this.folder = folder;
    this.verifier = verifier;
    String type = read("attestation_type").toStringUtf8().strip();
    Refusal.require(
        type.equals("dcap"), "the enclave's manifest must ask for dcap attestation, not " + type);
    // The report comes from the CPU. A quote passes through the host, which could change it.
    write("target_info", read("my_target_info"));
    measurement = UnverifiedClaims.mrEnclaveOfReport(read("report"));
  }

  public static boolean isPresent(Path folder) {
    return Files.exists(folder.resolve("attestation_type"));
  }

  @Override
  public ByteString measurement() {
    return measurement;
  }

  @Override
  public boolean simulated() {
    return false;
  }

  @Override
  public synchronized Key sealingKey() {
    ByteString key = read("keys/_sgx_mrenclave");
    Refusal.require(key.size() == SEALING_KEY_BYTES, "the SGX sealing key does not have 16 bytes");
    return Key.of(Bytes.sha256(key));
  }

  /** This is synchronized because the whole process has one buffer for report data. */
  @Override
  public synchronized Evidence attest(ByteString reportData, Collateral collateral) {
    write("user_report_data", reportData);
    return Evidence.newBuilder()
        .setDcap(Evidence.Dcap.newBuilder().setQuote(read("quote")).setCollateral(collateral))
        .build();
  }

  @Override
  public EvidenceVerifier verifier() {
    return verifier;
  }

  /** Reads to the end of the file. These pseudo-files report neither a size nor a position. */
  private ByteString read(String name) {
    try (FileChannel file = FileChannel.open(folder.resolve(name))) {
      ByteBuffer bytes = ByteBuffer.allocate(MAX_FILE_BYTES);
      int read;
      do {
        read = file.read(bytes);
      } while (read > 0);
      return ByteString.copyFrom(bytes.flip());
    } catch (IOException e) {
      throw failure(name, e);
    }
  }

  private void write(String name, ByteString bytes) {
    try (FileChannel file = FileChannel.open(folder.resolve(name), StandardOpenOption.WRITE)) {
      if (file.write(bytes.asReadOnlyByteBuffer()) != bytes.size()) {
        throw new IOException("short write");
      }
    } catch (IOException e) {
      throw failure(name, e);
    }
  }

  private Refusal failure(String name, IOException cause) {
    String hint = name.equals("quote") ? "; check that aesmd runs and reaches its PCCS" : "";
    return Refusal.unavailable(
        "cannot use %s (%s)%s"
            .formatted(folder.resolve(name), cause.getClass().getSimpleName(), hint));
  }
}

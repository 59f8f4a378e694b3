package dev.hapax.bench.keys;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.VerifierSettings;
import dev.hapax.bench.link.ShapedLink;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.ClientEncryptionLimits;
import dev.hapax.sdk.chunkkeys.KeyManagerLink;
import dev.hapax.sdk.chunkkeys.KeyManagers;
import dev.hapax.sdk.transport.Rest;
import dev.hapax.sdk.transport.Retries;
import dev.hapax.sdk.trust.Keystore;
import dev.hapax.sdk.trust.ServerTrust;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URI;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/** Chunk keys from keymgr and from blind RSA, one batch at a time, over links of one speed. */
public final class KeyRace {
  private static final Duration LAP = Duration.ofSeconds(4);

  private KeyRace() {}

  /** The server's URL is behind a link of that speed already. */
  public static void run(
      URI server, String token, Path profile, long bitsPerSecond, int rounds, PrintStream out)
      throws IOException {
    var keystore = new Keystore(profile);
    var trust =
        new ServerTrust(
            keystore.pinsOf(server),
            VerifierSettings.read(Map.of(), true),
            Optional.empty(),
            List.of(),
            _ -> {});
    var link =
        new KeyManagerLink(
            "keymgr",
            new Rest(server, token, Optional.empty()),
            trust,
            keystore,
            KeyManagerLink.Requirements.ANY);
    try (var keymgr = new KeyManagers(List.of(link), Optional.empty(), new Retries(0, _ -> {}));
        var rsa = new BlindRsa();
        var shaped = new ShapedLink(rsa.port(), bitsPerSecond);
        var toRsa = new Rest(shaped.url(), "none", Optional.empty())) {
      List<Long> ours = new ArrayList<>();
      List<Long> theirs = new ArrayList<>();
      for (int round = 0; round <= rounds; round++) {
        ours.add(keysPerSecond(batch -> keymgr.keysFor(batch, false)));
        theirs.add(keysPerSecond(batch -> rsa.keysFor(batch, toRsa)));
      }
      double ratio = (double) report("keymgr", ours, out) / report("blind RSA-2048", theirs, out);
      out.printf(
          "That is %.0f x. Target at least 100 x: %s.%n", ratio, ratio >= 100 ? "met" : "MISSED");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static long keysPerSecond(UnaryOperator<List<ByteString>> source) {
    long began = System.nanoTime();
    long keys = 0;
    while (System.nanoTime() - began < LAP.toNanos()) {
      keys +=
          source
              .apply(
                  LongStream.range(keys, keys + ClientEncryptionLimits.MAX_BATCH_KEYS)
                      .mapToObj(it -> Bytes.sha256(Bytes.of(it)))
                      .toList())
              .size();
    }
    return keys * 1_000_000_000 / (System.nanoTime() - began);
  }

  /** The median, without the round that warmed up. */
  private static long report(String name, List<Long> rates, PrintStream out) {
    List<Long> measured = rates.stream().skip(1).sorted().toList();
    long median = measured.get((measured.size() - 1) / 2);
    out.printf("%s: %d keys a second %s%n", name, median, measured);
    return median;
  }
}

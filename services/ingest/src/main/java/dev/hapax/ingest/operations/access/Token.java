package dev.hapax.ingest.operations.access;

import com.google.protobuf.ByteString;
import dev.hapax.bridge.KeyFetcher;
import dev.hapax.cluster.Route;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.calls.DeriveCredential;
import dev.hapax.protocol.calls.DerivedCredential;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A tenant's token: {@code hpx_KEYID_SECRET}. The key id starts with its catalog route, in hex. */
public record Token(String keyId, String secret) {
  private static final Pattern FORM = Pattern.compile("hpx_([0-9A-F]{20})_([0-9a-f]{48})");
  private static final int ROUTE_DIGITS = 4;
  private static final int SECRET_BYTES = 24;

  static Token random(Route route) {
    String keyId = "%04x".formatted(route.hash()) + Bytes.hex(Bytes.random(8));
    return new Token(keyId.toUpperCase(Locale.ROOT), Bytes.hex(Bytes.random(SECRET_BYTES)));
  }

  DerivedCredential derive(KeyFetcher keys, ByteString tenantId, ByteString scope) {
    DeriveCredential request =
        DeriveCredential.newBuilder()
            .setTenantId(tenantId)
            .setKeyId(keyId)
            .setScope(scope)
            .setTokenSecret(secret)
            .build();
    return keys.callAsTenant(tenantId, Calls.DERIVE_CREDENTIAL, request);
  }

  static Optional<Token> parse(String text) {
    Matcher parts = FORM.matcher(text);
    return parts.matches()
        ? Optional.of(new Token(parts.group(1), parts.group(2)))
        : Optional.empty();
  }

  static boolean isKeyId(String text) {
    return text.matches("[0-9A-F]{20}");
  }

  static Route routeOf(String keyId) {
    return new Route(HexFormat.fromHexDigits(keyId, 0, ROUTE_DIGITS));
  }

  public String text() {
    return "hpx_" + keyId + "_" + secret;
  }

  @Override
  public String toString() {
    return "token " + keyId;
  }
}

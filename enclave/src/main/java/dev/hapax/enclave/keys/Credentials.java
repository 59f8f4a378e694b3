package dev.hapax.enclave.keys;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.CheckToken;
import dev.hapax.protocol.calls.IssueCredential;
import dev.hapax.protocol.calls.IssuedCredential;
import dev.hapax.protocol.failure.Reason;

/**
 * Makes and checks a tenant's tokens. The catalog holds only a keyed hash of each, and a scope that
 * is widened there makes it fail.
 */
public final class Credentials {
  private static final int TOKEN_SECRET_BYTES = 24;
  private static final int SECRET_ACCESS_KEY_BYTES = 20;

  private final Keyring keyring;

  public Credentials(Keyring keyring) {
    this.keyring = keyring;
  }

  public void register(Dispatcher calls) {
    calls.on(Calls.ISSUE_CREDENTIAL, this::issue);
    calls.accept(Calls.CHECK_TOKEN, this::check);
  }

  private IssuedCredential issue(IssueCredential request) {
    TenantKeys tenant = keyring.tenant(request.getTenantId());
    String secret = Bytes.hex(Bytes.random(TOKEN_SECRET_BYTES));
    byte[] accessKey =
        tenant.secretAccessKey(request.getKeyId(), request.getScope(), SECRET_ACCESS_KEY_BYTES);
    return IssuedCredential.newBuilder()
        .setTokenSecret(secret)
        .setVerifier(verifier(tenant, request.getKeyId(), request.getScope(), secret))
        .setSecretAccessKey(Bytes.hex(Bytes.wrap(accessKey)))
        .build();
  }

  private void check(CheckToken request) {
    TenantKeys tenant = keyring.tenant(request.getTenantId());
    ByteString expected =
        verifier(tenant, request.getKeyId(), request.getScope(), request.getTokenSecret());
    if (!Bytes.sameSecret(expected, request.getVerifier())) {
      throw new Refusal(Reason.UNAUTHENTICATED, "the token is not valid");
    }
  }

  private static ByteString verifier(
      TenantKeys tenant, String keyId, ByteString scope, String secret) {
    return tenant.tokenKey(keyId, scope).prf().of(ByteString.copyFromUtf8(secret));
  }
}

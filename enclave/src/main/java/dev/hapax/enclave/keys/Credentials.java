package dev.hapax.enclave.keys;

import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.calls.DeriveCredential;
import dev.hapax.protocol.calls.DerivedCredential;

/**
 * Derives the secrets of an access key. They depend on the key's scope, so a scope that is widened
 * in the catalog makes the key fail.
 */
public record Credentials(Keyring keyring) {
  private static final int SECRET_ACCESS_KEY_BYTES = 20;

  public void register(Dispatcher calls) {
    calls.on(Calls.DERIVE_CREDENTIAL, this::derive);
  }

  private DerivedCredential derive(DeriveCredential request) {
    TenantKeys tenant = keyring.tenant(request.getTenantId());
    byte[] accessKey =
        tenant.secretAccessKey(request.getKeyId(), request.getScope(), SECRET_ACCESS_KEY_BYTES);
    return DerivedCredential.newBuilder()
        .setVerifier(
            tenant
                .tokenKey(request.getKeyId(), request.getScope())
                .prf()
                .of(request.getTokenSecretBytes()))
        .setSecretAccessKey(Bytes.hex(Bytes.wrap(accessKey)))
        .build();
  }
}

package dev.hapax.sdk;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.chunkkeys.Access;
import dev.hapax.sdk.chunkkeys.KeyManagerLink;
import dev.hapax.sdk.transport.Retries;
import dev.hapax.sdk.trust.Keystore;
import java.util.function.Function;

/** The keys that a profile can give an encrypting mount. Each has 32 bytes. */
public final class MountKeys {
  private final ClientSettings settings;

  public MountKeys(ClientSettings settings) {
    this.settings = settings;
  }

  /** Derives a key from the part of the profile's key that never leaves it. */
  public byte[] ofProfile() {
    return Retries.once(() ->
        Key.of(new Keystore(settings.folder()).requireKey().getRecipeSecret())
            .expand(Key.BYTES, "mount"));
  }

  /** Fetches the tenant's key from keymgr's enclave. */
  public byte[] ofTenant() {
    return ask(Access::getTenantMountKey);
  }

  /** Fetches the key that the members of a private zone share. */
  public byte[] ofZone() {
    return ask(Access::getZoneMountKey);
  }

  private byte[] ask(Function<Access, ByteString> which) {
    return Retries.once(settings::retries)
        .get(() -> {
          try (KeyManagerLink link =
              KeyGroups.linkTo("keymgr", settings, KeyManagerLink.Requirements.ANY)) {
            ByteString key = which.apply(link.mountKeys());
            Refusal.forbidUnless(
                !key.isEmpty(), "only a private zone has a key for its tenants' mounts");
            return key.toByteArray();
          }
        });
  }
}

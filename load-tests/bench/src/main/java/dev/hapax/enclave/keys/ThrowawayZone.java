package dev.hapax.enclave.keys;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.StorageSettings;
import dev.hapax.protocol.keys.ZoneDescriptor;
import dev.hapax.protocol.keys.ZoneSecret;

/** A zone with default settings and keys of zeros. It is in this package to need no keymgr. */
public final class ThrowawayZone {
  private ThrowawayZone() {}

  public static ZoneKeys keys() {
    ByteString key = ByteString.copyFrom(new byte[Key.BYTES]);
    ZoneDescriptor descriptor =
        ZoneDescriptor.newBuilder().setName("bench").setStorage(StorageSettings.defaults()).build();
    return new ZoneKeys(
        ZoneSecret.newBuilder()
            .setZoneDescriptor(ByteString.copyFrom(Format.ZONE_DESCRIPTOR.encode(descriptor)))
            .setFingerprintKey(key)
            .addDataKeys(key)
            .build());
  }
}

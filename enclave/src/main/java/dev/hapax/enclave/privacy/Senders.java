package dev.hapax.enclave.privacy;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.keys.TenantKeys;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.keys.Privacy;

/**
 * Decides who an upload's sender is. An upload skips only chunks that its own sender has sent and
 * still has, so neither its time nor what it is asked for reveals anyone else's data.
 */
public final class Senders {
  /** The sender of an upload that the index does not remember. No chunk counts as its own. */
  public static final long NONE = 0;

  private Senders() {}

  /** Returns whether the zone's tenants have chosen speed, and may skip each other's chunks. */
  public static boolean trustEachOther(ZoneKeys zone) {
    return zone.privacy().getTrustedTenants() || zone.clientEncryption().getCrossTenantClaims();
  }

  public static long of(TenantKeys tenant, Mode mode, ByteString limitedKey) {
    Privacy privacy = tenant.zone().privacy();
    boolean claims = mode == Mode.CLIENT_ENCRYPTED;
    // Where writes are counted, whether a repeat finds its copy depends on the writes of others.
    boolean counted =
        switch (privacy.getPolicyCase()) {
          case ESTIMATED, EPOCH_EXACT -> true;
          case TUNED -> !claims;
          case EXACT, EPOCH, POLICY_NOT_SET -> false;
        };
    // Trust does not cover a claim, or a chunk's id would be enough to obtain it.
    boolean needless = privacy.getAlwaysWrite() || (trustEachOther(tenant.zone()) && !claims);
    return counted || needless ? NONE : TableBytes.longAt(tenant.sender(limitedKey), 0) | 1;
  }
}

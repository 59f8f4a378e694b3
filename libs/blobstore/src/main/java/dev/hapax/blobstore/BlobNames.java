package dev.hapax.blobstore;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;

/** Where everything lies in the blob store. */
public final class BlobNames {
  public static final String CLUSTER = "keys/cluster";

  private BlobNames() {}

  public static String zoneKey(ByteString id) {
    return "keys/zones/" + hex(id);
  }

  public static String tenantKey(ByteString id) {
    return "keys/tenants/" + hex(id);
  }

  public static String approval(ByteString measurement) {
    Refusal.require(measurement.size() == 32, "a measurement has 32 bytes");
    return "keys/builds/" + Bytes.hex(measurement);
  }

  public static String container(ByteString id) {
    String hex = hex(id);
    return "containers/" + hex.substring(0, 2) + "/" + hex;
  }

  private static String hex(ByteString id) {
    Refusal.require(id.size() == Limits.ID_BYTES, "an id has 16 bytes");
    return Bytes.hex(id);
  }
}

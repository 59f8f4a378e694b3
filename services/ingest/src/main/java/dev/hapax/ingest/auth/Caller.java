package dev.hapax.ingest.auth;

import com.google.protobuf.ByteString;
import dev.hapax.ingest.cluster.Route;
import dev.hapax.protocol.recipe.ObjectName;

/** The tenant that a request speaks for. */
public record Caller(ByteString tenantId, Route route) {
  public ObjectName object(String bucket, String key) {
    return ObjectName.newBuilder().setTenantId(tenantId).setBucket(bucket).setKey(key).build();
  }
}

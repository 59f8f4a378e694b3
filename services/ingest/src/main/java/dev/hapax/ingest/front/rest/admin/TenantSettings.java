package dev.hapax.ingest.front.rest.admin;

import com.google.protobuf.Descriptors;
import dev.hapax.http.JsonObject;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.Tenant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A tenant's quotas and limits in JSON. */
public final class TenantSettings {
  private static final long MOST_PER_SECOND = 1_000_000_000;

  private record Limit(String name, int field, long least, long most) {
    Descriptors.FieldDescriptor descriptor() {
      return Tenant.getDescriptor().findFieldByNumber(field);
    }
  }

  private static final List<Limit> LIMITS =
      List.of(
          new Limit("quotaBytes", Tenant.QUOTA_BYTES_FIELD_NUMBER, 0, Long.MAX_VALUE),
          new Limit("quotaObjects", Tenant.QUOTA_OBJECTS_FIELD_NUMBER, 0, Long.MAX_VALUE),
          new Limit(
              "requestsPerSecond", Tenant.REQUESTS_PER_SECOND_FIELD_NUMBER, 1, MOST_PER_SECOND),
          new Limit(
              "bytesPerSecond",
              Tenant.BYTES_PER_SECOND_FIELD_NUMBER,
              64 * 1024,
              1000 * MOST_PER_SECOND),
          new Limit(
              "concurrentRequests", Tenant.CONCURRENT_REQUESTS_FIELD_NUMBER, 1, MOST_PER_SECOND));

  private TenantSettings() {}

  /**
   * It names each field that the body has. One that is null there is left unset, which lifts that
   * limit.
   */
  public static CatalogCommand.ChangeTenant.Builder read(JsonObject json, String... otherFields) {
    json.withOnly(
        Stream.of(Stream.of(otherFields), LIMITS.stream().map(Limit::name), Stream.of("suspended"))
            .flatMap(it -> it)
            .toArray(String[]::new));
    CatalogCommand.ChangeTenant.Builder change = CatalogCommand.ChangeTenant.newBuilder();
    for (Limit limit : LIMITS) {
      if (json.has(limit.name())) {
        change.addFieldNumbers(limit.field());
        json.number(limit.name(), limit.least(), limit.most())
            .ifPresent(it -> change.getTenantBuilder().setField(limit.descriptor(), it));
      }
    }
    json.flag("suspended")
        .ifPresent(it ->
            change
                .addFieldNumbers(Tenant.SUSPENDED_FIELD_NUMBER)
                .getTenantBuilder()
                .setSuspended(it));
    return change;
  }

  /** Null for no limit. */
  public static Map<String, @Nullable Object> write(Tenant tenant) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    LIMITS.forEach(it ->
        json.put(
            it.name(), tenant.hasField(it.descriptor()) ? tenant.getField(it.descriptor()) : null));
    json.put("suspended", tenant.getSuspended());
    return json;
  }
}

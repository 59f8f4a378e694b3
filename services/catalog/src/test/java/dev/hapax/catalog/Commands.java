package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.catalog.Credential;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;

/** Short ways to write catalog commands. */
final class Commands {
  private Commands() {}

  static CatalogCommand.Builder createTenant(ByteString id, String name, String keyId, long quota) {
    return CatalogCommand.newBuilder()
        .setCreateTenant(
            CatalogCommand.CreateTenant.newBuilder()
                .setTenant(Tenant.newBuilder().setId(id).setName(name).setQuotaBytes(quota))
                .setCredential(Credential.newBuilder().setKeyId(keyId).setTenantId(id)));
  }

  static CatalogCommand.Builder createBucket(ByteString tenant, String name, Mode mode) {
    return CatalogCommand.newBuilder()
        .setCreateBucket(
            CatalogCommand.CreateBucket.newBuilder()
                .setTenantId(tenant)
                .setBucket(Bucket.newBuilder().setName(name).setMode(mode)));
  }

  static CatalogCommand.Builder deleteBucket(ByteString tenant, String name) {
    return CatalogCommand.newBuilder()
        .setDeleteBucket(
            CatalogCommand.DeleteBucket.newBuilder().setTenantId(tenant).setBucket(name));
  }

  static ObjectName name(ByteString tenant, String bucket, String key) {
    return ObjectName.newBuilder()
        .setTenantId(tenant)
        .setBucket(bucket)
        .setKey(key)
        .setMode(Mode.GATEWAY)
        .build();
  }

  static CatalogCommand.Builder put(ObjectName name, Recipe recipe, Conditions conditions) {
    return CatalogCommand.newBuilder()
        .setPutObject(
            CatalogCommand.PutObject.newBuilder()
                .setName(name)
                .setRecipe(recipe)
                .setConditions(conditions));
  }

  static CatalogCommand.Builder put(ObjectName name) {
    return put(name, Recipe.getDefaultInstance(), Conditions.getDefaultInstance());
  }

  static CatalogCommand.Builder delete(ObjectName name, Conditions conditions) {
    return CatalogCommand.newBuilder()
        .setDeleteObject(
            CatalogCommand.DeleteObject.newBuilder().setName(name).setConditions(conditions));
  }
}

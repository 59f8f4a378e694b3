package dev.hapax.load.client;

import dev.hapax.load.content.Content;

/** An object that was acknowledged. No key is written with two contents. */
public record StoredObject(Tenant tenant, String key, Content content) {
  String path() {
    return tenant.bucketPath() + "/objects/" + key;
  }
}

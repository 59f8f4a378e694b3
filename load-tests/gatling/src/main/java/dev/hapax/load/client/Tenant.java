package dev.hapax.load.client;

/** A tenant of this run. Its one bucket has its name. */
public record Tenant(String name, String token) {
  String bucketPath() {
    return "/v1/buckets/" + name;
  }

  @Override
  public String toString() {
    return name;
  }
}

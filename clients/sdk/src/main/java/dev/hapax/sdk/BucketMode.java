package dev.hapax.sdk;

import java.util.Locale;

/** Who must be trusted with a bucket's content. */
public enum BucketMode {
  /** The ingest host sees content on its way in and out. */
  GATEWAY,
  /** Only this client and the enclave see it. */
  SEALED;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}

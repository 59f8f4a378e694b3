package dev.hapax.sdk;

import dev.hapax.protocol.Enums;

/** Who must be trusted with a bucket's content. */
public enum BucketMode {
  /** The ingest host sees content on its way in and out. */
  GATEWAY,

  /** Only this client and the enclave see the content. */
  SEALED,

  /** This client encrypts the content, and sends only what the server lacks. */
  CLIENT_ENCRYPTED;

  @Override
  public String toString() {
    return Enums.dashed(this);
  }
}

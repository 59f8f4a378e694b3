package dev.hapax.s3.store;

import java.util.Optional;

/** Where the front finds a request's signer. */
public interface AccessKeys {
  /**
   * The store is as this key may use it. The front goes there only with a good signature.
   *
   * @param storeForLinks for whoever holds a URL or a form that the key has signed
   */
  record AccessKey(String secret, Store store, Store storeForLinks) {
    public AccessKey(String secret, Store store) {
      this(secret, store, store);
    }

    @Override
    public String toString() {
      return "an access key of " + store.owner();
    }
  }

  /** Returns the key, or empty if there is none. An expired key is refused. */
  Optional<AccessKey> find(String keyId);
}

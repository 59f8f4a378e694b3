package dev.hapax.enclave.upload;

import dev.hapax.protocol.calls.FinishUpload;
import dev.hapax.protocol.calls.FinishUploadResult;

/** A write that ends in a new recipe: an upload of content, or a composition of existing pages. */
sealed interface Write permits Upload, Composition {
  /** The host calls this again if the catalog has refused the recipe as outdated. */
  FinishUploadResult finish(FinishUpload request);

  void close();
}

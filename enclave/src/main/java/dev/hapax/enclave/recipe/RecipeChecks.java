package dev.hapax.enclave.recipe;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Prf;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;

/** Computes the MAC of a whole catalog record under a zone key. It is not thread-safe. */
public final class RecipeChecks {
  private static final int BYTES = 16;

  private final Prf prf;

  public RecipeChecks(ZoneKeys zone) {
    prf = zone.exchangeKey().derive("recipe check").prf();
  }

  public void verify(ObjectName name, Recipe recipe) {
    if (!Bytes.sameSecret(of(name, recipe), recipe.getCheck())) {
      throw Refusal.damaged("its catalog record fails its check");
    }
  }

  /** The mode is left out: it is the bucket's, and the header binds it. */
  ByteString of(ObjectName name, Recipe recipe) {
    return prf.ofFields(
            name.getTenantId(),
            name.getBucketBytes(),
            name.getKeyBytes(),
            name.getUploadId(),
            Bytes.of(name.getPart()),
            recipe.getVersion(),
            Bytes.of(recipe.getSize()),
            Bytes.of(recipe.getModifiedMillis()),
            recipe.getHeader(),
            recipe.getRoot().getId())
        .substring(0, BYTES);
  }
}

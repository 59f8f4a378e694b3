package dev.hapax.sdk.encrypted;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.encrypted.KeyRecipe;

/** The key recipes of one upload, under the secret that never leaves the client. */
record RecipeBoxes(Key key) {
  RecipeBoxes(Key recipeSecret, ByteString stream) {
    this(recipeSecret.derive("key recipes", stream));
  }

  ByteString seal(KeyRecipe recipe) {
    return key.sealer().seal(Format.KEY_RECIPE, recipe.toByteArray());
  }

  KeyRecipe open(ByteString box) {
    return key.sealer().open(Format.KEY_RECIPE, KeyRecipe.parser(), box);
  }
}

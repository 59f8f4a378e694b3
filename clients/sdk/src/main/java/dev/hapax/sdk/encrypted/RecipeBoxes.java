package dev.hapax.sdk.encrypted;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.encrypted.KeyRecipe;

/** Encrypts and decrypts the key recipes of one upload, under a key that no server gets. */
record RecipeBoxes(Key key) {
  static ByteString keyOf(ByteString recipeSecret, ByteString stream) {
    return Bytes.wrap(Key.of(recipeSecret).expand(Key.BYTES, "key recipes", stream));
  }

  ByteString encrypt(KeyRecipe recipe) {
    return key.aead().encrypt(Format.KEY_RECIPE, recipe.toByteArray());
  }

  KeyRecipe decrypt(ByteString box) {
    return key.aead().decrypt(Format.KEY_RECIPE, KeyRecipe.parser(), box);
  }
}

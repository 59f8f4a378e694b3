package dev.hapax.sdk;

import java.util.List;

/**
 * What a restore brings back.
 *
 * @param includes patterns; without any, it takes everything
 * @param salvages whether to ask for the files near damage one by one, which may save more of them,
 *     and shows the host their sizes
 */
public record RestoreOptions(List<String> includes, boolean salvages) {
  public static final RestoreOptions ALL = new RestoreOptions(List.of(), false);

  public RestoreOptions {
    includes = List.copyOf(includes);
  }

  public static RestoreOptions only(String... patterns) {
    return new RestoreOptions(List.of(patterns), false);
  }
}

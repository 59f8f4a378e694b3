package dev.hapax.lab.study;

import org.jspecify.annotations.Nullable;

/**
 * One scheme's space and leak. Blowups are over exact deduplication, and divergence is in bits. The
 * attacks' figures count distinct chunks of the last version, and need a known version.
 */
public record Row(
    Family family,
    String parameter,
    String zoneOptions,
    long storedChunks,
    long storedBytes,
    double chunkBlowup,
    double byteBlowup,
    long lookups,
    double divergence,
    int mostLookups,
    @Nullable Integer frequencyAttack,
    @Nullable Integer localityAttack) {

  static String name(Family family, String parameter) {
    return (family.title() + " " + parameter).strip();
  }

  public String name() {
    return name(family, parameter);
  }
}

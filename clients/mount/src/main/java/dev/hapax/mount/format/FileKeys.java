package dev.hapax.mount.format;

import dev.hapax.crypto.Key;
import java.util.List;

/**
 * What a backing file is opened with.
 *
 * @param inner the first encrypts, and any may have encrypted
 * @param layout of a file that is new
 * @param checksData if not, only metadata is authenticated
 */
public record FileKeys(OuterKey outer, List<Key> inner, Layout layout, boolean checksData) {}

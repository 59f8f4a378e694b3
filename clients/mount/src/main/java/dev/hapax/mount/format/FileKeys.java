package dev.hapax.mount.format;

import dev.hapax.crypto.Key;
import java.util.List;

/**
 * The keys and options that a backing file is opened with.
 *
 * @param inner the inner keys. The first encrypts new blocks, and old blocks may be under any.
 * @param layout the layout of a new file
 * @param checksData if false, only metadata is authenticated
 */
public record FileKeys(OuterKey outer, List<Key> inner, Layout layout, boolean checksData) {}

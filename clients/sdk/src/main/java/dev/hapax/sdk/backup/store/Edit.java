package dev.hapax.sdk.backup.store;

import dev.hapax.protocol.backup.Block;

/** Says that a range of a new pack is probably an edited version of a range of an older one. */
public record Edit(int offset, int length, Block earlier) {}

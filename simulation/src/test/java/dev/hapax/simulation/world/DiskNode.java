package dev.hapax.simulation.world;

/** What a name on the disk stands for. */
sealed interface DiskNode permits DiskFile, DiskFolder {}

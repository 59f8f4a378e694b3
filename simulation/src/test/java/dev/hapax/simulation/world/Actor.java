package dev.hapax.simulation.world;

/** A thread of the simulation. Its number, unlike the thread's id, is the same in a replay. */
record Actor(long number, SimulatedProcess process, Thread thread, Runnable continuation) {}

package dev.hapax.simulation.world;

/** What can go wrong in a {@link SimulatedLog}, and what its rate counts. */
public enum LogFault {
  /** Per command: it reaches the log up to a second late, perhaps after later ones. */
  DELAY,
  /** Per command: it reaches the log up to the long delay late, perhaps after its time-out. */
  LONG_DELAY,
  /** Per command: it arrives again within the long delay, under the same request id. */
  REPEAT,
  /** Per reply, early or committed: nobody hears it. */
  LOST_REPLY,
  /** Per transaction that changed something: it is rolled back, and a new machine replays it. */
  ABORT,
  /** Per transaction that changed something: after its commit the machine is made anew. */
  RESTART,
  /** Per transaction with commands: a new owner takes over, and the old one runs on unaware. */
  STALE_OWNER
}

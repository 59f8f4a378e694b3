/**
 * The code that relies on what Kafka and Kafka Streams do not promise. Check each assumption below
 * when you upgrade Kafka. {@code KafkaAssumptionsTest} and {@code StateMachineContract} fail if one
 * no longer holds, unless its entry says otherwise.
 *
 * <ol>
 *   <li>{@code RocksDBStore} keeps its database in the field {@code db}. {@link RecoveringStore}
 *       takes it from there to read many keys at once.
 *   <li>A transaction's writes reach that database only in {@code RocksDBStore.commit}, given the
 *       setting {@code enable.transactional.statestores}. Queries read that database through the
 *       store's own {@code readOnly}, because the wrapper that a task gets ignores the isolation
 *       level. {@link AnsweredView} lays the open transaction's writes over it, until that method
 *       has returned.
 *   <li>A store's files are in the folder {@code rocksdb} of its task, and its changelog offset is
 *       in those files. Deleting that folder makes Streams restore the store.
 *   <li>That offset names the last record that the store has applied. {@link Changelog} reads that
 *       record to see whether compaction has passed it.
 *   <li>Restoring writes through {@code RocksDBStore.write}, where a standby checks that it has not
 *       fallen behind compaction. No test here covers that.
 *   <li>One thread polls, starts its tasks, applies their records and commits their stores. {@link
 *       StreamThreads} keeps its state in thread-locals, and {@link IdlePolling} lengthens the
 *       thread's poll when it has nothing to commit.
 *   <li>A stream thread's name and its {@code group.instance.id} end with the same number.
 *   <li>{@code Time.SYSTEM} comes from {@code SystemTime.getSystemTime()}. This module replaces
 *       that class; see {@link ReplacedClock}.
 *   <li>An iterator ends at an unreadable block as if the data ended there, so {@link
 *       CommittedView} scans up to an end marker. A store that throws {@code
 *       TaskCorruptedException} from {@code init} is closed and opened again. Standalone's tests of
 *       damaged state cover both.
 * </ol>
 *
 * <p>The embedded broker has assumptions of its own, in standalone's {@code KafkaNode}.
 */
package dev.hapax.messaging.internals;

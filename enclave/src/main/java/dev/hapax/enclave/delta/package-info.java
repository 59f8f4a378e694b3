/**
 * Compares a window's new chunks with an earlier object, its parent, and describes those that are
 * alike as deltas: extents of the parent's chunks, and literal bytes between them. Every byte that
 * a delta copies has been read and compared, so nothing here relies on a checksum or on the host.
 *
 * <p>{@code Comparison} drives it. {@code ParentRows} loads the parent's leaves, {@code Alignment}
 * says where in them to look, {@code Base} and {@code Matcher} find the copies, and {@code
 * Rewriting} picks the deltas that are better stored whole.
 */
package dev.hapax.enclave.delta;

/**
 * All server code that sees plaintext or keys. {@link dev.hapax.enclave.EnclaveImage} puts each
 * role together from these packages. A class with a {@code register} method answers calls.
 *
 * <ul>
 *   <li>Every role: {@code launch} is the process, and {@code call} dispatches calls and bounds
 *       what is held between them.
 *   <li>Keymgr: {@code keymgr} has the root key and releases the others, which {@code keys}
 *       receives and holds. {@code chunkkeys} serves the clients that encrypt for themselves.
 *   <li>Ingest: {@code upload}, {@code read}, {@code compose} and {@code volume} write and read the
 *       pages of {@code recipe}. {@code client} has the attested sessions.
 *   <li>Dedup: {@code shard} answers look-ups under the policies in {@code privacy}.
 *   <li>Both: {@code segment} is what the two send each other, and {@code survey} is collection's
 *       marks, which ingest traces and a shard holds.
 *   <li>On a client: {@code prover} signs proofs of ownership, and has ingest's check of them.
 * </ul>
 */
package dev.hapax.enclave;

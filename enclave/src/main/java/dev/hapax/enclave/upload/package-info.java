/**
 * Turns an object into segments and a recipe. An {@code Upload} is a sequence of windows. The host
 * takes each {@code UploadWindow} through the same calls: it offers the window, packs each shard's
 * {@code WindowPart}, makes the page, and releases the window.
 *
 * <ul>
 *   <li>{@code StreamedUpload} cuts plain bytes, for gateway and sealed buckets. Before the
 *       packing, the host may have {@code WindowDeltas} compare a window with the upload's parent.
 *   <li>{@code BlockUpload} takes a volume's blocks as they are.
 *   <li>{@code ClaimedUpload} gets the ids of a client's ciphertexts, and asks for those it needs.
 * </ul>
 */
package dev.hapax.enclave.upload;

/**
 * All server code that sees plaintext or keys. {@link dev.hapax.enclave.EnclaveImage} puts each
 * role together from these packages. A class with a {@code register} method answers calls.
 * docs/audit.md gives the order in which to read the packages, and what to check in each.
 */
package dev.hapax.enclave;

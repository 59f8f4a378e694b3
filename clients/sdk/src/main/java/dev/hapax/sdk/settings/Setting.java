package dev.hapax.sdk.settings;

/** What a client reads from its environment or its profile. The manual's table is made from it. */
public enum Setting {
  HAPAX_URL("The server, as `https://host:port`."),
  HAPAX_TOKEN("The tenant's token."),
  HAPAX_ADMIN_TOKEN("The token for `hapax admin`."),
  HAPAX_CA_FILE("The certificate authorities to trust, in PEM, in place of the JDK's."),
  HAPAX_ALLOW_SIMULATED("false", "Accept a simulated enclave, unless its server has shown SGX."),
  HAPAX_SEALED_ONLY("false", "Refuse gateway buckets."),
  HAPAX_CLUSTER_ID("The cluster to accept. First contact with real SGX needs it."),
  HAPAX_MEASUREMENTS(
      "The enclave builds to accept, comma-separated. It rules out a simulated enclave."),
  HAPAX_RETRIES("5", "How often to try again."),
  HAPAX_PART_SIZE("256M", "The size of a large file's parts; at least 1M."),
  HAPAX_KEY_GROUP("The file that `hapax key group` printed."),
  HAPAX_KEY_MANAGERS("The profiles that reach that group's members, comma-separated."),
  HAPAX_PROVER(
      "off, simulated, process or gramine-sgx. Unset: simulated if the server is, or off."),
  HAPAX_PROVER_IMAGE("The prover's enclave: a folder from `bin/enclave`, or for process a jar."),
  HAPAX_PCCS("Where the prover's collateral comes from, if not from Intel."),
  HAPAX_SGX_ROOT("The SHA-256 of the quotes' root certificate, in hex, if not Intel's."),
  HAPAX_SGX_TCB_STATUSES("The TCB statuses to accept, comma-separated."),
  HAPAX_SGX_MIN_EVALUATION("The lowest TCB evaluation number to accept.");

  private final String fallback;
  private final String meaning;

  Setting(String meaning) {
    this("", meaning);
  }

  Setting(String fallback, String meaning) {
    this.fallback = fallback;
    this.meaning = meaning;
  }

  /** Returns the default value, or an empty string if there is none. */
  public String fallback() {
    return fallback;
  }

  public String meaning() {
    return meaning;
  }
}

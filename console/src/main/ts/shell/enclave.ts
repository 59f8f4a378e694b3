import { Requester } from "../api/request";
import type { Attestation } from "../api/types";
import { type Child, fill, h } from "../ui/dom";
import { live } from "../ui/live";
import { badge, facts, heading, note } from "../ui/widgets";

function attestation(): Promise<Attestation> {
  return new Requester().json("GET", "attestation");
}

/** Tops every page and cannot be dismissed. Only an answer that says SGX takes it away. */
export async function showEnclaveWarning(banner: HTMLElement): Promise<void> {
  try {
    const { simulated } = await attestation();
    fill(
      banner,
      simulated &&
        h(
          "p",
          {},
          h("strong", {}, "Simulated enclave."),
          " Whoever is root on the server can read keys and data.",
        ),
    );
  } catch {
    if (banner.childElementCount === 0) {
      fill(
        banner,
        h(
          "p",
          {},
          h("strong", {}, "Unknown enclave."),
          " The server did not say whether it is simulated.",
        ),
      );
    }
  }
}

export function enclavePage(): Child[] {
  const report = live(attestation, ({ simulated, measurement, clusterId }) => [
    facts(
      ["Runs in", simulated ? badge("a simulation", "warn") : badge("SGX", "good")],
      ["Measurement", h("code", {}, measurement), "Names the enclave's code."],
      [
        "Cluster id",
        clusterId ? h("code", {}, clusterId) : "none yet",
        "Names this deployment. Compare it with the one that its owner gave you.",
      ],
    ),
  ]);
  return [
    heading("Enclave"),
    report.element,
    note(
      "This is the server's word, on a page that it served. ",
      h("code", {}, "hapax attest"),
      " checks the enclave's quote on your own machine.",
    ),
  ];
}

// Offering the certificate of a proved position, where it is small enough to be made here.

import { certificate, forecast } from "./api.js";
import { byId, bytes, report, saveAs } from "./dom.js";

/** The position that the offer is for, if there is one. */
let subject = "";
let work = new AbortController();

/** @param {AbortController} [download] the one that is running */
function showButton(download) {
  byId("certify").textContent = download ? "Writing the proof… Cancel" : "Download the proof";
  byId("certify").onclick = download ? () => download.abort() : certify;
}

async function certify() {
  const download = new AbortController();
  const { signal } = work;
  signal.addEventListener("abort", () => download.abort());
  showButton(download);
  report("proof-error");
  await certificate(subject, download.signal).then(
    (text) => saveAs("kauri-proof.txt", text),
    (error) => report("proof-error", error),
  );
  if (!signal.aborted) showButton();
}

/**
 * @param {string} position
 * @param {AbortSignal} signal
 */
async function offer(position, signal) {
  const { estimated_bytes, likely_in_reach } = await forecast(position, signal);
  byId("proof-size").textContent = likely_in_reach
    ? "A certificate, for kauri verify"
    : `Its certificate, ≈ ${bytes(estimated_bytes, 1)}, is too large for this page. kauri solve --certificate writes it.`;
  showButton();
  byId("certify").hidden = !likely_in_reach;
  byId("proof").hidden = false;
}

/** @param {string} position one that is proved and not decided; none takes the offer away */
export function offerCertificate(position) {
  if (position === subject) return;
  subject = position;
  work.abort();
  work = new AbortController();
  byId("proof").hidden = true;
  report("proof-error");
  if (position) offer(position, work.signal).catch((error) => report("proof-error", error));
}

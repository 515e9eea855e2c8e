// One request to the solver, which runs in workers of this page. It takes the place of the server's `transport.js`.

import { Pool } from "./pool.js";

/** Look-ups have workers of their own, so that no search holds them up. */
const lookUps = new Pool({ maySearch: false });
const searches = new Pool({ maySearch: true });

/** It is missing from pages that are not secure. The site then works only online. */
const offline = /** @type {ServiceWorkerContainer | undefined} */ (navigator.serviceWorker);
offline?.register("service-worker.js").catch(console.warn);

/**
 * Gives the text of a route's reply piece by piece.
 * @param {{route: string, query: string, body?: Blob | string}} call
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<string>}
 */
export async function* reply({ route, query, body = "" }, signal) {
  const call = { route, query, body: new Blob([body]) };
  /** @type {ReadableStream<string>} */
  const pieces = new ReadableStream({
    start(stream) {
      /** @param {import("./pool.js").Message} message */
      const listen = ({ kind, text }) => {
        if (kind === "progress") stream.enqueue(text);
        else offline?.controller?.postMessage("forget the pieces");
      };
      const ask = async () => {
        let last = await lookUps.run(call, signal, listen);
        if (last.kind === "needs search") last = await searches.run(call, signal, listen);
        if (last.kind === "refusal") throw new Error(last.text);
        stream.enqueue(last.text);
        stream.close();
      };
      ask().catch((error) => stream.error(error));
    },
  });
  const reader = pieces.getReader();
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) yield piece.value;
}

// One request to the server. The static site has a file of its own in this one's place.

import { Unavailable } from "./unavailable.js";

/**
 * Gives the text of a route's reply piece by piece.
 * @param {{route: string, query: string, body?: Blob | string}} call
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<string>}
 */
export async function* reply({ route, query, body }, signal) {
  try {
    const response = await fetch(`api/${route}?${query}`, {
      method: body === undefined ? "GET" : "POST",
      body,
      signal,
    });
    // The last three are also what a proxy says of a server that is down.
    if ([429, 502, 503, 504].includes(response.status)) throw new Unavailable();
    if (!response.ok) {
      throw new Error((await response.json().catch(() => ({}))).error ?? `the server replied ${response.status}`);
    }
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) yield piece.value;
  } catch (error) {
    // A broken connection is a TypeError.
    throw error instanceof TypeError ? new Unavailable() : error;
  }
}

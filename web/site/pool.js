// The workers that run the solver. They are started as they are needed, and one that crashes is replaced.

import { TABLES } from "./settings.js";
import { Unavailable } from "./unavailable.js";

/** @typedef {{route: string, query: string, body: Blob}} Call */
/** @typedef {{kind: "progress" | "reply" | "refusal" | "needs search" | "damage", text: string}} Message */

/** The page may grade a game while it analyses a position. */
const WORKERS = 2;
const MAX_SECONDS = 60;
/** A call that waits for its turn gives a sign this often, as one at work does. */
const SIGN_MS = 1000;
/** A worker that takes longer to stop is replaced. One that searches has a hash table to lose. */
const STOPPING_MS = { lookUp: 500, search: 5000 };
const IS_PHONE = matchMedia("(pointer: coarse)").matches;
const HASH_BYTES = (IS_PHONE ? 16 : 64) << 20;

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;

async function compile() {
  let bytes;
  try {
    // Streaming would need a content type that not every file server gives.
    const response = await fetch(new URL("kauri.wasm", import.meta.url));
    if (response.status === 404) throw new Error("the site has changed, or lacks its solver; load the page again");
    if (!response.ok) throw new Unavailable();
    bytes = await response.arrayBuffer();
  } catch (error) {
    compiled = undefined;
    throw error instanceof TypeError ? new Unavailable() : error;
  }
  return WebAssembly.compile(bytes).catch((cause) => {
    throw new Error("this browser cannot run the solver, which needs WebAssembly with SIMD", { cause });
  });
}

export class Pool {
  /** @type {Worker[]} The latest is reused first: a longer search of the same position finds its proofs. */
  #idle = [];
  /** @type {(() => void)[]} */
  #waiting = [];
  #busy = 0;
  /** Workers that have been told to stop, and are about to be idle. */
  #stopping = 0;
  #maySearch;

  /** @param {{maySearch: boolean}} role */
  constructor({ maySearch }) {
    this.#maySearch = maySearch;
  }

  /** @param {WebAssembly.Module} module */
  #start(module) {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    const settings = {
      tables: TABLES,
      hash_bytes: HASH_BYTES,
      max_seconds: MAX_SECONDS,
      max_searches: WORKERS,
      may_search: this.#maySearch,
    };
    worker.postMessage({ module, settings });
    return worker;
  }

  /**
   * Waits until a worker is free. A search waits for one that is stopping, which may have the proofs that it needs.
   * @param {AbortSignal} signal
   */
  async #take(signal) {
    const module = await (compiled ??= compile());
    while (this.#busy === WORKERS || (this.#maySearch && this.#stopping > 0)) {
      await new Promise((resolve) => this.#waiting.push(() => resolve(undefined)));
    }
    signal.throwIfAborted();
    const worker = this.#idle.pop() ?? this.#start(module);
    this.#busy += 1;
    return worker;
  }

  /**
   * Has a worker answer a call, and gives its last message.
   * @param {Call} call
   * @param {AbortSignal} signal
   * @param {(message: Message) => void} listen takes the messages before the last
   * @returns {Promise<Message>}
   */
  async run(call, signal, listen) {
    const signs = setInterval(() => listen({ kind: "progress", text: "" }), SIGN_MS);
    const worker = await this.#take(signal).finally(() => clearInterval(signs));
    // A worker reads no message while it searches, and static hosts allow no shared memory. It can still see whether
    // this address exists.
    const lifeline = URL.createObjectURL(new Blob());
    return new Promise((resolve, reject) => {
      /** @type {ReturnType<typeof setTimeout> | undefined} */
      let patience;
      const release = () => {
        worker.onerror = null;
        worker.onmessage = null;
        signal.removeEventListener("abort", stop);
        URL.revokeObjectURL(lifeline);
        clearTimeout(patience);
        if (patience !== undefined) this.#stopping -= 1;
        this.#busy -= 1;
        for (const wake of this.#waiting.splice(0)) wake();
      };
      const discard = () => {
        worker.terminate();
        release();
        reject(new Unavailable());
      };
      const stop = () => {
        this.#stopping += 1;
        patience = setTimeout(discard, this.#maySearch ? STOPPING_MS.search : STOPPING_MS.lookUp);
        URL.revokeObjectURL(lifeline);
        reject(signal.reason);
      };
      signal.addEventListener("abort", stop);
      worker.onmessage = (/** @type {MessageEvent<Message>} */ { data }) => {
        if (data.kind === "progress" && signal.aborted) return;
        if (data.kind === "progress" || data.kind === "damage") return listen(data);
        this.#idle.push(worker);
        release();
        resolve(data);
      };
      worker.onerror = (event) => {
        event.preventDefault();
        discard();
      };
      worker.postMessage({ ...call, lifeline });
      if (signal.aborted) stop();
    });
  }
}

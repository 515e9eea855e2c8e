// Runs the solver's module, one call at a time. `web/module/src/worker.rs` describes the imports.

/** In the order of `Kind` there. */
const KINDS = ["progress", "reply", "refusal", "needs search", "damage"];
/** How often a call looks whether the page still wants it. */
const LOOK_MS = 60;
/** How often it tells the page that it is at work. */
const SIGN_MS = 1000;
const SITE = new URL("..", import.meta.url);

/** @type {{memory: WebAssembly.Memory, start: () => void, answer: () => void}} */
let solver;
let maxSeconds = 0;
/** @type {Uint8Array[]} */
let inputs = [];
let current = { lifeline: "", nextLook: 0, nextSign: 0, deadline: 0, isStopped: false };

/** @type {(start: number, length: number) => Uint8Array} */
const memory = (start, length) => new Uint8Array(solver.memory.buffer, start >>> 0, length);
/** @type {(start: number, length: number) => string} */
const textAt = (start, length) => new TextDecoder().decode(memory(start, length));
/** @param {object} value */
const json = (value) => new TextEncoder().encode(JSON.stringify(value));

/**
 * The bytes at an address, if they can be had. The module cannot wait for a promise.
 * @param {string | URL} address
 */
function load(address) {
  const request = new XMLHttpRequest();
  request.open("GET", address, false);
  request.responseType = "arraybuffer";
  try {
    request.send();
  } catch {
    return undefined;
  }
  return request.status === 200 ? new Uint8Array(request.response) : undefined;
}

function giveSign() {
  if (performance.now() < current.nextSign) return;
  postMessage({ kind: "progress", text: "" });
  current.nextSign = performance.now() + SIGN_MS;
}

function isStopped() {
  const now = performance.now();
  if (!current.isStopped && now >= current.nextLook) {
    current.isStopped = now >= current.deadline || !load(current.lifeline);
    current.nextLook = performance.now() + LOOK_MS;
    giveSign();
  }
  return current.isStopped;
}

const imports = {
  milliseconds: () => performance.now(),
  is_stopped: isStopped,
  input_length: () => inputs[0].length,
  /** @param {number} start */
  take_input(start) {
    const [input] = inputs.splice(0, 1);
    memory(start, input.length).set(input);
  },
  /** @type {(start: number, length: number) => boolean} */
  fetch(start, length) {
    const bytes = load(new URL(textAt(start, length), SITE));
    giveSign();
    if (bytes) inputs.push(bytes);
    return bytes !== undefined;
  },
  /** @type {(kind: number, start: number, length: number) => void} */
  send: (kind, start, length) => postMessage({ kind: KINDS[kind], text: textAt(start, length) }),
};

onmessage = ({ data }) => {
  if (data.module) {
    solver = /** @type {any} */ (new WebAssembly.Instance(data.module, { worker: imports }).exports);
    maxSeconds = data.settings.max_seconds;
    inputs = [json(data.settings)];
    solver.start();
    return;
  }
  const { route, query, body, lifeline } = data;
  const now = performance.now();
  current = {
    lifeline,
    nextLook: now + LOOK_MS,
    nextSign: now + SIGN_MS,
    deadline: now + 1000 * maxSeconds,
    isStopped: false,
  };
  inputs = [json({ route, query }), new Uint8Array(new FileReaderSync().readAsArrayBuffer(body))];
  solver.answer();
};

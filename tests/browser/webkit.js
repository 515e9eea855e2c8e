// WebKit, which Puppeteer cannot drive, through its WebDriver. This has the few methods of Puppeteer's that the tests call.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";

const KEYS = { ArrowLeft: "\uE012", ArrowRight: "\uE014", Delete: "\uE017" };

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

async function send(url, body, method = "POST") {
  const signal = AbortSignal.timeout(60_000);
  const { value } = await (await fetch(url, { method, body: body && JSON.stringify(body), signal })).json();
  if (value?.error) throw new Error(`${value.error}: ${value.message}`);
  return value;
}

class Tab {
  constructor(session, handle) {
    this.session = session;
    this.handle = handle;
  }

  async #ask(path, body, method) {
    await this.bringToFront();
    return send(`${this.session.url}/${path}`, body, method);
  }

  #act = (type, actions) => this.#ask("actions", { actions: [{ type, id: type, actions }] });

  mouse = {
    click: (x, y, { count = 1 } = {}) => {
      const press = ["pointerDown", "pointerUp"].map((type) => ({ type, button: 0 }));
      const move = { type: "pointerMove", x: Math.round(x), y: Math.round(y) };
      return this.#act("pointer", [move, ...Array(count).fill(press).flat()]);
    },
  };

  keyboard = {
    type: (text) =>
      this.#act(
        "key",
        [...text].flatMap((value) => ["keyDown", "keyUp"].map((type) => ({ type, value }))),
      ),
    press: (key) => this.keyboard.type(KEYS[key] ?? key),
  };

  /** The driver reports no events. */
  on() {}

  async bringToFront() {
    if (this.session.front !== this) await send(`${this.session.url}/window`, { handle: this.handle });
    this.session.front = this;
  }

  goto(url) {
    return this.#ask("url", { url });
  }

  /** A script that is sent while a page unloads gets no answer, so the driver itself must reload. */
  refresh() {
    return this.#ask("refresh", {});
  }

  setViewport({ width, height }) {
    return this.#ask("window/rect", { width, height: height + 40 });
  }

  evaluate(code, ...args) {
    const script = typeof code === "string" ? code : `return (${code})(...arguments)`;
    return this.#ask("execute/sync", { script, args });
  }
}

async function newProfile(driver) {
  const { sessionId } = await send(`${driver}/session`, { capabilities: {} });
  const session = { url: `${driver}/session/${sessionId}`, front: undefined };
  // The driver cannot click in a tab that lies behind another, so each gets a window.
  const newPage = async () => {
    const handle = session.front
      ? (await send(`${session.url}/window/new`, { type: "window" })).handle
      : await send(`${session.url}/window`, undefined, "GET");
    const tab = new Tab(session, handle);
    await tab.bringToFront();
    return tab;
  };
  // A driver that has died must not hide the fault of the journey.
  return { newPage, close: () => send(session.url, undefined, "DELETE").catch(() => {}) };
}

export async function launchWebKit(xvfb, program) {
  const port = await freePort();
  const home = await mkdtemp(join(tmpdir(), "kauri-webkit-"));
  await mkdir(join(home, "gtk-3.0"));
  await writeFile(join(home, "gtk-3.0/settings.ini"), "[Settings]\ngtk-enable-animations=0\n");
  const env = { ...process.env, XDG_CONFIG_HOME: home, WEBKIT_DISABLE_COMPOSITING_MODE: "1" };
  const args = ["-a", "-s", "-screen 0 1400x1000x24", program, `--port=${port}`];
  const child = spawn(xvfb, args, { env, stdio: "ignore", detached: true });
  const driver = `http://127.0.0.1:${port}`;
  while (child.exitCode === null && !(await fetch(`${driver}/status`).catch(() => false))) await pause(50);
  const close = () => {
    process.kill(-child.pid);
    return rm(home, { recursive: true });
  };
  return { createBrowserContext: () => newProfile(driver), close };
}

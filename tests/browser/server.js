// Servers on free loopback ports.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

/** Starts the program in KAURI, by default on the tables in KAURI_TEST_TABLES. */
export async function serve({ port = 0, tables = process.env.KAURI_TEST_TABLES, flags = [] } = {}) {
  const args = ["serve", "--port", port, "--hash", "32MiB", "--threads", "1", "--tables", tables, ...flags];
  const child = spawn(process.env.KAURI, args.map(String), { stdio: ["ignore", "pipe", "ignore"] });
  process.on("exit", () => child.kill());
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), once(child, "close")]);
  const url = String(line).match(/http:\S+/)?.[0];
  if (!url) throw new Error("kauri serve did not start");
  const api = async (route, fields, init) =>
    (await fetch(`${url}api/${route}?${new URLSearchParams(fields)}`, init)).json();
  const ask = (position, moves = "") => api("query", { position, moves, time: 0 });
  return { url, api, ask, stop: () => child.kill() && once(child, "close") };
}

// A server on a free loopback port, and a headless Chromium to look at it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export const WIDE = { width: 1280, height: 860 };
export const PHONE = { width: 375, height: 760 };

/** Starts the program in KAURI on the tables in KAURI_TEST_TABLES. */
export async function serve(...flags) {
  const args = ["serve", "--port", "0", "--hash", "32MiB", "--tables", process.env.KAURI_TEST_TABLES, ...flags];
  const child = spawn(process.env.KAURI, args, { stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => child.kill());
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), once(child, "close")]);
  const url = String(line).match(/http:\S+/)?.[0];
  if (!url) throw new Error("kauri serve did not start");
  const api = async (route, fields) => (await fetch(`${url}api/${route}?${new URLSearchParams(fields)}`)).json();
  return { url, api, stop: () => child.kill() };
}

export function launch() {
  const found = process.env.PATH.split(delimiter).map((dir) => join(dir, "chromium"));
  const executablePath = process.env.CHROMIUM ?? found.find(existsSync);
  if (!executablePath) throw new Error("install chromium, or give its path in CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

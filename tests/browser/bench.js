// Measures the static site in KAURI_SITE in Chromium, beside the program in KAURI. See CONTRIBUTING.md.

import { execFileSync } from "node:child_process";
import { gzipSync } from "node:zlib";
import { BROWSERS } from "./browsers.js";
import { askSolver, host } from "./site.js";
import { User } from "./user.js";

const SAMPLE = 10;
const SEARCHED = "aBfFaD";

const kauri = (...args) => execFileSync(process.env.KAURI, args, { encoding: "utf8" });
const megabytes = (bytes) => (bytes / 1e6).toFixed(2);
const total = (numbers) => numbers.reduce((sum, number) => sum + number, 0);

const site = await host();
const browser = await new Map(BROWSERS).get("Chromium")();
const screen = { width: 1280, height: 860 };

async function arrive() {
  const user = await User.arrive({ profile: await browser.createBrowserContext(), screen, url: site.url, faults: [] });
  site.served.length = 0;
  return user;
}

async function firstAnswer() {
  const user = await arrive();
  await user.open();
  await user.sees("#verdict.proved");
  const milliseconds = await user.page.evaluate(() => performance.now());
  const files = new Map(site.served.map(({ path, bytes }) => [path, bytes || ""]));
  const bytes = total([...files.values()].map((file) => gzipSync(file).length));
  console.log(`the start is answered after ${milliseconds.toFixed(0)} ms and ${megabytes(bytes)} MB gzipped`);
  await user.page.close();
}

async function speed() {
  const user = await arrive();
  await user.open("?view=rules");
  const rate = ({ search }) => search.nodes / search.seconds / 1e6;
  const flags = ["--moves", SEARCHED, "--time", "4", "--threads", "1", "--hash", "64MiB", "--no-tables", "--json"];
  const inPage = rate(await askSolver(user, "query", { position: "start", moves: SEARCHED, time: 4 }));
  const native = rate(JSON.parse(kauri("query", "start", ...flags)));
  console.log(`million nodes a second: ${inPage.toFixed(2)} in the page, ${native.toFixed(2)} in the program`);
  await user.page.close();
}

/** Each position is asked of a page that has no piece yet. */
async function endgames() {
  const user = await arrive();
  await user.open("?view=rules");
  const seeds = String(Math.max(...(await askSolver(user, "stats")).map((table) => table.seeds)));
  await user.until(() => navigator.serviceWorker.controller !== null);
  const sample = kauri("sample", "--seeds", seeds, "--count", String(SAMPLE), "--seed", "1", "--json");
  const fetched = [];
  for (const { position } of sample.trim().split("\n").map(JSON.parse)) {
    await user.page.evaluate(() => navigator.serviceWorker.controller.postMessage("forget the pieces"));
    await user.reload();
    site.served.length = 0;
    await askSolver(user, "query", { position, time: 0 });
    fetched.push(total(site.served.filter(({ path }) => path.startsWith("tables/")).map(({ bytes }) => bytes.length)));
  }
  fetched.sort((a, b) => a - b);
  const [median, most] = [fetched[SAMPLE / 2], fetched.at(-1)].map(megabytes);
  console.log(`a query with its line at ${seeds} seeds fetches ${median} MB, and at most ${most} MB, of ${SAMPLE}`);
}

await firstAnswer();
await speed();
await endgames();
await browser.close();
site.stop();

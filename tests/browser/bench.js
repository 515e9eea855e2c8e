// Measures the static site in KAURI_SITE in Chromium, beside the program in KAURI. See CONTRIBUTING.md.

import { execFileSync } from "node:child_process";
import { gzipSync } from "node:zlib";
import { BROWSERS } from "./browsers.js";
import { askSolver, host } from "./site.js";
import { User } from "./user.js";

const SAMPLE = 10;
const ROUNDS = 5;
const SEARCHED = "aBfFaD";

const kauri = (...args) => execFileSync(process.env.KAURI, args, { encoding: "utf8" });
const megabytes = (bytes) => (bytes / 1e6).toFixed(2);
const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];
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

/** The page and the program take turns, since the machine's own speed varies. */
async function speed() {
  const rate = ({ search }) => search.nodes / search.seconds / 1e6;
  const flags = ["--moves", SEARCHED, "--time", "3", "--threads", "1", "--hash", "64MiB", "--no-tables", "--json"];
  const inPage = [];
  const native = [];
  for (let round = 0; round < ROUNDS; round += 1) {
    const user = await arrive();
    await user.open("?view=rules");
    await user.until(() => navigator.serviceWorker.controller !== null);
    inPage.push(rate(await askSolver(user, "query", { position: "start", moves: SEARCHED, time: 3 })));
    await user.page.close();
    native.push(rate(JSON.parse(kauri("query", "start", ...flags))));
  }
  const [page, program] = [inPage, native].map((rates) => median(rates).toFixed(2));
  console.log(`million nodes a second, at the median of ${ROUNDS}: ${page} in the page, ${program} in the program`);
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
  const [usual, most] = [median(fetched), Math.max(...fetched)].map(megabytes);
  console.log(`a query with its line at ${seeds} seeds fetches ${usual} MB, and at most ${most} MB, of ${SAMPLE}`);
}

await firstAnswer();
await speed();
await endgames();
await browser.close();
site.stop();

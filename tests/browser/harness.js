// Servers on free loopback ports, headless browsers to look at them, and the few things that a test does on a page.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import puppeteer from "puppeteer-core";
import { parse } from "../../web/page/position.js";

export const WIDTHS = { wide: { width: 1280, height: 860 }, phone: { width: 375, height: 667 } };

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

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

/** Finds a browser in the variable of its name, or on the path. */
function program(name, ...others) {
  const places = [name, ...others].flatMap((file) => process.env.PATH.split(delimiter).map((dir) => join(dir, file)));
  return process.env[name.toUpperCase()] ?? places.find(existsSync) ?? assert.fail(`install ${name}`);
}

export const BROWSERS = {
  Chromium: () => {
    const args = ["--disable-gpu", "--disable-quic", "--disable-component-update", "--force-prefers-reduced-motion"];
    return puppeteer.launch({
      executablePath: program("chromium"),
      args: [...args, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])],
    });
  },
  Firefox: () =>
    puppeteer.launch({
      browser: "firefox",
      executablePath: program("firefox", "firefox-esr"),
      extraPrefsFirefox: { "ui.prefersReducedMotion": 1 },
    }),
};

/** A user at a page. Each method waits until what it needs is there. */
export class User {
  constructor(page) {
    this.page = page;
  }

  async until(check, ...args) {
    const deadline = Date.now() + 60_000;
    for (;;) {
      // A page that is being replaced cannot be asked.
      const result = await this.page.evaluate(check, ...args).catch(() => false);
      if (result) return result;
      if (Date.now() > deadline) {
        assert.fail(
          `waited in vain for ${JSON.stringify(args)} in:\n${await this.page.evaluate(() => document.body.innerText)}`,
        );
      }
      await new Promise((resolve) => setTimeout(resolve, 25));
    }
  }

  /** Waits for a visible element with this text, and gives all its text. */
  sees(selector, text = "") {
    const find = (selector, text) => {
      const all = [...document.querySelectorAll(selector)].filter((each) =>
        each.checkVisibility({ visibilityProperty: true }),
      );
      return all.map((each) => `${each.textContent} `).find((own) => own.includes(text));
    };
    return this.until(find, selector, text);
  }

  seesNo(selector) {
    return this.until(
      (selector) => ![...document.querySelectorAll(selector)].some((each) => each.checkVisibility()),
      selector,
    );
  }

  /** Clicks with the mouse, on the `nth` visible element whose text or label starts so, once nothing covers it. */
  async click(selector, text = "", nth = 0) {
    const point = async (selector, text, nth) => {
      const fits = (each) => each.textContent.trim().startsWith(text);
      const all = [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility() && fits(each));
      all.at(nth)?.scrollIntoView({ block: "nearest" });
      const box = all.at(nth)?.getBoundingClientRect();
      const at = box && [box.x + box.width / 2, box.y + box.height / 2];
      // An answer that has just come may still move it.
      await new Promise((resolve) => setTimeout(resolve, 30));
      return at && all.at(nth).contains(document.elementFromPoint(...at)) && at;
    };
    await this.page.mouse.click(...(await this.until(point, selector, text, nth)));
  }

  press(name) {
    return this.click("button, summary", name);
  }

  goTo(section) {
    return this.click("nav a", section);
  }

  sow(letter, board = "#board") {
    return this.click(`${board} [data-pit="${letter}"][aria-disabled="false"]`);
  }

  /** Sets a field, as pasting does. */
  async fill(selector, value) {
    await this.sees(selector);
    await this.page.$eval(
      selector,
      (field, value) => {
        field.value = value;
        for (const kind of ["input", "change"]) field.dispatchEvent(new Event(kind, { bubbles: true }));
      },
      value,
    );
  }

  value(selector) {
    return this.page.$eval(selector, (field) => field.value);
  }

  /** The moves of the game, with its variations in parentheses. */
  moves() {
    return this.page.$eval("#notation", (list) => {
      const write = (part) =>
        part.matches(".variation")
          ? `(${[...part.children].map(write).join("")})`
          : (part.querySelector("b")?.textContent[0] ?? "");
      return [...list.children].map(write).join("");
    });
  }

  /** Waits until the pieces drawn on the board, and the position box, are those of `position`. */
  shows(position) {
    const { seeds, cowries } = parse(position);
    const drawn = (position, ...counts) => {
      const bowls = [...document.querySelectorAll("#board:not(.sowing) .bowl")];
      const count = (kind) => bowls.map((bowl) => bowl.querySelectorAll(kind).length);
      return (
        document.querySelector("#position").value === position &&
        `${[count(".seed"), count(".cowrie")]}` === `${counts}`
      );
    };
    return this.until(drawn, position, seeds, [...cowries, 0, 0]);
  }

  back() {
    return this.page.evaluate(() => history.back());
  }

  async reload() {
    await this.page.evaluate(() => {
      window.isOld = true;
      setTimeout(() => location.reload());
    });
    await this.until(() => !window.isOld && !!document.querySelector("nav [aria-current=page]"));
  }

  /** Fails if the page is wider than the screen, or axe-core finds a serious fault. With KAURI_SHOTS, takes a picture. */
  async inspect(name) {
    if (process.env.KAURI_SHOTS)
      await this.page.screenshot({ path: join(process.env.KAURI_SHOTS, `${this.label}-${name}.png`) });
    assert.ok(
      await this.page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
      `${name} is too wide`,
    );
    await this.page.evaluate(`window.axe || (() => {${AXE}})(); 0`);
    const faults = await this.page.evaluate(async () => {
      const { violations } = await window.axe.run({ resultTypes: ["violations"] });
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      return serious.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.target).join(", ")}`);
    });
    assert.deepEqual(faults, [], name);
  }
}

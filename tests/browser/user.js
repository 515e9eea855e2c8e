// The few things that a test does on a page.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { parse } from "../../web/page/position.js";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
const PATIENCE_MS = Number(process.env.KAURI_PATIENCE_MS ?? 60_000);

/** A user at a page. Each method waits until what it needs is there. */
export class User {
  /** `visit` has the browser's profile, the screen's size, the server's address, a label and a list of faults. */
  static async arrive(visit) {
    const page = await visit.profile.newPage();
    page.on("pageerror", (error) => visit.faults.push(error.message));
    page.on("console", (line) => /Content.Security.Policy/.test(line.text()) && visit.faults.push(line.text()));
    page.on("dialog", (dialog) => dialog.accept());
    await page.setViewport(visit.screen);
    return Object.assign(new User(), { page, visit });
  }

  /** The same person at another tab. */
  newTab() {
    return User.arrive(this.visit);
  }

  /** Waits until the page would not ask before it is left. */
  stored() {
    return this.until(() => window.dispatchEvent(new Event("beforeunload", { cancelable: true })));
  }

  async open(address = "") {
    await this.stored();
    await this.page.goto(new URL(address, this.visit.url).href);
    await this.sees("nav [aria-current=page]");
    // Safari before 17.4 lacks this method, so the page must do without.
    await this.page.evaluate(() => {
      const { checkVisibility } = Element.prototype;
      window.isShown ??= (element) => checkVisibility.call(element, { visibilityProperty: true });
      delete Element.prototype.checkVisibility;
    });
  }

  async until(check, ...args) {
    const deadline = Date.now() + PATIENCE_MS;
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
      const all = [...document.querySelectorAll(selector)].filter(window.isShown ?? ((each) => each.checkVisibility()));
      return all.map((each) => `${each.textContent} `).find((own) => own.includes(text));
    };
    return this.until(find, selector, text);
  }

  seesNo(selector) {
    const isGone = (selector) =>
      ![...document.querySelectorAll(selector)].some(window.isShown ?? ((each) => each.checkVisibility()));
    return this.until(isGone, selector);
  }

  /** Waits until all of an element is on the screen, and no notice covers it. */
  seesWhole(selector) {
    const isWhole = (selector) => {
      const element = document.querySelector(selector);
      const { top, bottom, left, right } = element.getBoundingClientRect();
      const notices = document.querySelector(".notices");
      const over = notices.getBoundingClientRect();
      const isCovered = !notices.contains(element) && over.height > 0 && over.top < bottom && over.left < right;
      return bottom > top && top >= -1 && left >= 0 && bottom <= innerHeight + 1 && right <= innerWidth && !isCovered;
    };
    return this.until(isWhole, selector);
  }

  count(selector) {
    return this.page.evaluate((selector) => document.querySelectorAll(selector).length, selector);
  }

  /** Clicks with the mouse, on the `nth` visible element whose text or label starts so, once nothing covers it. */
  async click(selector, text = "", nth = 0, count = 1) {
    const point = async (selector, text, nth) => {
      const fits = (each) => each.textContent.trim().startsWith(text);
      const shown = [...document.querySelectorAll(selector)].filter(
        window.isShown ?? ((each) => each.checkVisibility()),
      );
      const target = shown.filter(fits).at(nth);
      target?.scrollIntoView({ block: "nearest" });
      const box = target?.getBoundingClientRect();
      const at = box && [box.x + box.width / 2, box.y + box.height / 2];
      // An answer that has just come may still move it.
      await new Promise((resolve) => setTimeout(resolve, 30));
      if (at && target.contains(document.elementFromPoint(...at))) return at;
      target?.scrollIntoView({ block: "center" });
    };
    await this.page.bringToFront();
    await this.page.mouse.click(...(await this.until(point, selector, text, nth)), { count });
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
    const set = (selector, value) => {
      const field = document.querySelector(selector);
      field.value = value;
      for (const kind of ["input", "change"]) field.dispatchEvent(new Event(kind, { bubbles: true }));
    };
    await this.page.evaluate(set, selector, value);
  }

  /** Chooses a file with these bytes in Review. */
  upload(content) {
    const choose = (bytes) => {
      const files = new DataTransfer();
      files.items.add(new File([new Uint8Array(bytes)], "games.txt"));
      const field = document.querySelector("#file");
      field.files = files.files;
      field.dispatchEvent(new Event("change"));
    };
    return this.page.evaluate(choose, [...Buffer.from(content)]);
  }

  /** Presses a button, and gives the name and the text of the file that it offers. */
  async download(name) {
    await this.page.evaluate(() => {
      window.saved = {};
      const blobs = new Map();
      const { createObjectURL } = URL;
      URL.createObjectURL = (blob) => {
        const address = createObjectURL(blob);
        blobs.set(address, blob);
        return address;
      };
      HTMLAnchorElement.prototype.click = async function () {
        window.saved = { name: this.download, text: await blobs.get(this.href).text() };
      };
    });
    await this.press(name);
    return this.until(() => window.saved.text && window.saved);
  }

  /** Makes the requests of a route "fail", "hang" or "pass". */
  network(route, mode) {
    const install = (route, mode) => {
      window.modes = { ...window.modes, [route]: mode };
      window.plainFetch ??= window.fetch.bind(window);
      window.fetch = async (url, init) => {
        const modeNow = () => window.modes[String(url).match(/api\/(\w+)/)?.[1]];
        if (modeNow() === "fail") throw new TypeError("failed to fetch");
        while (modeNow() === "hang" && !init.signal.aborted) await new Promise((go) => setTimeout(go, 20));
        return window.plainFetch(url, init);
      };
      window.plainPost ??= Worker.prototype.postMessage;
      Worker.prototype.postMessage = async function (call) {
        if (window.modes[call.route] === "fail") return this.dispatchEvent(new Event("error"));
        const isWanted = () => window.plainFetch(call.lifeline).then(Boolean, () => false);
        while (window.modes[call.route] === "hang" && (await isWanted())) await new Promise((go) => setTimeout(go, 20));
        window.plainPost.call(this, call);
      };
    };
    return this.page.evaluate(install, route, mode);
  }

  /** Lists in `window.workers` the static site's workers that get a call from now on. */
  watchWorkers() {
    return this.page.evaluate(() => {
      window.workers = [];
      const { postMessage } = Worker.prototype;
      Worker.prototype.postMessage = function (call) {
        if (!window.workers.includes(this)) window.workers.push(this);
        this.isBusy = true;
        this.addEventListener("message", ({ data }) => (this.isBusy = this.isSearching = data.kind === "progress"));
        postMessage.call(this, call);
      };
    });
  }

  /** Waits until no search runs, on the server or in the workers that are watched. */
  idle() {
    return this.until(async () => {
      if (document.querySelector("meta[http-equiv]")) return !window.workers?.some(({ isBusy }) => isBusy);
      return (await (await fetch("api/limits")).json()).searches === 0;
    });
  }

  value(selector) {
    return this.page.evaluate((selector) => document.querySelector(selector).value, selector);
  }

  /** Waits until the game has these moves, with its variations in parentheses; or gives those that it has. */
  moves(expected) {
    const read = (expected) => {
      const write = (part) =>
        part.matches(".variation")
          ? `(${[...part.children].map(write).join("")})`
          : (part.querySelector("b")?.textContent[0] ?? "");
      const moves = [...document.querySelector("#notation").children].map(write).join("");
      return expected === null ? moves : moves === expected;
    };
    return expected === undefined ? this.page.evaluate(read, null) : this.until(read, expected);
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
    await this.stored();
    const reload = () => {
      window.isOld = true;
      setTimeout(() => location.reload());
    };
    await (this.page.refresh?.() ?? this.page.evaluate(reload));
    await this.until(() => !window.isOld && !!document.querySelector("nav [aria-current=page]"));
  }

  /** Fails if the page is wider than the screen, or axe-core finds a serious fault. With KAURI_SHOTS, takes a picture. */
  async inspect(name) {
    // WebKit's driver can hang in a screenshot.
    if (process.env.KAURI_SHOTS && !this.visit.label.startsWith("WebKit"))
      await this.page.screenshot({ path: join(process.env.KAURI_SHOTS, `${this.visit.label}-${name}.png`) });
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

// Headless browsers. Each gives profiles, whose tabs share their storage and have Puppeteer's methods.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import puppeteer from "puppeteer-core";
import { launchWebKit } from "./webkit.js";

/** Finds a browser in the variable of its name, or on the path. */
function program(name, ...others) {
  const places = [name, ...others].flatMap((file) => process.env.PATH.split(delimiter).map((dir) => join(dir, file)));
  return process.env[name.toUpperCase()] ?? places.find(existsSync) ?? assert.fail(`install ${name}`);
}

const ALL = {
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
  WebKit: () => launchWebKit(program("xvfb-run"), program("WebKitWebDriver")),
};

export const BROWSERS = Object.entries(ALL).filter(([name]) => process.env.KAURI_BROWSERS?.includes(name) ?? true);
assert.notEqual(BROWSERS.length, 0, `KAURI_BROWSERS must name some of ${Object.keys(ALL).join(", ")}`);

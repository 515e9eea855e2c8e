// Runs the journeys through the explorer, in each browser.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { BROWSERS } from "./browsers.js";
import { server } from "./journeys/common.js";
import * as exploring from "./journeys/exploring.js";
import * as failing from "./journeys/failing.js";
import * as hosting from "./journeys/hosting.js";
import * as keeping from "./journeys/keeping.js";
import * as learning from "./journeys/learning.js";
import { host } from "./site.js";
import { User } from "./user.js";

const SCREENS = { wide: { width: 1280, height: 860 }, phone: { width: 375, height: 667 } };

const site = await host();
const ADDRESSES = { server: server.url, site: site.url };

const KINDS = [exploring, learning, keeping, failing];
const ON_EACH_SCREEN = Object.assign({}, ...KINDS.map((kind) => kind.ON_EACH_SCREEN));
const ON_ONE_SCREEN = Object.assign({}, ...KINDS.map((kind) => kind.ON_ONE_SCREEN));
const COMMON = { ...ON_EACH_SCREEN, ...ON_ONE_SCREEN };

/** Every journey on both transports, if KAURI_JOURNEYS is "all". */
const WHOLE_PLAN = [
  { journeys: { ...COMMON, ...failing.WITH_A_SERVER }, transport: "server", screen: "wide" },
  { journeys: { ...COMMON, ...hosting.IN_EACH_BROWSER }, transport: "site", screen: "wide" },
];

/** The last journey of each kind. */
const ONE_OF_EACH = Object.fromEntries(KINDS.map((kind) => Object.entries(kind.ON_ONE_SCREEN).at(-1)));

const EVERY_THIRD = Object.fromEntries(Object.entries(ON_ONE_SCREEN).filter((_, at) => at % 3 === 0));

/** To save time, the browsers share the transports between them. WebKit's driver is slow. */
const SHORT_PLANS = {
  Chromium: [
    { journeys: ON_EACH_SCREEN, transport: "site", screen: "phone" },
    { journeys: { ...EVERY_THIRD, ...hosting.IN_EACH_BROWSER }, transport: "site", screen: "wide" },
  ],
  Firefox: [
    { journeys: { ...ON_ONE_SCREEN, ...failing.WITH_A_SERVER }, transport: "server", screen: "wide" },
    { journeys: hosting.IN_EACH_BROWSER, transport: "site", screen: "wide" },
  ],
  WebKit: [
    { journeys: ONE_OF_EACH, transport: "server", screen: "wide" },
    { journeys: hosting.IN_EACH_BROWSER, transport: "site", screen: "wide" },
  ],
};

function plan(name) {
  const shared = process.env.KAURI_JOURNEYS === "all" ? WHOLE_PLAN : SHORT_PLANS[name];
  const own = { journeys: hosting.IN_ONE_BROWSER, transport: "site", screen: "wide" };
  return name === "Chromium" ? [...shared, own] : shared;
}

for (const [name, launch] of BROWSERS) {
  describe(name, () => {
    let browser;
    before(async () => (browser = await launch()));
    after(() => browser.close());
    for (const { journeys, transport, screen } of plan(name)) {
      for (const [title, journey] of Object.entries(journeys)) {
        test(`${name}, ${transport}, ${screen}: ${title}`, async () => {
          const profile = await browser.createBrowserContext();
          const label = `${name}-${screen}`;
          const visit = { profile, screen: SCREENS[screen], url: ADDRESSES[transport], label, faults: [] };
          try {
            await journey(await User.arrive(visit));
            assert.deepEqual(visit.faults, []);
          } finally {
            await profile.close();
          }
        });
      }
    }
  });
}

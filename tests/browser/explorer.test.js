// Runs the journeys through the explorer, in each browser.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { BROWSERS } from "./browsers.js";
import { server } from "./journeys/common.js";
import * as exploring from "./journeys/exploring.js";
import * as failing from "./journeys/failing.js";
import * as keeping from "./journeys/keeping.js";
import * as learning from "./journeys/learning.js";
import { User } from "./user.js";

const SCREENS = { wide: { width: 1280, height: 860 }, phone: { width: 375, height: 667 } };

/** To save time, only Chromium makes journeys again on a phone. Small screens have a journey of their own in each browser. */
function* runs(name) {
  for (const { ON_EACH_SCREEN = {}, ON_ONE_SCREEN } of [exploring, learning, keeping, failing]) {
    for (const [title, journey] of Object.entries({ ...ON_EACH_SCREEN, ...ON_ONE_SCREEN })) {
      yield { title, journey, screen: "wide" };
      if (title in ON_EACH_SCREEN && name === "Chromium") yield { title, journey, screen: "phone" };
    }
  }
}

for (const [name, launch] of BROWSERS) {
  describe(name, () => {
    let browser;
    before(async () => (browser = await launch()));
    after(() => browser.close());
    for (const { title, journey, screen } of runs(name)) {
      test(`${name}, ${screen}: ${title}`, async () => {
        const profile = await browser.createBrowserContext();
        const visit = { profile, screen: SCREENS[screen], url: server.url, label: `${name}-${screen}`, faults: [] };
        try {
          await journey(await User.arrive(visit));
          assert.deepEqual(visit.faults, []);
        } finally {
          await profile.close();
        }
      });
    }
  });
}

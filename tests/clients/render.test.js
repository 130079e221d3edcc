// Each module in scenes/ draws baked files in the browser, and measures how far the pixels are from
// an expectation of its own.
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { openBrowser } from "./browser.js";
import { bakeCharacters } from "./characters.js";

/** @import { Measure } from "./scenes/pictures.js" */

bakeCharacters();
const browser = await openBrowser();
after(() => browser.close());

const SCENES = ["texture", "environment", "shading", "fog", "map", "character", "filament"];
const PLAYERS = ["geomorphs", "vertices", "clones", "crowd"];

for (const scene of [...SCENES, ...PLAYERS]) {
  test(scene, { timeout: 300_000 }, async (t) => {
    const { result, complaints } = await browser.visit(
      "tests/clients/scenes/index.html",
      scene,
      /** @returns {Promise<Measure[]>} */
      (page) => page.evaluate(async (url) => (await import(url)).measure(), `./${scene}.js`),
    );
    assert.deepEqual(complaints, []);
    assert.ok(result.length > 0);
    for (const { what, value, least = 0, most = Infinity } of result) {
      await t.test(`${what}: ${value.toPrecision(2)}`, () => {
        assert.ok(value >= least && value <= most, `it must be from ${least} to ${most}`);
      });
    }
  });
}

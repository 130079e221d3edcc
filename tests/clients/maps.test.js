// The scenes of kiln-pack in three.js: against each other, and against screenshots of ioquake3.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import { openBrowser, root } from "./browser.js";

/** @import { Shot, View } from "./scenes/maps.js" */

const views = join(process.env.KILN_CORPUS ?? join(root, "../shared/data"), "views");
const game = process.env.KILN_BASEOA ?? "/usr/share/games/openarena/baseoa";

const browser = await openBrowser();
after(() => browser.close());

/** @param {string[]} options */
function pack(...options) {
  execFileSync("kiln-pack", ["-q", "--target", "gltf", ...options], { cwd: root, stdio: "pipe" });
}

/**
 * @param {string} name
 * @param {[Shot, Shot | string][]} pairs
 */
async function compare(name, pairs) {
  const { result, complaints } = await browser.visit(
    "tests/clients/scenes/index.html",
    `scene-${name}`,
    async (page) => {
      /** @type {{brightness: number, color: number}[]} */
      const found = [];
      for (const pair of pairs) {
        const job = { module: "./maps.js", pair };
        found.push(
          await page.evaluate(
            async (each) => (await import(each.module)).compare(...each.pair),
            job,
          ),
        );
      }
      return found;
    },
  );
  assert.deepEqual(complaints, []);
  return result;
}

/** @param {string[]} options */
function yard(...options) {
  const folder = `build/clients/scenes/yard${options.join("")}`;
  pack("testdata/demo/packs/yard.pk3", "-o", folder, ...options);
  return `/${folder}/yard/yard.glb`;
}

for (const options of [
  ["--light", "lightmap"],
  ["--profile", "web"],
  ["--light", "lightmap", "--profile", "web"],
  ["--light", "lightmap", "--profile", "desktop"],
]) {
  test(`the yard with ${options.join(" ")} looks as its default scene does`, async () => {
    const shot = { url: yard(...options), usesPlugin: options.includes("lightmap") };
    const [{ brightness, color }] = await compare(options.join(""), [[shot, { url: yard() }]]);
    assert.ok(Math.abs(brightness - 1) < 0.05 && color < 0.05, `${brightness}, ${color}`);
  });
}

for (const light of ["vertex", "lightmap"]) {
  const skip = !(existsSync(views) && existsSync(game)) && "it needs the corpus and OpenArena";
  test(`with --light ${light}, OpenArena looks as in ioquake3`, { skip }, async (t) => {
    /** @type {(View & {file: string, map: string, pk3: string})[]} */
    const shots = JSON.parse(readFileSync(join(views, "views.json"), "utf8")).views;
    const folder = `build/clients/scenes/${light}`;
    const maps = new Set(shots.map(({ pk3, map }) => join(game, pk3, `maps/${map}.bsp`)));
    pack(...maps, "--base", game, "--light", light, "-o", folder);
    const found = await compare(
      light,
      shots.map((view) => [
        { url: `/${folder}/${view.map}/${view.map}.glb`, usesPlugin: light === "lightmap", view },
        `data:image/jpeg;base64,${readFileSync(join(views, view.file), "base64")}`,
      ]),
    );
    for (const [i, { brightness, color }] of found.entries()) {
      t.diagnostic(
        `${shots[i].file}: brightness ${brightness.toFixed(2)}, colour ${color.toFixed(3)}`,
      );
    }
    const matches = found.filter(
      (each) => Math.abs(each.brightness - 1) <= 0.15 && each.color <= 0.1,
    );
    assert.ok(matches.length >= 11, `only ${matches.length} of ${shots.length} views match`);
  });
}

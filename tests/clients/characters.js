// Bakes what the players' scenes load.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { root } from "./browser.js";
import { wormGltf } from "./scenes/worm.js";

const folder = join(root, "build/clients/players");

/** @param {string[]} words */
function kiln(...words) {
  mkdirSync(folder, { recursive: true });
  execFileSync(join(root, "build/bin/kiln"), [...words, "-q"], { cwd: folder });
}

export function bakeCharacters() {
  const demo = join(root, "testdata/demo");
  const figure = join(demo, "characters/figure.glb");
  kiln("mrm", figure, "-o", "figure.glb");
  kiln("mrm", figure, "-o", "figure_meshopt.glb", "--geometry", "meshopt");
  kiln("crowd", figure, "-o", "figure_far.glb", "--profile", "web");

  const worm = wormGltf(
    (bytes) => `data:application/octet-stream;base64,${Buffer.from(bytes).toString("base64")}`,
    ["brick.png", "brick_n.png"].map((name) => readFileSync(join(demo, "textures", name))),
  );
  writeFileSync(join(folder, "worm.gltf"), JSON.stringify(worm));
  for (const geometry of ["plain", "quantized", "meshopt"]) {
    const options = ["--geometry", geometry, "--max-bones", "6", "--levels", "5"];
    kiln("mrm", "worm.gltf", "-o", `worm_${geometry}.glb`, ...options);
  }
  // No clip is a whole number of frames long at this rate.
  kiln("crowd", figure, "-o", "figure_whole.glb", "--triangles", "9999", "--fps", "7.3");
}

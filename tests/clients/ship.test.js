// Every variant of kiln-model, in Khronos's validator and beside its source in three.js.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

// @ts-expect-error: it has no declarations.
import validator from "gltf-validator";

import { openBrowser, root } from "./browser.js";

const SOURCE = "testdata/demo/characters/figure.glb";
const VARIANTS = {
  plain: ["--tangents"],
  quantized: ["--geometry", "quantized", "--textures", "jpeg"],
  web: ["--profile", "web"],
  desktop: ["--profile", "desktop"],
};

const browser = await openBrowser();
after(() => browser.close());

for (const [name, options] of Object.entries(VARIANTS)) {
  test(`a model baked with ${options.join(" ")} is valid, and looks like its source`, async () => {
    const output = `build/clients/ship/${name}.glb`;
    execFileSync("kiln-model", ["-q", SOURCE, "-o", output, ...options], { cwd: root });
    const report = await validator.validateBytes(new Uint8Array(readFileSync(join(root, output))));
    assert.equal(report.issues.numErrors, 0, JSON.stringify(report.issues.messages));

    const { result, complaints } = await browser.visit(
      "tests/clients/scenes/index.html",
      `ship-${name}`,
      /** @returns {Promise<{covered: number, unlike: number}[]>} */
      (page) =>
        page.evaluate(
          async ([module, a, b]) => (await import(module)).compare(a, b),
          ["./ship.js", `/${SOURCE}`, `/${output}`],
        ),
    );
    assert.deepEqual(complaints, []);
    assert.equal(result.length, 2);
    for (const { covered, unlike } of result) {
      assert.ok(covered > 0.05, "the model is not in the picture");
      assert.ok(unlike < 0.02 * covered, `${unlike / covered} of its pixels differ`);
    }
  });
}

// Every GLB and KTX2 that the demo, the example and these tests bake, read by others' parsers.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

// @ts-expect-error: it has no declarations.
import validator from "gltf-validator";
import * as ktx from "ktx-parse";

import { root } from "./browser.js";

/** @param {string} extension */
function baked(extension) {
  const folders = ["build/clients/demo", "build/clients/baked", "examples/three/baked"];
  const names = folders.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(extension) && !name.startsWith(".kiln"))
      .map((name) => join(folder, name)),
  );
  assert.ok(names.length > 0, `no ${extension} file was baked`);
  return names.map((name) => ({ name, bytes: new Uint8Array(readFileSync(join(root, name))) }));
}

/**
 * The validator's errors and warnings.
 *
 * @param {Uint8Array} bytes
 */
async function faultsIn(bytes) {
  /** @type {{issues: {messages: {code: string, severity: number}[]}}} */
  const report = await validator.validateBytes(bytes, { maxIssues: 0 });
  return report.issues.messages.filter(({ severity }) => severity <= 1);
}

// Kiln keeps a model's nodes, and with them what the validator thinks of its hierarchy.
const figure = readFileSync(join(root, "testdata/demo/characters/figure.glb"));
const inherited = (await faultsIn(new Uint8Array(figure))).filter(({ severity }) => severity === 1);

for (const { name, bytes } of baked(".glb")) {
  test(`Khronos's validator finds no error and no new warning in ${name}`, async () => {
    const faults = await faultsIn(bytes);
    assert.deepEqual(
      faults.filter(({ code }) => !inherited.some((old) => old.code === code)),
      [],
    );
  });
}

for (const { name, bytes } of baked(".ktx2")) {
  test(`ktx-parse reads ${name}, whose levels have the sizes that its descriptor implies`, () => {
    const file = ktx.read(bytes);
    const [{ texelBlockDimension, bytesPlane, transferFunction }] = file.dataFormatDescriptor;
    assert.equal(file.keyValue.KTXwriter, "Kiln");

    const format = Object.entries(ktx).find(
      ([key, code]) => key.startsWith("VK_FORMAT_") && code === file.vkFormat,
    );
    assert.ok(format, `Vulkan format ${file.vkFormat} is unknown`);
    assert.equal(transferFunction === ktx.KHR_DF_TRANSFER_SRGB, format[0].includes("SRGB"));

    assert.ok(file.levels.length > 0);
    file.levels.forEach(({ levelData, uncompressedByteLength }, level) => {
      const [across, down, deep] = [file.pixelWidth, file.pixelHeight, file.pixelDepth].map(
        (side, axis) => Math.ceil(Math.max(side >> level, 1) / (texelBlockDimension[axis] + 1)),
      );
      const images = file.faceCount * Math.max(file.layerCount, 1);
      assert.equal(uncompressedByteLength, across * down * deep * images * bytesPlane[0]);
      if (file.supercompressionScheme !== ktx.KHR_SUPERCOMPRESSION_NONE) return;
      assert.equal(levelData.length, uncompressedByteLength);
      assert.equal(levelData.byteOffset % Math.max(bytesPlane[0], 4), 0);
    });
  });
}

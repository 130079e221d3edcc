// Every GLB and KTX2 that the demo, the example and these tests bake, read by others' parsers.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

// @ts-expect-error: it has no declarations.
import validator from "gltf-validator";
import * as ktx from "ktx-parse";

import { root } from "./browser.js";

/** @param {string} extension */
function baked(extension) {
  const folders = ["build/clients/demo", "build/clients/baked"];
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
  /** @type {{issues: {messages: {code: string, severity: number, message: string, pointer: string}[]}}} */
  const report = await validator.validateBytes(bytes, { maxIssues: 0 });
  const faults = report.issues.messages.filter(({ severity }) => severity <= 1);
  // It does not know KHR_texture_basisu, and warns twice of each such image.
  const universal = faults
    .filter(({ code, message }) => code === "VALUE_NOT_IN_LIST" && message.includes("'image/ktx2'"))
    .flatMap(({ pointer }) => [pointer, pointer.replace(/\/mimeType$/, "")]);
  return faults.filter(({ severity, pointer }) => severity === 0 || !universal.includes(pointer));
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

/** @param {Uint8Array} bytes */
function isUastc(bytes) {
  return ktx.read(bytes).dataFormatDescriptor[0].colorModel === ktx.KHR_DF_MODEL_UASTC;
}

const universal = baked(".ktx2").filter(({ bytes }) => isUastc(bytes));
assert.ok(universal.length > 0, "no UASTC file was baked");

for (const { name, bytes } of universal) {
  test(`${name} suits KHR_texture_basisu, and three.js transcodes all its levels`, () => {
    const file = ktx.read(bytes);
    const [{ colorPrimaries, transferFunction }] = file.dataFormatDescriptor;
    const isSrgb = transferFunction === ktx.KHR_DF_TRANSFER_SRGB;
    assert.equal(
      colorPrimaries,
      ktx[isSrgb ? "KHR_DF_PRIMARIES_BT709" : "KHR_DF_PRIMARIES_UNSPECIFIED"],
    );
    assert.deepEqual([file.pixelWidth % 4, file.pixelHeight % 4], [0, 0]);
    assert.equal(file.keyValue.KTXswizzle, undefined);

    const script = join(import.meta.dirname, "transcode.js");
    const targets = ["rgba", "bc7", "astc", "etc1", "etc2"];
    const printed = execFileSync(process.execPath, [script, join(root, name), ...targets], {
      maxBuffer: Infinity,
    });
    const levels = JSON.parse(printed.toString());
    for (const target of targets) assert.equal(levels[target].length, file.levels.length);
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
    const isSrgb = transferFunction === ktx.KHR_DF_TRANSFER_SRGB;
    if (!isUastc(bytes)) assert.equal(isSrgb, format[0].includes("SRGB"));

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

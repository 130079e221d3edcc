// The tangents of `kiln model --tangents`, against MikkTSpace's reference on the same triangles.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";

import { root } from "./browser.js";

/** @type {{generateTangents: (...columns: Float32Array[]) => Float32Array}} */
const { generateTangents } = createRequire(import.meta.url)("mikktspace");

const work = mkdtempSync(join(tmpdir(), "kiln-tangents-"));
after(() => rmSync(work, { recursive: true }));

/** @typedef {Record<"positions" | "normals" | "uvs" | "tangents", Float32Array>} Corners */

/**
 * Bakes a model, and gives the corners of each primitive that has tangents.
 *
 * @param {string} source
 * @returns {Corners[]}
 */
function bake(source) {
  const output = join(work, "baked.glb");
  execFileSync("kiln", ["model", source, "-o", output, "--tangents", "--quiet"]);
  const file = readFileSync(output);
  const jsonEnd = 20 + file.readUInt32LE(12);
  const gltf = JSON.parse(file.toString("utf8", 20, jsonEnd));

  /**
   * @param {number} index
   * @param {number} width
   * @returns {(item: number) => number[]}
   */
  function reader(index, width) {
    const { bufferView, byteOffset = 0, componentType } = gltf.accessors[index];
    const view = gltf.bufferViews[bufferView];
    const size = componentType === 5123 ? 2 : 4;
    const start = jsonEnd + 8 + (view.byteOffset ?? 0) + byteOffset;
    return (item) =>
      Array.from({ length: width }, (_, part) => {
        const at = start + item * (view.byteStride ?? width * size) + part * size;
        return componentType === 5126 ? file.readFloatLE(at) : file.readUIntLE(at, size);
      });
  }

  /** @type {Corners[]} */
  const all = [];
  for (const mesh of gltf.meshes) {
    for (const { attributes, indices, material } of mesh.primitives) {
      if (attributes.TANGENT === undefined) continue;
      const point = reader(indices, 1);
      const points = Array.from({ length: gltf.accessors[indices].count }, (_, i) => point(i)[0]);
      /** @type {(name: string, width: number) => Float32Array} */
      const column = (name, width) =>
        new Float32Array(points.flatMap(reader(attributes[name], width)));
      const set = gltf.materials?.[material]?.normalTexture?.texCoord ?? 0;
      all.push({
        positions: column("POSITION", 3),
        normals: column("NORMAL", 3),
        uvs: column(`TEXCOORD_${set}`, 2),
        tangents: column("TANGENT", 4),
      });
    }
  }
  return all;
}

/**
 * Counts the corners that are compared, and those that are over 0.1 degrees off or of the other hand.
 * A triangle whose UVs have no area has no direction of its own, so it is only held to unit length.
 *
 * @param {Corners[]} primitives
 */
function compare(primitives) {
  let [compared, wrong] = [0, 0];
  for (const { positions, normals, uvs, tangents } of primitives) {
    // The reference may fail to pair the edges that it sorts last, so those are a lone triangle's.
    const expected = generateTangents(
      new Float32Array([...positions, 0, 0, 0, 1, 0, 0, 0, 1, 0]),
      new Float32Array([...normals, 0, 0, 1, 0, 0, 1, 0, 0, 1]),
      new Float32Array([...uvs, -9, -9, -8, -9, -9, -8]),
    );
    for (let corner = 0; corner < tangents.length / 4; corner++) {
      const [x, y, z, w] = tangents.subarray(4 * corner);
      assert.ok(Math.abs(Math.hypot(x, y, z) - 1) < 1e-5 && Math.abs(w) === 1);
      const [u0, v0, u1, v1, u2, v2] = uvs.subarray(2 * (corner - (corner % 3)));
      if ((u1 - u0) * (v2 - v0) === (v1 - v0) * (u2 - u0)) continue;
      const [ex, ey, ez, ew] = expected.subarray(4 * corner);
      compared++;
      // The reference takes V to point up, and glTF's points down.
      if (!(Math.hypot(x - ex, y - ey, z - ez) < (0.1 * Math.PI) / 180) || w !== -ew) wrong++;
    }
  }
  return { compared, wrong };
}

/**
 * An OBJ of a bumpy tube, whose UVs `unwrap` gives from the angle and the height, both 0 to 1.
 *
 * @param {(around: number, up: number) => number[]} unwrap
 */
function tube(unwrap) {
  const cells = 16;
  const lines = [];
  for (let row = 0; row <= cells; row++) {
    for (let column = 0; column <= cells; column++) {
      const angle = (2 * Math.PI * (column % cells)) / cells;
      const radius = 1 + 0.2 * Math.sin(3 * angle + row);
      lines.push(`v ${radius * Math.sin(angle)} ${row / 4} ${radius * Math.cos(angle)}`);
      lines.push(`vt ${unwrap(column / cells, row / cells).join(" ")}`);
      if (row === 0 || column === 0) continue;
      const last = row * (cells + 1) + column + 1;
      const quad = [last - cells - 2, last - cells - 1, last, last - 1];
      lines.push(`f ${quad.map((point) => `${point}/${point}`).join(" ")}`);
    }
  }
  const path = join(work, "tube.obj");
  writeFileSync(path, lines.join("\n"));
  return path;
}

/** @type {Record<string, () => string>} */
const generated = {
  "a tube with a seam": () => tube((u, v) => [u, v]),
  "a mirrored tube": () => tube((u, v) => [Math.abs(u - 0.5), v]),
  "a swirled tube": () => tube((u, v) => [u + 0.3 * Math.sin(9 * v), v + 0.3 * Math.cos(7 * u)]),
  "a tube with a band of no UV area": () => tube((u, v) => [u + v / 3, Math.min(v, 0.75)]),
  "the demo's figure": () => join(root, "testdata/demo/characters/figure.glb"),
};

for (const [name, make] of Object.entries(generated)) {
  test(`MikkTSpace finds the same tangents on ${name}`, () => {
    const { compared, wrong } = compare(bake(make()));
    assert.ok(compared > 1000);
    assert.equal(wrong, 0);
  });
}

const corpus = resolve(root, process.env.KILN_CORPUS ?? "../shared/data");

test("MikkTSpace finds the same tangents on real models", { skip: !existsSync(corpus) }, () => {
  const folder = join(corpus, "models");
  let total = 0;
  for (const name of readdirSync(folder).filter((each) => /\.(glb|gltf|fbx|obj)$/.test(each))) {
    const { compared, wrong } = compare(bake(join(folder, name)));
    assert.equal(wrong, 0, `${name}: ${wrong} of ${compared} corners differ`);
    total += compared;
  }
  assert.ok(total > 0);
});

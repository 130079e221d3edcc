// Reads the glTF extension KILN_mrm, for both players. docs/mrm.md describes the file.

/** @import { BufferAttribute, BufferGeometry, InterleavedBufferAttribute, Mesh } from "three" */
/** @import { GLTF, GLTFParser } from "three/addons/loaders/GLTFLoader.js" */

/**
 * @typedef {[first: number, count: number]} Range
 *
 * @typedef {object} Extension
 * @property {number} version
 * @property {number} slots
 * @property {{points: number, geomorphs: Range, indices: Range[], ranges?: Range[]}[]} levels
 * @property {number} bufferView Only in version 1, like the levels' `indices`.
 * @property {number} lastLevels Only in version 2, like `pairs`.
 * @property {number} [pairs]
 *
 * @typedef {object} Level
 * @property {Range[]} ranges The points to morph and skin.
 * @property {Uint32Array} pairs A start and an end for each slot.
 * @property {Range[]} draws For each primitive, a range of its indices.
 *
 * @typedef {object} Part One glTF mesh.
 * @property {BufferGeometry[]} geometries The loader's, which share their attributes.
 * @property {(Uint16Array | Uint32Array)[]} indices For each primitive, level after level.
 * @property {Level[]} levels
 * @property {number} influences How many a point has in `skin`: a multiple of 4.
 * @property {Float32Array} skin A joint and a weight for each influence of each point.
 *
 * @typedef {Pick<GLTF, "parser"> & {scene: import("three").Object3D}} Character A loaded file, or
 *   a clone of its scene together with its parser.
 */

/**
 * An attribute's values, however it is quantized or strided.
 *
 * @param {BufferAttribute | InterleavedBufferAttribute} attribute
 */
export function floatsOf(attribute) {
  const { count, itemSize } = attribute;
  const floats = new Float32Array(count * itemSize);
  for (let i = 0; i < floats.length; i++) {
    floats[i] = attribute.getComponent(Math.floor(i / itemSize), i % itemSize);
  }
  return floats;
}

/**
 * The loader scales each point's first four weights to a sum of 1, in place, which is wrong for a
 * point that has more. So this decodes the accessor anew.
 *
 * @param {GLTFParser} parser
 * @param {number} accessor
 */
async function readWeights(parser, accessor) {
  const { bufferView, byteOffset = 0, componentType, count } = parser.json.accessors[accessor];
  const decoded = Object.values(parser.plugins).map((each) => each.loadBufferView?.(bufferView));
  const bytes = await (decoded.find(Boolean) ?? parser.loadBufferView(bufferView));
  const Type = { 5121: Uint8Array, 5123: Uint16Array }[Number(componentType)] ?? Float32Array;
  const size = Type.BYTES_PER_ELEMENT;
  const unit = Type === Float32Array ? 1 : 256 ** size - 1;
  const stride = (parser.json.bufferViews[bufferView].byteStride ?? 4 * size) / size;
  const stored = new Type(bytes, byteOffset);
  return new Float32Array(4 * count).map((_, i) => stored[(i >> 2) * stride + (i % 4)] / unit);
}

/**
 * @param {GLTFParser} parser
 * @param {Record<string, number>} accessors A primitive's.
 */
async function readSkin(parser, accessors) {
  let sets = 0;
  while (`JOINTS_${sets}` in accessors) sets++;
  const skin = new Float32Array(8 * sets * parser.json.accessors[accessors.POSITION].count);
  for (let set = 0; set < sets; set++) {
    const joints = floatsOf(await parser.getDependency("accessor", accessors[`JOINTS_${set}`]));
    const weights = await readWeights(parser, accessors[`WEIGHTS_${set}`]);
    joints.forEach((joint, i) => {
      const at = 8 * ((i >> 2) * sets + set) + 2 * (i % 4);
      skin[at] = joint;
      skin[at + 1] = weights[i];
    });
  }
  return { influences: 4 * sets, skin };
}

/**
 * Version 2 stores only level 0's triangles, and the last level of each. In the next level, a slot
 * has become its pair's end, and a point at which one of that level's pairs starts is a slot.
 *
 * @param {ArrayLike<number>[]} firstLevel Each primitive's indices.
 * @param {Uint8Array} lastLevels
 * @param {Uint32Array[]} pairs Each level's.
 * @param {number} pointCount
 * @returns {ArrayLike<number>[][]} By level and primitive.
 */
function deriveLevels(firstLevel, lastLevels, pairs, pointCount) {
  const levels = [firstLevel];
  for (let level = 1; level < pairs.length; level++) {
    const [finer, own] = [pairs[level - 1], pairs[level]];
    const next = new Uint32Array(pointCount).map((_, point) => point);
    for (let slot = 0; 2 * slot < own.length; slot++) next[own[2 * slot]] = slot;
    for (let slot = 0; 2 * slot < finer.length; slot++) next[slot] = next[finer[2 * slot + 1]];

    let triangle = 0;
    const derived = levels[level - 1].map((corners) => {
      const kept = [];
      for (let i = 0; i < corners.length; i += 3) {
        if (lastLevels[triangle++] < level) continue;
        kept.push(next[corners[i]], next[corners[i + 1]], next[corners[i + 2]]);
      }
      return kept;
    });
    levels.push(derived);
    lastLevels = lastLevels.filter((last) => last >= level);
  }
  return levels;
}

/**
 * @param {GLTFParser} parser
 * @param {{attributes: Record<string, number>, indices: number}[]} primitives
 * @param {Extension} extension
 * @returns {Promise<Part>}
 */
async function readPart(parser, primitives, extension) {
  const { version, slots, levels } = extension;
  /** @type {(index?: number) => Promise<ArrayBuffer>} */
  const view = async (index) =>
    index === undefined ? new ArrayBuffer(0) : parser.getDependency("bufferView", index);
  const geometries = await parser.loadGeometries(primitives);
  const pointCount = geometries[0].attributes.position.count;

  const words = new Uint32Array(await view(version === 1 ? extension.bufferView : extension.pairs));
  const pairs = levels.map(({ geomorphs: [first, n] }) => words.subarray(first, first + 2 * n));
  const corners =
    version === 1
      ? levels.map(({ indices }) => indices.map(([first, n]) => words.subarray(first, first + n)))
      : deriveLevels(
          geometries.map(({ index }) => index?.array ?? []),
          new Uint8Array(await view(extension.lastLevels)),
          pairs,
          pointCount,
        );

  const ends = primitives.map(() => 0);
  /** @type {Range[][]} */
  const draws = corners.map((level) =>
    level.map(({ length }, i) => [(ends[i] += length) - length, length]),
  );
  const indices = ends.map((length, i) => {
    const all = new (pointCount < 0xffff ? Uint16Array : Uint32Array)(length);
    corners.forEach((level, at) => all.set(level[i], draws[at][i][0]));
    return all;
  });
  return {
    geometries,
    indices,
    levels: levels.map(({ points, ranges = [[slots, points - slots]] }, at) => ({
      ranges,
      pairs: pairs[at],
      draws: draws[at],
    })),
    ...(await readSkin(parser, primitives[0].attributes)),
  };
}

/** @type {WeakMap<GLTFParser, Promise<Part[]>>} */
const files = new WeakMap();

/**
 * All multi-resolution meshes of a file. They are read once, however many characters show them.
 *
 * @param {GLTFParser} parser
 */
export function readParts(parser) {
  let parts = files.get(parser);
  if (parts) return parts;
  const reading = [];
  for (const { name, primitives, extensions } of parser.json.meshes ?? []) {
    /** @type {Extension | undefined} */
    const extension = extensions?.KILN_mrm;
    if (!extension) continue;
    if ([1, 2].includes(extension.version)) reading.push(readPart(parser, primitives, extension));
    else
      console.warn(`KILN_mrm ${extension.version} is unknown, so ${name} keeps its full detail.`);
  }
  files.set(parser, (parts = Promise.all(reading)));
  return parts;
}

/**
 * The objects that show a part's primitive. A clone is known by the geometry that it shares.
 *
 * @param {Character} character
 */
export async function findPrimitives({ scene, parser }) {
  const owners = new Map(
    (await readParts(parser)).flatMap((part) =>
      part.geometries.map((geometry, primitive) => [geometry, { part, primitive }]),
    ),
  );
  /** @type {{mesh: Mesh, part: Part, primitive: number}[]} */
  const found = [];
  scene.traverse((object) => {
    const mesh = /** @type {Mesh} */ (object);
    const owner = owners.get(mesh.geometry);
    if (owner) found.push({ mesh, ...owner });
  });
  return found;
}

/**
 * The whole part is a level, and the fraction its blend towards the next.
 *
 * @param {Part} part
 * @param {number} detail From 0, the source, to 1, the last level.
 */
export function levelAt({ levels }, detail) {
  return detail > 0 ? Math.min(detail, 1) * (levels.length - 1) : 0;
}

/**
 * 0 up to `nearest` and 1 from `farthest` on. Each doubling of the distance passes as many levels.
 *
 * @param {number} distance
 * @param {number} nearest
 * @param {number} farthest
 */
export function detailForDistance(distance, nearest, farthest) {
  if (!(distance > nearest)) return 0;
  return distance < farthest ? Math.log(distance / nearest) / Math.log(farthest / nearest) : 1;
}

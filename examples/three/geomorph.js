// Plays what kiln-mrm bakes, on the CPU: detail that slides, with no pop. Any material can draw
// the result. For many characters, take gpu-geomorph.js.
import {
  BufferAttribute,
  BufferGeometry,
  DynamicDrawUsage,
  InstancedMesh,
  Matrix4,
  Mesh,
  SkinnedMesh,
} from "three";

import { findPrimitives, floatsOf, levelAt } from "./mrm.js";

/** @import { Character, Part, Range } from "./mrm.js" */

/**
 * The attributes that move with a pose, and the w that a bone's matrix is to see them with.
 *
 * @type {Map<string, number>}
 */
const POSED = new Map([
  ["position", 1],
  ["normal", 0],
  ["tangent", 0],
]);

const matrix = new Matrix4();
const sum = new Float64Array(16);

/** @type {WeakSet<BufferGeometry>} */
const posedGeometries = new WeakSet();

/**
 * Pair s owns point s. This form is exact at both ends, which start + (end - start) * t is not.
 *
 * @param {BufferAttribute} attribute
 * @param {Uint32Array} pairs
 * @param {number} blend
 */
function fillSlots({ array, itemSize }, pairs, blend) {
  for (let slot = 0; 2 * slot < pairs.length; slot++) {
    const start = pairs[2 * slot] * itemSize;
    const end = pairs[2 * slot + 1] * itemSize;
    for (let i = 0; i < itemSize; i++) {
      array[slot * itemSize + i] = (1 - blend) * array[start + i] + blend * array[end + i];
    }
  }
}

/** @param {InstancedMesh} mesh */
function withInstancesOf({ geometry, material, count, instanceMatrix, instanceColor }) {
  const instanced = new InstancedMesh(geometry, material, count);
  return Object.assign(instanced, { instanceMatrix, instanceColor });
}

/**
 * One node's mesh. The loader's objects stay in the scene for the animations to drive, but are no
 * longer drawn. Each gets a plain child that shows the points as posed and blended here.
 */
class PosedPart {
  /** @type {Record<string, BufferAttribute>} */
  #attributes = {};
  /** @type {{output: BufferAttribute, w: number, rest: Float32Array, targets: Float32Array[]}[]} */
  #posed = [];
  /** @type {Map<number, BufferGeometry>} By primitive. */
  #geometries = new Map();
  #part;
  #source;

  /**
   * @param {Part} part
   * @param {Mesh} source Has the skeleton and the morph weights.
   */
  constructor(part, source) {
    this.#part = part;
    this.#source = source;
    const { attributes, morphAttributes } = source.geometry;
    for (const [name, stored] of Object.entries(attributes)) {
      if (/^(skin|joints_|weights_)/.test(name)) continue;
      const rest = floatsOf(stored);
      const output = new BufferAttribute(rest.slice(), stored.itemSize).setUsage(DynamicDrawUsage);
      this.#attributes[name] = output;
      const w = POSED.get(name);
      const targets = morphAttributes[/** @type {"position"} */ (name)] ?? [];
      if (w !== undefined) this.#posed.push({ output, w, rest, targets: targets.map(floatsOf) });
    }
  }

  /**
   * @param {Mesh} mesh
   * @param {number} primitive
   */
  takeOver(mesh, primitive) {
    const geometry = new BufferGeometry();
    geometry.setIndex(new BufferAttribute(this.#part.indices[primitive], 1));
    geometry.attributes = this.#attributes;
    this.#geometries.set(primitive, geometry);
    posedGeometries.add(geometry);

    // A clone of a character that is being played has such a child already.
    let shown = /** @type {Mesh[]} */ (mesh.children).find((c) => posedGeometries.has(c.geometry));
    if (!shown) {
      shown = mesh instanceof InstancedMesh ? withInstancesOf(mesh) : new Mesh();
      const { material, castShadow, receiveShadow } = mesh;
      // Its bounds change with every pose.
      Object.assign(shown, { material, castShadow, receiveShadow, frustumCulled: false });
      mesh.add(shown).layers.disableAll();
    }
    shown.geometry = geometry;
  }

  /** @param {number} detail */
  update(detail) {
    const level = levelAt(this.#part, detail);
    const { ranges, pairs, draws } = this.#part.levels[Math.floor(level)];
    // Pose first and blend after. The other way round, a slot would need the bones of both ends.
    this.#morph(ranges);
    if (this.#source instanceof SkinnedMesh) this.#skin(ranges, this.#source);
    for (const [name, attribute] of Object.entries(this.#attributes)) {
      fillSlots(attribute, pairs, level % 1);
      attribute.clearUpdateRanges();
      for (const [first, count] of [[0, pairs.length / 2], ...(POSED.has(name) ? ranges : [])]) {
        if (count === 0) continue;
        attribute.addUpdateRange(first * attribute.itemSize, count * attribute.itemSize);
        attribute.needsUpdate = true;
      }
    }
    this.#geometries.forEach((geometry, i) => geometry.setDrawRange(...draws[i]));
  }

  /** @param {Range[]} ranges */
  #morph(ranges) {
    const weights = this.#source.morphTargetInfluences ?? [];
    for (const { output, rest, targets } of this.#posed) {
      const { array, itemSize } = output;
      for (const [first, count] of ranges) {
        const [start, end] = [first * itemSize, (first + count) * itemSize];
        array.set(rest.subarray(start, end), start);
        targets.forEach((offsets, target) => {
          if (weights[target] === 0) return;
          for (let i = start; i < end; i++) array[i] += weights[target] * offsets[i];
        });
      }
    }
  }

  /**
   * @param {Range[]} ranges
   * @param {SkinnedMesh} source
   */
  #skin(ranges, { skeleton, bindMatrix, bindMatrixInverse }) {
    const joints = skeleton.bones.map((bone, i) => {
      matrix.multiplyMatrices(bone.matrixWorld, skeleton.boneInverses[i]);
      return matrix.premultiply(bindMatrixInverse).multiply(bindMatrix).toArray();
    });
    const { skin, influences } = this.#part;
    for (const [first, count] of ranges) {
      for (let point = first; point < first + count; point++) {
        sum.fill(0);
        for (let at = 2 * influences * point; at < 2 * influences * (point + 1); at += 2) {
          const weight = skin[at + 1];
          if (weight === 0) continue;
          const joint = joints[skin[at]];
          for (let i = 0; i < 15; i++) sum[i] += weight * joint[i];
        }
        for (const { output, w } of this.#posed) {
          const { array, itemSize } = output;
          const at = point * itemSize;
          const x = array[at];
          const y = array[at + 1];
          const z = array[at + 2];
          for (let i = 0; i < 3; i++) {
            array[at + i] = sum[i] * x + sum[4 + i] * y + sum[8 + i] * z + sum[12 + i] * w;
          }
        }
      }
    }
  }
}

/**
 * Takes over the drawing of every multi-resolution mesh in a loaded file, or in a clone.
 *
 * @param {Character} character
 * @returns {Promise<(detail: number) => void>} Call it once a frame, after the AnimationMixer.
 *   `detail` runs from 0, the source, to 1, the last level.
 */
export async function playGeomorphs({ scene, parser }) {
  /** @type {Map<unknown, PosedPart>} */
  const nodes = new Map();
  for (const { mesh, part, primitive } of await findPrimitives({ scene, parser })) {
    // The loader puts a mesh's primitives in a group if there are several.
    const node = part.geometries.length > 1 ? mesh.parent : mesh;
    const posed = nodes.get(node) ?? new PosedPart(part, mesh);
    posed.takeOver(mesh, primitive);
    nodes.set(node, posed);
  }

  /** @param {number} detail */
  const update = (detail) => {
    scene.updateMatrixWorld(true);
    // One detail for all parts keeps their junctions sealed.
    for (const posed of nodes.values()) posed.update(detail);
  };
  update(0);
  return update;
}

// Plays what kiln-mrm bakes: detail that slides, with no pop. docs/mrm.md describes the file.
import {
  BufferAttribute,
  BufferGeometry,
  DynamicDrawUsage,
  Mesh,
  SkinnedMesh,
  Vector4,
} from "three";

/** @import { GLTF } from "three/addons/loaders/GLTFLoader.js" */

/**
 * @typedef {object} Level
 * @property {number} points The prefix of the point array that it needs.
 * @property {[first: number, count: number][]} indices For each primitive.
 * @property {[first: number, pairs: number]} geomorphs
 *
 * @typedef {{version: number, slots: number, bufferView: number, levels: Level[]}} Extension
 */

const value = new Vector4();
const offset = new Vector4();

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

/**
 * One glTF mesh. The loader's objects stay in the scene for the animations to drive, but are no
 * longer drawn. Each gets a plain child that shows the points as posed and blended here.
 */
class Part {
  /**
   * @param {Mesh[]} primitives They share their attributes.
   * @param {Extension} extension
   * @param {Uint32Array} words The extension's buffer view.
   */
  constructor(primitives, extension, words) {
    this.source = primitives[0];
    this.extension = extension;
    this.words = words;

    /** @type {Record<string, BufferAttribute>} */
    this.attributes = {};
    for (const [name, stored] of Object.entries(this.source.geometry.attributes)) {
      if (name.startsWith("skin")) continue;
      const { count, itemSize } = stored;
      const floats = Float32Array.from({ length: count * itemSize }, (_, i) =>
        stored.getComponent(Math.floor(i / itemSize), i % itemSize),
      );
      this.attributes[name] = new BufferAttribute(floats, itemSize).setUsage(DynamicDrawUsage);
    }

    const indices = new BufferAttribute(words, 1); // A level is a draw range of them.
    this.geometries = primitives.map((primitive) => {
      const geometry = new BufferGeometry().setIndex(indices);
      geometry.attributes = this.attributes;
      const shown = new Mesh(geometry, primitive.material);
      shown.frustumCulled = false; // Its bounds change with every pose.
      primitive.add(shown).layers.disableAll();
      return geometry;
    });
  }

  /** @param {number} detail */
  update(detail) {
    const { levels, slots } = this.extension;
    const position = Math.min(Math.max(detail, 0), 1) * (levels.length - 1);
    const level = levels[Math.floor(position)];
    for (const [name, attribute] of Object.entries(this.attributes)) {
      // Pose first and blend after. The other way round, a slot would need the bones of both ends.
      if (POSED.has(name)) this.#pose(name, slots, level.points);
      this.#fillSlots(attribute, level, position % 1);
      attribute.needsUpdate = true;
    }
    this.geometries.forEach((geometry, i) => geometry.setDrawRange(...level.indices[i]));
  }

  /**
   * Morphs and skins a range of points.
   *
   * @param {string} name
   * @param {number} first
   * @param {number} end
   */
  #pose(name, first, end) {
    const { geometry, morphTargetInfluences: weights = [] } = this.source;
    const rest = geometry.attributes[name];
    const targets = geometry.morphAttributes[/** @type {"position"} */ (name)] ?? [];
    for (let i = first; i < end; i++) {
      value.set(rest.getX(i), rest.getY(i), rest.getZ(i), POSED.get(name) ?? 0);
      targets.forEach((target, t) => {
        offset.set(target.getX(i), target.getY(i), target.getZ(i), 0);
        value.addScaledVector(offset, weights[t]);
      });
      if (this.source instanceof SkinnedMesh) this.source.applyBoneTransform(i, value);
      this.attributes[name].setXYZ(i, value.x, value.y, value.z);
    }
  }

  /**
   * Pair s owns point s. This form is exact at both ends, which start + (end - start) * t is not.
   *
   * @param {BufferAttribute} attribute
   * @param {Level} level
   * @param {number} blend
   */
  #fillSlots({ array, itemSize }, { geomorphs: [first, pairs] }, blend) {
    for (let slot = 0; slot < pairs; slot++) {
      const start = this.words[first + 2 * slot] * itemSize;
      const end = this.words[first + 2 * slot + 1] * itemSize;
      for (let i = 0; i < itemSize; i++) {
        array[slot * itemSize + i] = (1 - blend) * array[start + i] + blend * array[end + i];
      }
    }
  }
}

/**
 * Takes over the drawing of every multi-resolution mesh in a loaded file.
 *
 * @param {GLTF} gltf
 * @returns {Promise<(detail: number) => void>} Call it once a frame, after the AnimationMixer.
 *   `detail` runs from 0, the source, to 1, the last level.
 */
export async function playGeomorphs({ scene, parser }) {
  /** @type {Map<unknown, {mesh: number, primitives: Mesh[]}>} */
  const nodes = new Map();
  scene.traverse((object) => {
    const { meshes: mesh, primitives: index } = parser.associations.get(object) ?? {};
    if (!(object instanceof Mesh) || mesh === undefined || index === undefined) return;
    // The loader puts a mesh's primitives in a group if there are several.
    const node = parser.json.meshes[mesh].primitives.length > 1 ? object.parent : object;
    const entry = nodes.get(node) ?? { mesh, primitives: /** @type {Mesh[]} */ ([]) };
    entry.primitives[index] = object;
    nodes.set(node, entry);
  });

  /** @type {Part[]} */
  const parts = [];
  for (const { mesh, primitives } of nodes.values()) {
    /** @type {Extension | undefined} */
    const extension = parser.json.meshes[mesh].extensions?.KILN_mrm;
    if (extension?.version !== 1) continue; // It is still drawn, at full detail.
    const words = new Uint32Array(await parser.getDependency("bufferView", extension.bufferView));
    parts.push(new Part(primitives, extension, words));
  }

  /** @param {number} detail */
  const update = (detail) => {
    scene.updateMatrixWorld(true);
    // One detail for all parts keeps their junctions sealed.
    for (const part of parts) part.update(detail);
  };
  update(0);
  return update;
}

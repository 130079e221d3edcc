// Draws what kiln-crowd bakes: any number of far characters, of any files, in one call.
// docs/crowd.md describes the file, and docs/players.md is the manual.
import {
  BufferAttribute,
  BufferGeometry,
  Color,
  DataTexture,
  DoubleSide,
  DynamicDrawUsage,
  FloatType,
  FrontSide,
  InstancedBufferAttribute,
  InstancedMesh,
  MeshDepthMaterial,
  MeshDistanceMaterial,
  MeshStandardMaterial,
  RGBAFormat,
  RGBAIntegerFormat,
  UnsignedShortType,
} from "three";

/** @import { Material, Matrix4 } from "three" */
/** @import { GLTF } from "three/addons/loaders/GLTFLoader.js" */

/**
 * @typedef {object} StoredClip
 * @property {string} name
 * @property {number} first In frames.
 * @property {number} frames
 * @property {number} duration
 * @property {number[]} min With `max`, the box round all its frames.
 * @property {number[]} max
 *
 * @typedef {object} Model
 * @property {number} fps
 * @property {StoredClip[]} clips
 * @property {Uint16Array} frames Four to a vertex.
 * @property {number} vertices
 * @property {number[]} corners Each one's colour and vertex.
 * @property {boolean} isDoubleSided
 *
 * @typedef {StoredClip & {fps: number, vertices: number, texel: number, header: number}} Clip
 *   `texel` is that of its first frame, and `header` its place in the table.
 */

const WIDTH = 4096;
const WHITE = new Color(1, 1, 1);

const DECLARATIONS = /* glsl */ `
uniform highp usampler2D crowdFrames;
// For a clip, (min, first corner) and (max - min, corners). For a corner, (colour, vertex).
uniform highp sampler2D crowdTable;
// The texels of two frames, the blend between them, and the clip's header.
in vec4 crowdMoment;

ivec2 crowdPlace(int at) { return ivec2(at % ${WIDTH}, at / ${WIDTH}); }

vec3 crowdNormal(uint bytes) {
  vec2 folded = vec2(bytes & 255u, bytes >> 8) * (2.0 / 255.0) - 1.0;
  float z = 1.0 - abs(folded.x) - abs(folded.y);
  return normalize(vec3(z < 0.0 ? (1.0 - abs(folded.yx)) * sign(folded) : folded, z));
}
`;

/** Hides each attribute behind a local of its name, which three.js's chunks then read. */
const PROLOGUE = /* glsl */ `
  vec4 crowdLow = texelFetch(crowdTable, crowdPlace(int(crowdMoment.w)), 0);
  vec4 crowdSize = texelFetch(crowdTable, crowdPlace(int(crowdMoment.w) + 1), 0);
  // A model with fewer triangles than the largest repeats its last corner, which draws nothing.
  int crowdAt = int(crowdLow.w) + min(gl_VertexID, int(crowdSize.w) - 1);
  vec4 crowdCorner = texelFetch(crowdTable, crowdPlace(crowdAt), 0);
  uvec4 crowdFrom = texelFetch(crowdFrames, crowdPlace(int(crowdMoment.x + crowdCorner.w)), 0);
  uvec4 crowdTo = texelFetch(crowdFrames, crowdPlace(int(crowdMoment.y + crowdCorner.w)), 0);
  vec3 position = crowdLow.xyz +
    crowdSize.xyz * mix(vec3(crowdFrom.xyz), vec3(crowdTo.xyz), crowdMoment.z) / 65535.0;
  vec3 normal = mix(crowdNormal(crowdFrom.w), crowdNormal(crowdTo.w), crowdMoment.z);
  #ifdef USE_COLOR_ALPHA
    vec4 color = vec4(crowdCorner.rgb, 1);
  #else
    vec3 color = crowdCorner.rgb;
  #endif
`;

/**
 * @param {Pick<GLTF, "parser">} gltf
 * @returns {Promise<Model>}
 */
async function readModel({ parser }) {
  const { primitives, extensions } = parser.json.meshes?.[0] ?? {};
  const extension = extensions?.KILN_crowd;
  if (!extension) throw new Error("This file is no crowd. Bake it with kiln-crowd.");
  if (extension.version !== 1) throw new Error(`KILN_crowd ${extension.version} is unknown.`);
  const [{ index, attributes }] = await parser.loadGeometries(primitives);
  const { color } = attributes;
  return {
    fps: extension.fps,
    clips: extension.clips,
    frames: new Uint16Array(await parser.getDependency("bufferView", extension.bufferView)),
    vertices: color.count,
    corners: [...(index?.array ?? [])].flatMap((i) => [
      color.getX(i),
      color.getY(i),
      color.getZ(i),
      i,
    ]),
    isDoubleSided: parser.json.materials?.[primitives[0].material]?.doubleSided ?? false,
  };
}

/**
 * An RGBA texture that holds these runs of texels, one after another.
 *
 * @param {ArrayLike<number>[]} runs
 * @param {boolean} isInteger Of 16 bits. Otherwise it holds floats.
 */
function textureOf(runs, isInteger) {
  const height = Math.ceil(runs.reduce((sum, { length }) => sum + length, 0) / (4 * WIDTH));
  // Floats count no further, and some GPUs have no taller texture.
  if (height > WIDTH) throw new RangeError("The crowd has too many frames for one texture.");
  const data = new (isInteger ? Uint16Array : Float32Array)(4 * WIDTH * height);
  let at = 0;
  for (const run of runs) {
    data.set(run, at);
    at += run.length;
  }
  const texture = isInteger
    ? new DataTexture(data, WIDTH, height, RGBAIntegerFormat, UnsignedShortType)
    : new DataTexture(data, WIDTH, height, RGBAFormat, FloatType);
  if (isInteger) texture.internalFormat = "RGBA16UI";
  texture.needsUpdate = true;
  return texture;
}

/**
 * The whole part is a frame of the clip, and the fraction the blend towards the next. The last
 * frame is at the clip's very end, so the step to it may be short.
 *
 * @param {Clip} clip
 * @param {number} time
 * @param {boolean} loops
 */
function frameAt({ frames, duration, fps }, time, loops) {
  if (loops && duration > 0) time -= Math.floor(time / duration) * duration;
  const last = frames - 1;
  if (!(time > 0) || last === 0) return 0;
  if (time >= duration || time * fps >= last) return last;
  const lastStep = (last - 1) / fps;
  return time < lastStep ? time * fps : last - 1 + (time - lastStep) / (duration - lastStep);
}

/** Add `mesh` to the scene. Each frame, `clear` the crowd and `append` everybody who is far. */
export class Crowd {
  #uniforms;
  #moments;
  #streams;

  /**
   * @param {Pick<GLTF, "parser">[]} files
   * @param {number} capacity The most characters in a frame.
   */
  static async of(files, capacity) {
    if (files.length === 0) throw new RangeError("A crowd needs a file.");
    return new Crowd(await Promise.all(files.map(readModel)), capacity);
  }

  /**
   * @param {Model[]} models
   * @param {number} capacity
   */
  constructor(models, capacity) {
    /** @type {number[][]} */
    const table = [];
    let [tableTexels, frameTexels] = [0, 0];
    /** @param {number[]} run */
    const addToTable = (run) => {
      table.push(run);
      return (tableTexels += run.length / 4) - run.length / 4;
    };
    /** @type {Clip[][]} Those of each file. */
    this.clips = models.map(({ fps, clips, frames, vertices, corners }) => {
      const [firstCorner, firstTexel] = [addToTable(corners), frameTexels];
      frameTexels += frames.length / 4;
      return clips.map((clip) => {
        const size = clip.max.map((high, axis) => high - clip.min[axis]);
        const header = addToTable([...clip.min, firstCorner, ...size, corners.length / 4]);
        return { ...clip, fps, vertices, header, texel: firstTexel + clip.first * vertices };
      });
    });
    const frames = models.map((model) => model.frames);
    this.#uniforms = {
      crowdFrames: { value: textureOf(frames, true) },
      crowdTable: { value: textureOf(table, false) },
    };

    // These only tell three.js how many corners there are, and that they have normals and colours.
    const cornerCount = Math.max(...models.map(({ corners }) => corners.length / 4));
    const unread = new BufferAttribute(new Float32Array(3 * cornerCount), 3);
    const geometry = new BufferGeometry();
    for (const name of ["position", "normal", "color"]) geometry.setAttribute(name, unread);
    this.#moments = new InstancedBufferAttribute(new Float32Array(4 * capacity), 4);
    geometry.setAttribute("crowdMoment", this.#moments);

    const side = models.some(({ isDoubleSided }) => isDoubleSided) ? DoubleSide : FrontSide;
    /** @type {Material} */
    const material = new MeshStandardMaterial({ vertexColors: true, side });
    this.mesh = new InstancedMesh(geometry, this.adapt(material), capacity);
    this.mesh.instanceColor = new InstancedBufferAttribute(new Float32Array(3 * capacity), 3);
    this.mesh.customDepthMaterial = this.adapt(new MeshDepthMaterial());
    this.mesh.customDistanceMaterial = this.adapt(new MeshDistanceMaterial());
    this.mesh.frustumCulled = false;
    this.#streams = [this.#moments, this.mesh.instanceMatrix, this.mesh.instanceColor];
    for (const stream of this.#streams) stream.setUsage(DynamicDrawUsage);
    this.clear();
  }

  /**
   * Makes one of three.js's materials draw this crowd, and nothing else.
   *
   * @template {Material} T
   * @param {T} material
   */
  adapt(material) {
    const { onBeforeCompile, customProgramCacheKey } = material;
    material.onBeforeCompile = (shader, renderer) => {
      onBeforeCompile.call(material, shader, renderer);
      Object.assign(shader.uniforms, this.#uniforms);
      const main = /void\s+main\s*\(\s*\)\s*{/;
      shader.vertexShader = shader.vertexShader.replace(main, `${DECLARATIONS}$&${PROLOGUE}`);
    };
    material.customProgramCacheKey = () =>
      `${customProgramCacheKey.call(material)} KILN_crowd ${onBeforeCompile}`;
    material.needsUpdate = true;
    return material;
  }

  clear() {
    this.mesh.count = 0;
  }

  /**
   * @param {Clip} clip One of `clips`, which also says which file's character this is.
   * @param {number} time In seconds.
   * @param {Matrix4} placement It must not mirror.
   * @param {{loops?: boolean, tint?: Color}} options A clip that does not loop holds its ends.
   */
  append(clip, time, placement, { loops = true, tint = WHITE } = {}) {
    const at = this.mesh.count;
    if (at === this.#moments.count) throw new RangeError(`The crowd is full, at ${at} characters.`);
    const frame = frameAt(clip, time, loops);
    const from = clip.texel + Math.floor(frame) * clip.vertices;
    const to = clip.texel + Math.ceil(frame) * clip.vertices;
    this.#moments.setXYZW(at, from, to, frame % 1, clip.header);
    this.mesh.setMatrixAt(at, placement);
    this.mesh.setColorAt(at, tint);
    this.mesh.count++;
    for (const stream of this.#streams) stream.needsUpdate = true;
  }

  dispose() {
    const { geometry, material, customDepthMaterial, customDistanceMaterial } = this.mesh;
    const textures = Object.values(this.#uniforms).map(({ value }) => value);
    const materials = [material, customDepthMaterial, customDistanceMaterial];
    for (const each of [this.mesh, geometry, ...materials, ...textures]) each?.dispose();
  }
}

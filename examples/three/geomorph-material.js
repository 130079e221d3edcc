// Puts geomorph.glsl into three.js's materials, and a file's points into the texture that it reads.
import { DataTexture, FileLoader, FloatType, RGBAFormat, ShaderMaterial } from "three";

import { floatsOf } from "./mrm.js";

/** @import { Material, Texture } from "three" */
/** @import { Part } from "./mrm.js" */

/**
 * three.js has no uniforms of an object's own, and a material for each character would be set up
 * anew for each. So a draw's values are the constant of this vertex attribute, which has no buffer:
 * the texel of the level's header, the blend, and whether the skin ends in world space. While the
 * first is 0, a material draws as it always did, so other meshes may share it.
 */
export const DRAW_LOCATION = 15;

const WIDTH = 4096;

/** The attributes in each column that follows the influences, where a part has them. */
const PLAIN_COLUMNS = [["color"], ["uv", "uv1"], ["uv2", "uv3"]];

/** @param {Part} part */
function layOut({ geometries: [{ attributes }], influences, levels }) {
  let columns = 3 + influences / 2;
  const plain = PLAIN_COLUMNS.map(([name]) => (name in attributes ? columns++ : 0));
  const levelTexels = levels.reduce((sum, { pairs }) => sum + 2 + pairs.length / 2, 0);
  return { columns, plain, texels: columns * attributes.position.count + levelTexels };
}

/**
 * @param {Part} part
 * @param {Float32Array} data
 * @param {number} points The first texel that is free.
 * @returns {number[]} The texel of each level's header, which its pairs follow.
 */
function writePart(part, data, points) {
  const { geometries, influences, skin, levels } = part;
  const { attributes } = geometries[0];
  const { columns, plain } = layOut(part);
  /** @type {(values: Float32Array, size: number, first: number, stride: number) => void} */
  const spread = (values, size, first, stride) =>
    values.forEach(
      (value, i) => (data[first + Math.floor(i / size) * stride + (i % size)] = value),
    );
  /** @type {(name: string, column: number) => void} */
  const write = (name, column) => {
    const stored = attributes[name];
    if (stored) spread(floatsOf(stored), stored.itemSize, 4 * (points + column), 4 * columns);
  };
  ["position", "normal", "tangent"].forEach(write);
  spread(skin, 2 * influences, 4 * (points + 3), 4 * columns);
  PLAIN_COLUMNS.forEach((names, i) => names.forEach((name, j) => write(name, plain[i] + j / 2)));

  let next = points + columns * attributes.position.count;
  return levels.map(({ pairs }) => {
    const header = next;
    data.set([points, columns, influences, pairs.length / 2, ...plain], 4 * header);
    spread(Float32Array.from(pairs), 2, 4 * (header + 2), 4);
    next += 2 + pairs.length / 2;
    return header;
  });
}

/**
 * One texture for a whole file, so that parts with one material are drawn with no change of state.
 *
 * @param {Part[]} parts
 */
export function packParts(parts) {
  let texels = 0;
  const firsts = parts.map((part) => {
    const first = texels;
    texels += layOut(part).texels;
    return first;
  });
  // Floats count no further, and some GPUs have no taller texture.
  if (texels > WIDTH ** 2) throw new RangeError("The model has too many points for one texture.");
  const height = Math.ceil(texels / WIDTH);
  const data = new Float32Array(4 * WIDTH * height);
  const headers = new Map(parts.map((part, i) => [part, writePart(part, data, firsts[i])]));
  const texture = new DataTexture(data, WIDTH, height, RGBAFormat, FloatType);
  texture.needsUpdate = true;
  return { texture, headers };
}

const DECLARATIONS = /* glsl */ `
layout(location = ${DRAW_LOCATION}) in vec3 mrmState;

#if defined(USE_MORPHTARGETS) && !defined(USE_INSTANCING_MORPH)
  int mrmTargetCount() { return MORPHTARGETS_COUNT; }
  float mrmTargetWeight(int target) { return morphTargetInfluences[target]; }
  vec3 mrmTargetOffset(int target, int point, int column) {
    return column < MORPHTARGETS_TEXTURE_STRIDE ? getMorph(point, target, column).xyz : vec3(0);
  }
#else
  int mrmTargetCount() { return 0; }
  float mrmTargetWeight(int target) { return 0.0; }
  vec3 mrmTargetOffset(int target, int point, int column) { return vec3(0); }
#endif
#ifdef USE_SKINNING
  mat4 mrmJoint(int joint) { return getBoneMatrix(float(joint)); }
#else
  mat4 mrmJoint(int joint) { return mat4(1); }
#endif
`;

/** Hides each attribute behind a local of its name, which three.js's chunks then read. */
const PROLOGUE = /* glsl */ `
  bool mrmIsOn = mrmState.x > 0.0;
  MrmVertex mrm = MrmVertex(position, normal, vec4(0));
  MrmDraw mrmDraw = MrmDraw(0, 0, 0, 0, 0, 0.0, mat4(1));
  ivec3 mrmPlain = ivec3(0);
  vec3 mrmSkinned = vec3(0);
  if (mrmIsOn) {
    int at = int(mrmState.x);
    ivec4 header = ivec4(mrmTexel(at));
    mrmPlain = ivec3(mrmTexel(at + 1));
    #ifdef USE_SKINNING
      mrmDraw = MrmDraw(header.x, header.y, header.z, at + 2, header.w, mrmState.y, bindMatrix);
      mrm = mrmVertex(mrmDraw, gl_VertexID);
      mrmSkinned = mrm.position;
      mrm.position = (bindMatrixInverse * vec4(mrm.position, 1)).xyz;
      mrm.normal = mat3(bindMatrixInverse) * mrm.normal;
      mrm.tangent.xyz = mat3(bindMatrixInverse) * mrm.tangent.xyz;
    #else
      mrmDraw = MrmDraw(header.x, header.y, 0, at + 2, header.w, mrmState.y, mat4(1));
      mrm = mrmVertex(mrmDraw, gl_VertexID);
    #endif
  }
  vec3 position = mrm.position;
  vec3 normal = mrm.normal;
  ${[
    ["defined(USE_TANGENT)", "vec4", "tangent", "mrmIsOn ? mrm.tangent"],
    ["defined(USE_COLOR_ALPHA)", "vec4", "color", plain(0, "rgba")],
    ["defined(USE_COLOR) && !defined(USE_COLOR_ALPHA)", "vec3", "color", plain(0, "rgb")],
    ["1", "vec2", "uv", plain(1, "xy")],
    ["defined(USE_UV1)", "vec2", "uv1", plain(1, "zw")],
    ["defined(USE_UV2)", "vec2", "uv2", plain(2, "xy")],
    ["defined(USE_UV3)", "vec2", "uv3", plain(2, "zw")],
  ]
    .map(
      ([condition, type, name, choice]) => `
  #if ${condition}
    ${type} mrm_${name} = ${choice} : ${name};
    ${type} ${name} = mrm_${name};
  #endif`,
    )
    .join("")}
`;

/**
 * @param {number} i Of PLAIN_COLUMNS.
 * @param {string} components
 */
function plain(i, components) {
  return `mrmPlain[${i}] > 0 ? mrmAttribute(mrmDraw, gl_VertexID, mrmPlain[${i}]).${components}`;
}

/** The way through a mesh's own space and back would round differently for each part's node. */
const PROJECTION = /* glsl */ `
  #if defined(USE_SKINNING) && !defined(USE_DISPLACEMENTMAP)
    if (mrmState.z > 0.0 && transformed == position) {
      mvPosition = viewMatrix * vec4(mrmSkinned, 1);
      gl_Position = projectionMatrix * mvPosition;
    }
  #endif
`;

let functions = "";

/** Must have ended before a material is adapted. */
export async function loadShader() {
  const url = new URL("geomorph.glsl", import.meta.url);
  functions ||= String(await new FileLoader().loadAsync(url.href));
}

/** @param {string} source */
function adaptShader(source) {
  if (source.includes("mrmState")) return source;
  return source
    .replace(/void\s+main\s*\(\s*\)\s*{/, (main) => functions + DECLARATIONS + main + PROLOGUE)
    .replace("#include <skinbase_vertex>", "")
    .replace(/#include <skin(normal|ning)_vertex>/g, unlessOn("#include <skinbase_vertex>\n$&"))
    .replace(/#include <morph(normal|target)_vertex>/g, unlessOn("$&"))
    .replace("#include <project_vertex>", `$&${PROJECTION}`);
}

/** @param {string} lines */
const unlessOn = (lines) => `if (!mrmIsOn) {\n${lines}\n}`;

/** @type {WeakMap<Material, {hook: unknown, uniform: {value: Texture | null} | null}>} */
const adapted = new WeakMap();

/**
 * Lets a material draw geomorphs, and keeps its own `onBeforeCompile`. Cheap to call again.
 *
 * @param {Material} material
 * @returns The uniform for the file's texture, or null for a ShaderMaterial that does not pose by
 *   three.js's chunks.
 */
export function adaptMaterial(material) {
  const known = adapted.get(material);
  if (known?.hook === material.onBeforeCompile) return known.uniform;

  const canPose =
    !(material instanceof ShaderMaterial) ||
    ["morphtarget", "skinning"].every((chunk) => material.vertexShader.includes(`<${chunk}_pars_`));
  const uniform = canPose ? (known?.uniform ?? { value: null }) : null;
  if (uniform) {
    const { onBeforeCompile, customProgramCacheKey } = material;
    const suffix = `KILN_mrm ${onBeforeCompile}`;
    material.onBeforeCompile = (shader, renderer) => {
      onBeforeCompile.call(material, shader, renderer);
      shader.uniforms.mrmData = uniform;
      shader.vertexShader = adaptShader(shader.vertexShader);
    };
    material.customProgramCacheKey = () => customProgramCacheKey.call(material) + suffix;
    material.needsUpdate = true;
  }
  adapted.set(material, { hook: material.onBeforeCompile, uniform });
  return uniform;
}

// Draws a folder of kiln-lightmap with any one of its layers. docs/lightmap.md describes the files.
import { ShaderMaterial } from "three";

/** @import { Texture } from "three" */

/**
 * @typedef {object} Index What lightmaps.json holds, but for its faces.
 * @property {number} version
 * @property {string} format
 * @property {string} variant
 * @property {string | null} set
 * @property {string | null} mesh
 * @property {number | null} [gain]
 * @property {{eye: number[], ahead: number[]}[]} [spawns]
 * @property {{width: number, height: number, layers: Record<string, {file: string, encoding: string}>}[]} pages
 */

/** Each gives display values of a page's `texel`, as stored. */
const DECODERS = new Map([
  ["linear", "encode(gain * texel.rgb)"],
  ["rgbexp32", "encode(gain * texel.rgb * exp2(float((int(round(255.0 * texel.a)) ^ 128) - 128)))"],
  ["rgb9e5", "encode(gain * sharedExponent(uvec4(round(255.0 * texel))))"],
  ["display", "gain * texel.rgb"],
  ["direction", "texel.rgb"],
  ["data", "texel.rgb"],
]);

/** Whether a page's values are light, which `gain` multiplies. */
export const isLight = (/** @type {string} */ encoding) =>
  !["direction", "data"].includes(encoding);

/** Their bytes cannot be interpolated, so sample them with `NearestFilter`. */
export const isRaw = (/** @type {string} */ encoding) => ["rgbexp32", "rgb9e5"].includes(encoding);

const VERTEX = /* glsl */ `
in vec2 uv1;
out vec2 pagePlace;
void main() {
  pagePlace = uv1;
  gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1);
}`;

/** @param {string} decoder */
const fragment = (decoder) => /* glsl */ `
uniform sampler2D page;
uniform float gain, exposure;
in vec2 pagePlace;

vec3 encode(vec3 light) { return sRGBTransferOETF(vec4(light, 1)).rgb; }
vec3 decode(vec3 shown) { return sRGBTransferEOTF(vec4(shown, 1)).rgb; }

vec3 sharedExponent(uvec4 bytes) {
  uint bits = bytes.r | bytes.g << 8 | bytes.b << 16 | bytes.a << 24;
  return vec3(uvec3(bits, bits >> 9, bits >> 18) & 511u) * exp2(float(bits >> 27) - 24.0);
}

void main() {
  vec4 texel = texture(page, pagePlace);
  #ifdef GRAY
    texel.rgb = texel.rrr;
  #endif
  gl_FragColor = vec4(encode(exposure * decode(${decoder})), 1);
}`;

/**
 * For the primitives of map.glb whose `geometry.userData.page` is this page. It writes display
 * values, and is not tone mapped.
 *
 * @param {Texture} page One layer's file, with no decoding of sRGB.
 * @param {{encoding: string, gain?: number, isGray?: boolean}} layer `isGray` is for one channel.
 */
export function createLayerMaterial(page, { encoding, gain = 1, isGray = false }) {
  const decoder = DECODERS.get(encoding);
  if (!decoder) throw new Error(`The encoding '${encoding}' is unknown.`);
  return new ShaderMaterial({
    uniforms: { page: { value: page }, gain: { value: gain }, exposure: { value: 1 } },
    defines: { GRAY: isGray },
    vertexShader: VERTEX,
    fragmentShader: fragment(decoder),
  });
}

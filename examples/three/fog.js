// Samples what kiln-fog bakes, by the rule in docs/fog.md.
import { Vector3 } from "three";

import { formatWith } from "./pixel-formats.js";

/** @import { Texture } from "three" */
/** @import { TextureFile } from "./texture-file.js" */

/** `fogFactor` multiplies the density of the fog at a place in the world. */
export const FOG_GLSL = /* glsl */ `
uniform highp sampler3D fogMap;
uniform float fogStrength;
uniform vec3 fogOffset;
uniform float fogScale;

float fogFactor(vec3 world) {
  return mix(1.0, textureLod(fogMap, (world - fogOffset) / fogScale, 0.0).r, fogStrength);
}
`;

/** @param {Texture} volume From `createTexture`, with `repeats`. */
export function fogUniforms(volume) {
  return {
    fogMap: { value: volume },
    fogStrength: { value: 1 },
    fogOffset: { value: new Vector3() },
    fogScale: { value: 16 },
  };
}

/**
 * The volume in a PNG atlas, whose slices run left to right and then downwards.
 *
 * @param {ImageBitmap} atlas Decoded with `colorSpaceConversion: "none"`.
 * @param {number} columns
 * @param {number} rows
 * @returns {TextureFile}
 */
export function volumeOfAtlas(atlas, columns, rows) {
  const [width, height] = [atlas.width / columns, atlas.height / rows];
  if (!Number.isInteger(width) || !Number.isInteger(height)) {
    throw new Error(`The atlas cannot be cut into ${columns} × ${rows} slices.`);
  }
  const canvas = new OffscreenCanvas(atlas.width, atlas.height);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    canvas.getContext("2d", { willReadFrequently: true })
  );
  context.drawImage(atlas, 0, 0);
  const slices = Array.from({ length: columns * rows }, (_, z) => {
    const [x, y] = [(z % columns) * width, Math.floor(z / columns) * height];
    const { data } = context.getImageData(x, y, width, height);
    return new Uint8Array(width * height).map((_, i) => data[4 * i]);
  });
  const header = { container: "PNG", format: formatWith({ name: "r8" }), isSrgb: false };
  return { ...header, shape: "volume", width, height, metadata: new Map(), levels: [slices] };
}

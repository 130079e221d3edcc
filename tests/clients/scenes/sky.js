// The demo's sky as three.js reads its source, and the light that follows from that.
import { FloatType, Vector3 } from "three";
import { HDRLoader } from "three/addons/loaders/HDRLoader.js";

import { Picture, SOURCES } from "./pictures.js";

export const skyTexture = await new HDRLoader()
  .setDataType(FloatType)
  .loadAsync(SOURCES + "skies/noon.hdr");
const { width, height, data } = skyTexture.image;
const sky = new Picture(width, height, /** @type {Float32Array} */ (data));

/**
 * A texel, as `parts` by `parts` points.
 *
 * @param {number} x
 * @param {number} y
 * @param {number} parts
 */
function pointsOf(x, y, parts) {
  return Array.from({ length: parts * parts }, (_, i) => {
    const azimuth = ((x + ((i % parts) + 0.5) / parts) / width - 0.5) * 2 * Math.PI;
    const polar = ((y + (Math.floor(i / parts) + 0.5) / parts) / height) * Math.PI;
    const ring = Math.sin(polar);
    const toward = new Vector3(ring * Math.cos(azimuth), Math.cos(polar), ring * Math.sin(azimuth));
    return { toward, area: ring / (parts * parts) };
  });
}

const texels = sky.map((color, x, y) => ({ color, x, y, whole: pointsOf(x, y, 1) }));

/** @param {Vector3} direction Of unit length, with the picture's centre along +X. */
export function skyToward({ x, y, z }) {
  const u = 0.5 + Math.atan2(z, x) / (2 * Math.PI);
  return sky.at(Math.floor(u * width) % width, Math.floor((Math.acos(y) / Math.PI) * height));
}

/**
 * The mean of the whole sky under the GGX lobe that looks along `normal`.
 *
 * @param {Vector3} normal
 * @param {number} roughness
 */
export function blurredToward(normal, roughness) {
  const alphaSquared = roughness ** 4;
  const sum = [0, 0, 0];
  let total = 0;
  for (const { color, x, y, whole } of texels) {
    // One point will not do near the lobe's peak, nor for the sun.
    const isSharp = normal.dot(whole[0].toward) > 0.98 || color[0] > 10;
    for (const { toward, area } of isSharp ? pointsOf(x, y, 8) : whole) {
      const cosine = Math.max(normal.dot(toward), 0);
      const weight = (area * cosine) / (1 + ((1 + cosine) / 2) * (alphaSquared - 1)) ** 2;
      for (let c = 0; c < 3; c++) sum[c] += weight * color[c];
      total += weight;
    }
  }
  return sum.map((light) => light / total);
}

// Loads what `kiln-env --preset three` bakes.
import {
  CompressedCubeTexture,
  DataTexture,
  LinearFilter,
  LinearMipmapLinearFilter,
  RGBAFormat,
} from "three";

/** @import { CompressedTextureMipmap, CubeTexture, Texture } from "three" */
/** @import { KTX2Loader } from "three/addons/loaders/KTX2Loader.js" */

/**
 * KTX2Loader takes an uncompressed cube for a flat texture, although each of its mips holds all
 * six faces. This makes the cube of them, without copying a texel.
 *
 * @param {Texture} flat
 * @returns {CubeTexture}
 */
export function splitFaces(flat) {
  const mips = /** @type {CompressedTextureMipmap[]} */ (flat.mipmaps);
  const { data, width, height } = mips[0];
  if (flat.format !== RGBAFormat || data.length !== 6 * 4 * width * height) {
    throw new Error("This is no RGBA cube. Bake it with --layout cube and --format rgba16f.");
  }
  const faces = [0, 1, 2, 3, 4, 5].map((face) => ({
    width,
    height,
    mipmaps: mips.map((mip) => {
      const length = mip.data.length / 6;
      return { ...mip, data: mip.data.subarray(face * length, (face + 1) * length) };
    }),
  }));
  // A CubeTexture would not do: its mipmaps leave out level 0, so three.js would count one level
  // too few. This class takes uncompressed RGBA as well.
  // @ts-expect-error: its declaration allows only compressed formats.
  const cube = new CompressedCubeTexture(faces, RGBAFormat, flat.type);
  cube.colorSpace = flat.colorSpace;
  cube.minFilter = LinearMipmapLinearFilter;
  cube.magFilter = LinearFilter;
  cube.needsUpdate = true;
  return /** @type {CubeTexture} */ (/** @type {Texture} */ (cube));
}

/**
 * @param {KTX2Loader} loader
 * @param {string} url
 * @returns {Promise<Texture>} For `scene.environment` and `scene.background`.
 */
export async function loadEnvironment(loader, url) {
  /** @type {Texture} */
  const loaded = await loader.loadAsync(url);
  const cube = loaded instanceof DataTexture ? splitFaces(loaded) : loaded;
  cube.isPMREMTexture = true; // Or three.js filters it all over again.
  return cube;
}

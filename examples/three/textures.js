// Makes three.js's textures of what texture-file.js reads.
import * as THREE from "three";

import { ASTC } from "./pixel-formats.js";
import { sideAt } from "./texture-file.js";

/** @import { TextureFile } from "./texture-file.js" */

/**
 * WebGL takes BC formats only in whole blocks. `--fit-blocks` sees to that.
 *
 * @param {TextureFile} file
 */
export function fitsBlocks({ format, width, height }) {
  return !format.name.startsWith("bc") || (width % 4 === 0 && height % 4 === 0);
}

/**
 * One image, as a texture without mips. It has the whole of its last blocks, so it may be larger.
 *
 * @param {TextureFile} file
 * @returns {TextureFile}
 */
export function imageOf(file, level = 0, index = 0) {
  const { block } = file.format;
  const [width, height] = [file.width, file.height].map(
    (side) => Math.ceil(sideAt(side, level) / block) * block,
  );
  return { ...file, shape: "flat", width, height, levels: [[file.levels[level][index]]] };
}

/**
 * Throws if the GPU would draw black.
 *
 * @param {THREE.WebGLRenderer} renderer
 * @param {TextureFile} file
 */
export function requireSupport({ extensions, capabilities }, file) {
  const { name, extension, isFloat } = file.format;
  const astc = () => /** @type {WEBGL_compressed_texture_astc} */ (extensions.get(ASTC));
  const lacksHdr = () => isFloat && !astc().getSupportedProfiles().includes("hdr");
  if (extension && (!extensions.has(extension) || (extension === ASTC && lacksHdr()))) {
    throw new Error(`This GPU or browser has no ${name}. kiln-texture can turn it into a picture.`);
  }
  if (Math.max(file.width, file.height) > capabilities.maxTextureSize) {
    throw new Error(`This GPU takes no side over ${capabilities.maxTextureSize} texels.`);
  }
}

/**
 * @param {TextureFile} file
 * @returns {THREE.Texture<any>}
 */
function textureOfShape({ format, shape, width, height, levels }) {
  if (levels[0][0] instanceof ImageBitmap) return new THREE.Texture(levels[0][0]);
  /** @param {number} index */
  const chainOf = (index) =>
    levels.map((images, level) => ({
      data: format.unpack(/** @type {Uint8Array} */ (images[index])),
      width: sideAt(width, level),
      height: sideAt(height, level),
    }));
  if (shape === "volume") {
    if (format.block > 1) throw new Error("WebGL has no volumes in a block format.");
    const slices = /** @type {Uint8Array[]} */ (levels[0]);
    const voxels = new Uint8Array(slices.length * slices[0].length);
    slices.forEach((slice, z) => voxels.set(slice, z * slice.length));
    return new THREE.Data3DTexture(format.unpack(voxels), width, height, slices.length);
  }
  if (shape === "cube") {
    const chains = levels[0].map((_, face) => chainOf(face));
    if (format.block > 1) {
      return new THREE.CompressedCubeTexture(chains.map((mipmaps) => ({ width, height, mipmaps })));
    }
    const [cube, ...smaller] = levels.map((_, level) => {
      const faces = chains.map((chain) => chain[level]);
      return new THREE.CubeTexture(
        faces.map((f) => new THREE.DataTexture(f.data, f.width, f.height)),
      );
    });
    return Object.assign(cube, { mipmaps: smaller });
  }
  const mipmaps = chainOf(0);
  if (format.block > 1) return new THREE.CompressedTexture(mipmaps, width, height);
  return Object.assign(new THREE.DataTexture(mipmaps[0].data, width, height), { mipmaps });
}

/**
 * It is filtered, and v = 0 is its top, as in glTF. A volume gets only its first level, and an
 * array its first layer.
 *
 * @param {THREE.WebGLRenderer} renderer
 * @param {TextureFile} file
 * @param {{isSrgb?: boolean, repeats?: boolean}} options `isSrgb` is by default as the file says.
 */
export function createTexture(renderer, file, { isSrgb = file.isSrgb, repeats = false } = {}) {
  requireSupport(renderer, file);
  if (!fitsBlocks(file)) {
    throw new Error("WebGL takes this format only in whole blocks. Bake it with --fit-blocks.");
  }
  const { format, type, channels, isFloat } = file.format;
  const texture = textureOfShape(file);
  const hasMips = file.levels.length > 1 && file.shape !== "volume";
  const wrap = repeats ? THREE.RepeatWrapping : THREE.ClampToEdgeWrapping;
  const canDecode = channels > 2 && !isFloat && type === THREE.UnsignedByteType;
  return Object.assign(texture, {
    format,
    type,
    colorSpace: isSrgb && canDecode ? THREE.SRGBColorSpace : THREE.NoColorSpace,
    minFilter: hasMips ? THREE.LinearMipmapLinearFilter : THREE.LinearFilter,
    magFilter: THREE.LinearFilter,
    wrapS: wrap,
    wrapT: wrap,
    wrapR: wrap,
    flipY: false,
    generateMipmaps: false,
    unpackAlignment: 1,
    needsUpdate: true,
  });
}

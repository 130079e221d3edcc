// Reads KTX2, KTX and DDS files, in every shape and pixel format that Kiln writes.
import { ZSTDDecoder } from "three/addons/libs/zstddec.module.js";

import { formatOfCode, formatWith } from "./pixel-formats.js";

/** @import { CompressedTextureMipmap } from "three" */
/** @import { KTX2Loader } from "three/addons/loaders/KTX2Loader.js" */
/** @import { PixelFormat } from "./pixel-formats.js" */

/**
 * @typedef {object} Header
 * @property {string} container
 * @property {PixelFormat} format
 * @property {string} [storedAs] The file's own format, if `format` is what that was turned into.
 * @property {boolean} isSrgb
 * @property {"flat" | "cube" | "volume" | "array"} shape
 * @property {number} width
 * @property {number} height
 * @property {Map<string, string>} metadata
 *
 * @typedef {Header & {levels: (Uint8Array | ImageBitmap)[][]}} TextureFile Each level has its faces,
 *   slices or layers. The first row is the top.
 *
 * @typedef {Record<"width" | "height" | "depth" | "layers" | "faces" | "levels", number>} Extent
 */

const LARGEST_SIDE = 32768;

/** @type {(side: number, level: number) => number} */
export const sideAt = (side, level) => Math.max(1, side >> level);

/** @param {Uint8Array} bytes */
const textOf = (bytes) => new TextDecoder().decode(bytes);

class Reader {
  /** @param {Uint8Array} bytes */
  constructor(bytes, at = 0) {
    this.bytes = bytes;
    this.at = at;
  }

  /** @param {number} count */
  take(count) {
    if (this.at + count > this.bytes.length) throw new Error("The file is cut short.");
    return this.bytes.subarray(this.at, (this.at += count));
  }

  /** @param {number} count Of 32 bits each. */
  words(count) {
    return [...new Uint32Array(new Uint8Array(this.take(4 * count)).buffer)];
  }

  /**
   * @param {Header} header
   * @param {number} level
   * @param {number} count
   */
  images({ format, width, height }, level, count, rowAlignment = 1) {
    const [columns, rows] = [width, height].map((n) => Math.ceil(sideAt(n, level) / format.block));
    const length = columns * format.bytes;
    const stride = Math.ceil(length / rowAlignment) * rowAlignment;
    return Array.from({ length: count }, () => {
      const image = this.take(stride * rows);
      return stride === length ? image : image.filter((_, i) => i % stride < length);
    });
  }
}

/** @param {Extent} extent With 0 for what the texture does not have. */
function shapeOf({ width, height, depth, layers, faces, levels }) {
  const longest = Math.max(width, height, depth);
  if (width === 0 || Math.max(longest, layers) > LARGEST_SIDE || 2 ** (levels - 1) > longest) {
    throw new Error(`Its size cannot be right: ${width} × ${height} in ${levels} levels.`);
  }
  if (faces > 1 && layers > 1) throw new Error("Arrays of cubes are not read.");
  /** @type {Header["shape"]} */
  const shape = faces > 1 ? "cube" : depth > 0 ? "volume" : layers > 1 ? "array" : "flat";
  const counts = Array.from({ length: Math.max(levels, 1) }, (_, level) =>
    faces > 1 ? 6 : depth > 0 ? sideAt(depth, level) : Math.max(layers, 1),
  );
  return { shape, width, height: Math.max(height, 1), counts };
}

/** @param {Uint8Array} section */
function readMetadata(section) {
  /** @type {Map<string, string>} */
  const metadata = new Map();
  for (const reader = new Reader(section); reader.at + 4 <= section.length;) {
    const [key, value = ""] = textOf(reader.take(reader.words(1)[0])).split("\0");
    metadata.set(key, value);
    reader.at += -reader.at & 3;
  }
  return metadata;
}

/**
 * Basis textures become whatever format the GPU has.
 *
 * @param {Uint8Array} bytes
 * @param {KTX2Loader} loader
 * @param {number[]} counts
 */
async function transcode(bytes, loader, counts) {
  const copy = new Uint8Array(bytes).buffer; // The loader gives it away.
  /** @type {import("three").CompressedTexture} */
  const texture = await new Promise((resolve, reject) =>
    loader.parse(copy, resolve, () => reject(new Error("It cannot be transcoded."))),
  );
  /** @type {{mipmaps: CompressedTextureMipmap[]}[]} */
  const faces = Array.isArray(texture.image) ? texture.image : [texture];
  const levels = counts.map((count, level) =>
    faces.flatMap(({ mipmaps }) => {
      const { buffer, byteOffset, byteLength } = mipmaps[level].data;
      const length = byteLength / (count / faces.length);
      return Array.from(
        { length: count / faces.length },
        (_, layer) => new Uint8Array(buffer, byteOffset + layer * length, length),
      );
    }),
  );
  // ETC1 is a part of ETC2.
  const name = { 1023: "rgba8", 36196: "etc2" }[Number(texture.format)];
  return {
    levels,
    format: formatWith(name ? { name } : { format: texture.format, isFloat: false }),
  };
}

/**
 * @param {Uint8Array} bytes
 * @param {KTX2Loader} loader
 * @returns {Promise<TextureFile>}
 */
async function readKtx2(bytes, loader) {
  const reader = new Reader(bytes, 12);
  const [code, , width, height, depth, layers, faces, levels, packing] = reader.words(9);
  const [descriptor, , metadataAt, metadataSize] = reader.words(8);
  const { counts, ...extent } = shapeOf({ width, height, depth, layers, faces, levels });
  const metadata = readMetadata(new Reader(bytes, metadataAt).take(metadataSize));
  const stored = counts.map(() => {
    const [at, , size] = reader.words(6);
    return new Reader(bytes, at).take(size);
  });
  const common = { container: "KTX2", ...extent, metadata };
  if (code === 0) {
    const [model, , transfer] = new Reader(bytes, descriptor + 12).take(3);
    const storedAs = model === 166 ? "uastc" : "etc1s";
    return {
      ...common,
      storedAs,
      isSrgb: transfer === 2,
      ...(await transcode(bytes, loader, counts)),
    };
  }
  const header = { ...common, ...formatOfCode("vulkan", code) };
  if (packing !== 0 && packing !== 2) throw new Error(`Supercompression ${packing} is not read.`);
  if (packing === 2) {
    const zstd = new ZSTDDecoder();
    await zstd.init();
    const { block, bytes: size } = header.format;
    stored.forEach((packed, level) => {
      const [columns, rows] = [width, height].map((n) => Math.ceil(sideAt(n, level) / block));
      stored[level] = zstd.decode(packed, columns * rows * size * counts[level]);
    });
  }
  return {
    ...header,
    levels: stored.map((all, i) => new Reader(all).images(header, i, counts[i])),
  };
}

/**
 * @param {Uint8Array} bytes
 * @returns {TextureFile}
 */
function readKtx(bytes) {
  const reader = new Reader(bytes, 12);
  const [byteOrder, , , channelOrder, code] = reader.words(6);
  if (byteOrder !== 0x04030201) throw new Error("Big-endian KTX files are not read.");
  const [width, height, depth, layers, faces, levels, metadataSize] = reader.words(7);
  const { counts, ...extent } = shapeOf({ width, height, depth, layers, faces, levels });
  const metadata = readMetadata(reader.take(metadataSize));
  const header = { container: "KTX", ...extent, metadata, ...formatOfCode("gl", code) };
  if (channelOrder === 0x80e0) header.format = formatWith({ name: "bgr8" });
  if (channelOrder === 0x80e1) header.format = formatWith({ name: "bgra8" });
  const read = counts.map((count, level) => {
    reader.take(4); // The level's size.
    return reader.images(header, level, count, 4);
  });
  return { ...header, levels: read };
}

/** By four letters, by Direct3D 9's number, or by bits and the masks of red and alpha. */
// prettier-ignore
const LEGACY_DDS = new Map(Object.entries({
  DXT1: "bc1", DXT3: "bc2", DXT5: "bc3", ATI1: "bc4", BC4U: "bc4", ATI2: "bc5", BC5U: "bc5",
  36: "rgba16", 111: "r16f", 112: "rg16f", 113: "rgba16f", 114: "r32f", 116: "rgba32f",
  "8 ff 0": "r8", "16 ffff 0": "r16", "24 ff 0": "rgb8", "24 ff0000 0": "bgr8",
  "32 ff0000 0": "bgrx8", "32 ff ff000000": "rgba8", "32 ff0000 ff000000": "bgra8",
}));

/**
 * @param {Uint8Array} bytes
 * @returns {TextureFile}
 */
function readDds(bytes) {
  const reader = new Reader(bytes, 12);
  const [height, width, , slices, levels] = reader.words(17);
  const [flags, code, bits, red, , , alpha, , caps] = reader.words(12);
  const masks = `${bits} ${red.toString(16)} ${(flags & 1 ? alpha : 0).toString(16)}`;
  const key = flags & 4 ? (code < 256 ? `${code}` : textOf(bytes.subarray(84, 88))) : masks;
  const [dxgi = 0, dimension = 0, cubeFlags = 0, layers = 1] =
    key === "DX10" ? reader.words(5) : [];
  const faces = caps & 0x200 || cubeFlags & 4 ? 6 : 1;
  const depth = caps & 0x200000 || dimension === 4 ? slices : 0;
  const { counts, ...extent } = shapeOf({ width, height, depth, layers, faces, levels });
  const { format, isSrgb } =
    key === "DX10"
      ? formatOfCode("dxgi", dxgi)
      : { format: formatWith({ name: LEGACY_DDS.get(key) ?? key }), isSrgb: false };
  const header = { container: "DDS", ...extent, metadata: new Map(), format, isSrgb };
  if (depth > 0) return { ...header, levels: counts.map((n, i) => reader.images(header, i, n)) };
  // Here each image has its whole chain before the next begins.
  const chains = Array.from({ length: counts[0] }, () =>
    counts.map((_, level) => reader.images(header, level, 1)[0]),
  );
  return { ...header, levels: counts.map((_, level) => chains.map((chain) => chain[level])) };
}

/**
 * @param {Uint8Array} bytes
 * @param {KTX2Loader} loader For UASTC.
 * @returns {Promise<TextureFile | undefined>} Nothing if it is none of the three containers.
 */
export async function readTextureFile(bytes, loader) {
  const version = textOf(bytes.subarray(1, 7));
  if (version === "KTX 20") return readKtx2(bytes, loader);
  if (version === "KTX 11") return readKtx(bytes);
  return textOf(bytes.subarray(0, 4)) === "DDS " ? readDds(bytes) : undefined;
}

// Reads any texture or picture into the form that texture-file.js gives.
import { FloatType } from "three";

import { formatWith } from "../pixel-formats.js";
import { readTextureFile } from "../texture-file.js";
import { sizeInWords } from "./dom.js";
import { partsOf } from "./library.js";

/** @import { TextureFile } from "../texture-file.js" */
/** @import { Visit } from "./visit.js" */

// prettier-ignore
export const TEXTURE_EXTENSIONS = ["ktx2", "ktx", "dds", "png", "jpg", "jpeg", "webp", "tga", "hdr", "exr"];

/** @typedef {{data?: ArrayBufferView | null, width?: number, height?: number}} Decoded */

/** @type {Record<string, (buffer: ArrayBuffer) => Promise<Decoded>>} Each gives RGBA. */
const DECODERS = {
  async tga(buffer) {
    const { TGALoader } = await import("three/addons/loaders/TGALoader.js");
    return /** @type {Decoded} */ (new TGALoader().parse(buffer));
  },
  async hdr(buffer) {
    const { HDRLoader } = await import("three/addons/loaders/HDRLoader.js");
    return new HDRLoader().setDataType(FloatType).parse(buffer);
  },
  async exr(buffer) {
    const { EXRLoader } = await import("three/addons/loaders/EXRLoader.js");
    const {
      data = new Float32Array(),
      width = 0,
      height = 0,
    } = new EXRLoader().setDataType(FloatType).parse(buffer);
    const upright = new Float32Array(4 * width * height);
    for (let y = 0; y < height; y++) {
      upright.set(data.subarray(4 * width * y, 4 * width * (y + 1)), 4 * width * (height - 1 - y));
    }
    return { data: upright, width, height };
  },
};

/**
 * @param {Uint8Array<ArrayBuffer>} bytes
 * @param {string} extension
 * @returns {Promise<TextureFile>}
 */
async function readPicture(bytes, extension) {
  const isFloat = extension === "hdr" || extension === "exr";
  const format = formatWith({ name: isFloat ? "rgba32f" : "rgba8" });
  const container = extension.toUpperCase();
  /** @type {Omit<TextureFile, "width" | "height" | "levels">} */
  const header = { container, format, isSrgb: !isFloat, shape: "flat", metadata: new Map() };
  if (extension in DECODERS) {
    const { data, width = 0, height = 0 } = await DECODERS[extension](bytes.buffer);
    if (!data) throw new Error("It holds no picture.");
    const image = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    return { ...header, width, height, levels: [[image]] };
  }
  const image = await createImageBitmap(new Blob([bytes]), {
    premultiplyAlpha: "none",
    colorSpaceConversion: "none",
  }).catch(() => Promise.reject(new Error(`It is damaged, or no ${container} file.`)));
  if (extension === "png") {
    const channels = ["gray", "", "rgb", "palette", "gray and alpha", "", "rgba"][bytes[25]];
    header.storedAs = `${channels} in ${bytes[24]} bits`;
  }
  return { ...header, width: image.width, height: image.height, levels: [[image]] };
}

/**
 * @param {Visit} visit
 * @param {string} path
 */
export async function readTexture(visit, path) {
  const bytes = await visit.files.read(path);
  return (await readTextureFile(bytes, visit.ktx2)) ?? readPicture(bytes, partsOf(path).extension);
}

/** @param {TextureFile} file */
export const isPicture = ({ container }) => !["KTX2", "KTX", "DDS"].includes(container);

/**
 * @param {Visit} visit
 * @param {TextureFile} file
 */
export function describeTexture({ panel, size }, file) {
  const { format, storedAs, shape, levels, metadata } = file;
  const sides = [file.width, file.height, ...(shape === "volume" ? [levels[0].length] : [])];
  const more = { flat: "", volume: "", cube: ", cube", array: `, ${levels[0].length} layers` };
  panel.heading("File");
  panel.fact("Size", sides.join(" × ") + more[shape]);
  panel.fact("On disk", `${sizeInWords(size)}, ${file.container}`);
  if (isPicture(file)) {
    if (storedAs) panel.fact("Format", storedAs);
    if (storedAs?.includes("16")) panel.note("The browser keeps only 8 of its 16 bits.");
    return;
  }
  const images = /** @type {Uint8Array[]} */ (levels.flat());
  const bytes = sizeInWords(images.reduce((sum, { length }) => sum + length, 0));
  panel.fact("In memory", storedAs ? `${bytes}, here as ${format.name}` : bytes);
  panel.fact("Format", `${storedAs ?? format.name}${file.isSrgb ? ", sRGB" : ""}`);
  panel.fact("Mips", `${levels.length}`);
  const labels = { KilnNormalPacking: "Packing", KTXswizzle: "Swizzle", KTXwriter: "Writer" };
  for (const [key, label] of Object.entries(labels)) {
    if (metadata.has(key)) panel.fact(label, metadata.get(key));
  }
}

// The pixel formats that Kiln writes, their numbers in KTX2, DDS and KTX, and how three.js takes them.
import * as THREE from "three";

/**
 * @typedef {object} PixelFormat
 * @property {string} name As for `--format`.
 * @property {number} block The side of a block, which is 1 if it is not compressed.
 * @property {number} bytes Of a block.
 * @property {number} channels
 * @property {boolean} isFloat
 * @property {number} format With `type`, what three.js calls it.
 * @property {THREE.TextureDataType} type
 * @property {string} [extension] That WebGL needs for it.
 * @property {(bytes: Uint8Array) => THREE.TypedArray} unpack An image, as WebGL takes it.
 *
 * @typedef {PixelFormat & Record<"vulkan" | "dxgi" | "gl", number[]>} Row Each list has the plain
 *   number, and then that of the sRGB twin.
 */

/**
 * @template T
 * @param {{new (buffer: ArrayBufferLike): T}} Type
 * @returns {(bytes: Uint8Array) => T} It copies, since the bytes may not be aligned.
 */
const as = (Type) => (bytes) => new Type(new Uint8Array(bytes).buffer);

/** @type {(order: number[], stride: number) => (bytes: Uint8Array) => Uint8Array} */
const toRgba = (order, stride) => (bytes) =>
  new Uint8Array((bytes.length / stride) * 4).map((_, i) =>
    i % 4 < order.length ? bytes[(i >> 2) * stride + order[i % 4]] : 255,
  );

/** @param {Uint8Array} bytes */
const shortsToFloats = (bytes) => Float32Array.from(as(Uint16Array)(bytes), (n) => n / 65535);

/** @param {Uint8Array} bytes */
const asTheyAre = (bytes) => bytes;

const BYTE = { isFloat: false, type: THREE.UnsignedByteType, unpack: asTheyAre };
const SHORT = { isFloat: false, type: THREE.FloatType, unpack: shortsToFloats };
const HALF = { isFloat: true, type: THREE.HalfFloatType, unpack: as(Uint16Array) };
const FLOAT = { isFloat: true, type: THREE.FloatType, unpack: as(Float32Array) };
const PACKED = { isFloat: true, format: THREE.RGBFormat, unpack: as(Uint32Array) };
const HDR = { isFloat: true };

const S3TC = "WEBGL_compressed_texture_s3tc";
const RGTC = "EXT_texture_compression_rgtc";
const BPTC = "EXT_texture_compression_bptc";
const ETC = "WEBGL_compressed_texture_etc";
export const ASTC = "WEBGL_compressed_texture_astc";

/**
 * @param {string} name
 * @param {number} bytes
 * @param {number} channels
 * @param {number[][]} codes
 * @param {Partial<PixelFormat>} rest
 * @returns {Row}
 */
function row(name, bytes, channels, [vulkan, dxgi = [], gl = []], rest) {
  const format = [THREE.RedFormat, THREE.RGFormat][channels - 1] ?? THREE.RGBAFormat;
  return { name, block: 1, bytes, channels, format, vulkan, dxgi, gl, ...BYTE, ...rest };
}

/** @type {(extension: string, format: number, block?: number) => Partial<PixelFormat>} */
const blocks = (extension, format, block = 4) => ({ extension, format, block });

// prettier-ignore
const FORMATS = [
  row("r8",          1, 1, [[9],        [61],     [0x8229]],         BYTE),
  row("rg8",         2, 2, [[16],       [49],     [0x822b]],         BYTE),
  row("rgb8",        3, 3, [[23, 29],   [],       [0x8051, 0x8c41]], { unpack: toRgba([0, 1, 2], 3) }),
  row("rgba8",       4, 4, [[37, 43],   [28, 29], [0x8058, 0x8c43]], BYTE),
  row("bgr8",        3, 3, [[30, 36]],                               { unpack: toRgba([2, 1, 0], 3) }),
  row("bgrx8",       4, 3, [[],         [88, 93]],                   { unpack: toRgba([2, 1, 0], 4) }),
  row("bgra8",       4, 4, [[44, 50],   [87, 91]],                   { unpack: toRgba([2, 1, 0, 3], 4) }),
  row("r16",         2, 1, [[70],       [56],     [0x822a]],         SHORT),
  row("rgba16",      8, 4, [[91],       [11],     [0x805b]],         SHORT),
  row("r16f",        2, 1, [[76],       [54],     [0x822d]],         HALF),
  row("rg16f",       4, 2, [[83],       [34],     [0x822f]],         HALF),
  row("rgba16f",     8, 4, [[97],       [10],     [0x881a]],         HALF),
  row("r32f",        4, 1, [[100],      [41],     [0x822e]],         FLOAT),
  row("rgba32f",    16, 4, [[109],      [2],      [0x8814]],         FLOAT),
  row("rgb9e5",      4, 3, [[123],      [67],     [0x8c3d]],         { ...PACKED, type: THREE.UnsignedInt5999Type }),
  row("r11g11b10f",  4, 3, [[122],      [26],     [0x8c3a]],         { ...PACKED, type: THREE.UnsignedInt101111Type }),
  row("bc1",         8, 3, [[131, 132], [],       [0x83f0, 0x8c4c]], blocks(S3TC, THREE.RGB_S3TC_DXT1_Format)),
  row("bc1",         8, 4, [[133, 134], [71, 72], [0x83f1, 0x8c4d]], blocks(S3TC, THREE.RGBA_S3TC_DXT1_Format)),
  row("bc2",        16, 4, [[135, 136], [74, 75], [0x83f2, 0x8c4e]], blocks(S3TC, THREE.RGBA_S3TC_DXT3_Format)),
  row("bc3",        16, 4, [[137, 138], [77, 78], [0x83f3, 0x8c4f]], blocks(S3TC, THREE.RGBA_S3TC_DXT5_Format)),
  row("bc4",         8, 1, [[139],      [80],     [0x8dbb]],         blocks(RGTC, THREE.RED_RGTC1_Format)),
  row("bc5",        16, 2, [[141],      [83],     [0x8dbd]],         blocks(RGTC, THREE.RED_GREEN_RGTC2_Format)),
  row("bc6h",       16, 3, [[143],      [95],     [0x8e8f]],         { ...HDR, ...blocks(BPTC, THREE.RGB_BPTC_UNSIGNED_Format) }),
  row("bc7",        16, 4, [[145, 146], [98, 99], [0x8e8c, 0x8e8d]], blocks(BPTC, THREE.RGBA_BPTC_Format)),
  row("etc2",        8, 3, [[147, 148], [],       [0x9274, 0x9275]], blocks(ETC, THREE.RGB_ETC2_Format)),
  row("etc2a",      16, 4, [[151, 152], [],       [0x9278, 0x9279]], blocks(ETC, THREE.RGBA_ETC2_EAC_Format)),
  row("eac-r",       8, 1, [[153],      [],       [0x9270]],         blocks(ETC, THREE.R11_EAC_Format)),
  row("eac-rg",     16, 2, [[155],      [],       [0x9272]],         blocks(ETC, THREE.RG11_EAC_Format)),
  row("astc4x4",    16, 4, [[157, 158], [],       [0x93b0, 0x93d0]], blocks(ASTC, THREE.RGBA_ASTC_4x4_Format)),
  row("astc6x6",    16, 4, [[165, 166], [],       [0x93b4, 0x93d4]], blocks(ASTC, THREE.RGBA_ASTC_6x6_Format, 6)),
  row("astc8x8",    16, 4, [[171, 172], [],       [0x93b7, 0x93d7]], blocks(ASTC, THREE.RGBA_ASTC_8x8_Format, 8)),
  row("astc4x4-hdr", 16, 4, [[1000066000]],                          { ...HDR, ...blocks(ASTC, THREE.RGBA_ASTC_4x4_Format) }),
  row("astc6x6-hdr", 16, 4, [[1000066004]],                          { ...HDR, ...blocks(ASTC, THREE.RGBA_ASTC_6x6_Format, 6) }),
];

/**
 * @param {"vulkan" | "dxgi" | "gl"} api
 * @param {number} code
 * @returns {{format: PixelFormat, isSrgb: boolean}}
 */
export function formatOfCode(api, code) {
  const format = FORMATS.find((each) => each[api].includes(code));
  if (!format) throw new Error(`Its pixel format is unknown: ${api} number ${code}.`);
  return { format, isSrgb: format[api][1] === code };
}

/**
 * @param {Partial<PixelFormat>} wanted Such as a name.
 * @returns {PixelFormat}
 */
export function formatWith(wanted) {
  const format = FORMATS.findLast((each) =>
    Object.entries(wanted).every(([key, value]) => Reflect.get(each, key) === value),
  );
  if (!format) throw new Error(`Its pixel format is unknown: ${Object.values(wanted)}.`);
  return format;
}

// Pixels in floats, and how far they are from one another.
import { Color, SRGBColorSpace } from "three";

export const SOURCES = "/testdata/demo/";
export const DEMO = "/build/clients/demo/";
export const BAKED = "/build/clients/baked/";

/** @typedef {{what: string, value: number, least?: number, most?: number}} Measure */

/** @param {ArrayLike<number>} values */
export const mean = (values) => Array.from(values).reduce((a, b) => a + b, 0) / values.length;

/**
 * Of no values at all it is NaN, which passes no bound.
 *
 * @param {number[]} values
 */
export const largest = (values) => values.reduce((a, b) => Math.max(a, b), values[0] ?? NaN);

/**
 * @param {ArrayLike<number>} color
 * @param {ArrayLike<number>} expected
 */
export function relativeError(color, expected) {
  const difference = [0, 1, 2].map((c) => color[c] - expected[c]);
  return Math.hypot(...difference) / Math.hypot(expected[0], expected[1], expected[2]);
}

/** @param {number} stored From 0 to 1. */
export const fromSrgb = (stored) => new Color().setRGB(stored, 0, 0, SRGBColorSpace).r;

/** @param {number} light */
export const toSrgb = (light) => new Color(light, 0, 0).convertLinearToSRGB().r;

/** RGBA, top row first. */
export class Picture {
  /**
   * @param {number} width
   * @param {number} height
   * @param {Float32Array} data
   */
  constructor(width, height, data = new Float32Array(4 * width * height)) {
    this.width = width;
    this.height = height;
    this.data = data;
  }

  /**
   * @param {number} width
   * @param {number} height
   * @param {(x: number, y: number) => ArrayLike<number>} colorAt Alpha is 1 unless given.
   */
  static of(width, height, colorAt) {
    const picture = new Picture(width, height);
    picture.data.fill(1);
    picture.map((texel, x, y) => texel.set(colorAt(x, y)));
    return picture;
  }

  /**
   * An 8-bit picture's values as stored, decoded by the browser.
   *
   * @param {string} url
   */
  static async load(url) {
    return Picture.copy(await createImageBitmap(await (await fetch(url)).blob()));
  }

  /** @param {ImageBitmap | HTMLCanvasElement} image */
  static copy(image) {
    const { width, height } = image;
    const context = contextOf(new OffscreenCanvas(width, height));
    context.drawImage(image, 0, 0);
    const { data } = context.getImageData(0, 0, width, height);
    return new Picture(
      width,
      height,
      Float32Array.from(data, (byte) => byte / 255),
    );
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  at(x, y) {
    const first = 4 * (y * this.width + x);
    return this.data.subarray(first, first + 4);
  }

  /**
   * @template T
   * @param {(texel: Float32Array, x: number, y: number) => T} visit
   */
  map(visit) {
    return Array.from({ length: this.width * this.height }, (_, i) => {
      const [x, y] = [i % this.width, Math.floor(i / this.width)];
      return visit(this.at(x, y), x, y);
    });
  }

  /**
   * The largest difference among the channels, for each pixel.
   *
   * @param {Picture} other
   */
  differences(other) {
    return this.map((texel, x, y) => {
      const theirs = other.at(x, y);
      return Math.max(...texel.map((value, c) => Math.abs(value - theirs[c])));
    });
  }

  /** @param {(value: number) => number} curve For red, green and blue. */
  curved(curve) {
    const data = this.data.map((value, i) => (i % 4 < 3 ? curve(value) : value));
    return new Picture(this.width, this.height, data);
  }

  /**
   * Adds it to the page, as linear light, for people to look at.
   *
   * @param {string} title
   */
  show(title, exposure = 1) {
    const { width, height, data } = this.curved((light) => toSrgb(light * exposure));
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    const bytes = Uint8ClampedArray.from(data, (value) => 255 * value);
    contextOf(canvas).putImageData(new ImageData(bytes, width, height), 0, 0);
    document.body.appendChild(document.createElement("figure")).append(canvas, title);
    return this;
  }
}

/**
 * The share of the drawn pixels that visibly differ.
 *
 * @param {Picture} a
 * @param {Picture} b
 */
export function changed(a, b) {
  const differing = mean(a.differences(b).map((difference) => Number(difference > 0.01)));
  return differing / mean(a.map((color) => color[3]));
}

/** @param {HTMLCanvasElement | OffscreenCanvas} canvas */
const contextOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

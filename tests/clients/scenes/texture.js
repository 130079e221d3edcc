// Textures, against the browser's own reading of their sources.
import { SRGBColorSpace } from "three";
import { DDSLoader } from "three/addons/loaders/DDSLoader.js";

import { drawLevel, ktx2 } from "./drawing.js";
import {
  BAKED,
  fromSrgb,
  largest,
  mean,
  Picture,
  relativeError,
  SOURCES,
  toSrgb,
} from "./pictures.js";

/** @import { Measure } from "./pictures.js" */

const FILES = [
  { name: "brick_rgba8.ktx2", source: "textures/brick.png", steps: 0.5 },
  { name: "brick_bc1.ktx2", source: "textures/brick.png", steps: 5 },
  { name: "brick_astc.ktx2", source: "textures/brick.png", steps: 5 },
  { name: "brick_desktop.ktx2", source: "textures/brick.png", steps: 2 },
  { name: "brick_web.ktx2", source: "textures/brick.png", steps: 2 },
  { name: "fence_web.ktx2", source: "cutouts/fence.png", steps: 5 },
  { name: "fence_etc2.ktx2", source: "cutouts/fence.png", steps: 5 },
  { name: "fence.ktx2", source: "cutouts/fence.png", steps: 5 },
  { name: "fence.dds", source: "cutouts/fence.png", steps: 5 },
];

/** @param {string} name */
async function load(name) {
  if (name.endsWith(".ktx2")) return ktx2.loadAsync(BAKED + name);
  const texture = await new DDSLoader().loadAsync(BAKED + name);
  texture.colorSpace = SRGBColorSpace; // The legacy header cannot say so.
  return texture;
}

/** @param {Picture} picture Colour counts as far as it can be seen. */
function premultiplied(picture) {
  return Picture.of(picture.width, picture.height, (x, y) => {
    const [r, g, b, a] = picture.at(x, y);
    return [r * a, g * a, b * a, a];
  });
}

/** @param {Picture} picture */
function meanLight(picture) {
  return [0, 1, 2].map((c) => mean(picture.map((texel) => texel[c])));
}

export async function measure() {
  /** @type {Measure[]} */
  const measures = [];
  for (const { name, source, steps } of FILES) {
    const texture = await load(name);
    const stored = await Picture.load(SOURCES + source);
    const drawn = drawLevel(texture, stored.width).show(name).curved(toSrgb);
    const errors = premultiplied(drawn).differences(premultiplied(stored));

    const average = meanLight(premultiplied(stored.curved(fromSrgb)));
    const last = premultiplied(drawLevel(texture, 1, Math.log2(stored.width))).at(0, 0);
    measures.push(
      { what: `${name}, mean error in 8-bit steps`, value: 255 * mean(errors), most: steps },
      { what: `${name}, worst texel`, value: 255 * largest(errors), most: 10 * steps },
      {
        what: `${name}, last mip against the mean light`,
        value: relativeError(last, average),
        most: 0.03,
      },
    );
  }

  // WebGL draws black where the sides of BC7 are no multiples of four.
  const brick = (await Picture.load(SOURCES + "textures/brick.png")).curved(fromSrgb);
  const shrunk = drawLevel(await load("brick_shrunk.ktx2"), 100).show("brick_shrunk.ktx2");
  measures.push({
    what: "brick_shrunk.ktx2, mean light",
    value: relativeError(meanLight(shrunk), meanLight(brick)),
    most: 0.01,
  });
  return measures;
}

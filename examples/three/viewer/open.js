// Picks the view for a file.
import { showEnvironment } from "./environment-view.js";
import { findAtlasGrid, showFog } from "./fog-view.js";
import { loadGltf } from "./gltf.js";
import { showImage } from "./image-view.js";
import { beside, partsOf } from "./library.js";
import { showLightmaps } from "./lightmap-view.js";
import { showModel } from "./model-view.js";
import { describeTexture, readTexture, TEXTURE_EXTENSIONS } from "./pictures.js";
import { isScene, showScene } from "./scene-view.js";
import { roleOf, showSurface } from "./surface-view.js";

/** @import { View } from "./stage.js" */
/** @import { Visit } from "./visit.js" */

const INDEX = "lightmaps.json";

/** @type {(path: string) => boolean} */
const isIndex = (path) => partsOf(path).name === INDEX;
/** @type {(path: string) => boolean} */
const isGltf = (path) => ["glb", "gltf"].includes(partsOf(path).extension);
/** @type {(path: string) => boolean} */
const isTexture = (path) => TEXTURE_EXTENSIONS.includes(partsOf(path).extension);

/** @param {string} path */
export const canOpen = (path) => isIndex(path) || isGltf(path) || isTexture(path);

/** @param {string[]} paths Dropped together. The others may be its side files. */
export function mainFileOf(paths) {
  return paths.find(isIndex) ?? paths.find(isGltf) ?? paths.find(isTexture) ?? paths[0];
}

/** @param {Visit} visit */
async function openTexture(visit) {
  const file = await readTexture(visit, visit.path);
  const { shape, format, width, height, metadata } = file;
  const atlas = await findAtlasGrid(visit, file);
  const isPrefiltered = metadata.has("KilnRoughness");
  const role = roleOf(visit.path, file);

  /** @type {Record<string, () => View | Promise<View>>} */
  const views = { Image: () => showImage(visit, file) };
  let usual = "Image";
  if (shape === "cube" || isPrefiltered || (format.isFloat && width === 2 * height)) {
    views.Environment = () => showEnvironment(visit, file);
    if (shape === "cube" || isPrefiltered) usual = "Environment";
  } else if (shape === "flat") {
    views.Lit = () => showSurface(visit, file);
    if (role === "normal" || role === "specular") usual = "Lit";
  }
  if (shape === "volume" || atlas) {
    views.Fog = () => showFog(visit, file, atlas);
    if (shape === "volume" || atlas?.isKnown) usual = "Fog";
  }
  try {
    return await views[visit.panel.tabs("View", Object.keys(views), usual)]();
  } finally {
    describeTexture(visit, file); // Also if this GPU cannot draw it.
  }
}

/**
 * @param {Visit} visit
 * @returns {Promise<View>}
 */
export async function openFile(visit) {
  const { path, files } = visit;
  if (isTexture(path)) return openTexture(visit);
  if (isIndex(path)) return showLightmaps(visit, path);
  if (partsOf(path).name === "map.glb" && files.find(beside(path, INDEX))) {
    return showLightmaps(visit, beside(path, INDEX));
  }
  if (!isGltf(path)) {
    const kinds = [...TEXTURE_EXTENSIONS, "glb", "gltf"].join(", ");
    throw new Error(`The viewer opens ${kinds} and ${INDEX}.`);
  }
  const gltf = await loadGltf(visit, path);
  return isScene(gltf) ? showScene(visit, gltf) : showModel(visit, gltf);
}

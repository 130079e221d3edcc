// A folder of kiln-lightmap: the map's mesh, with each layer of its light alone.
import * as THREE from "three";

import { createLayerMaterial, isLight, isRaw } from "../lightmaps.js";
import { createTexture } from "../textures.js";
import { counted } from "./dom.js";
import { loadGltf, meshesOf } from "./gltf.js";
import { beside } from "./library.js";
import { readTexture } from "./pictures.js";
import { Solids } from "./solids.js";
import { createWalker, INCH, poseOf } from "./walker.js";

/** @import { Index } from "../lightmaps.js" */
/** @import { View } from "./stage.js" */
/** @import { Visit } from "./visit.js" */

/**
 * A material for each page that has the layer.
 *
 * @param {Visit} visit
 * @param {string} path Of the index.
 * @param {Index} index
 * @param {string} name
 */
function readLayer(visit, path, { pages, gain }, name) {
  return Promise.all(
    pages.map(async ({ layers }) => {
      if (!Object.hasOwn(layers, name)) return;
      const { file, encoding } = layers[name];
      const page = await readTexture(visit, beside(path, file));
      const texture = createTexture(visit.renderer, page, { isSrgb: false });
      const layer = { encoding, gain: gain ?? 1, isGray: page.format.channels === 1 };
      return visit.own(createLayerMaterial(texture, layer));
    }),
  );
}

/**
 * @param {Visit} visit
 * @param {string} path Of the index.
 * @returns {Promise<View>}
 */
export async function showLightmaps(visit, path) {
  const { panel } = visit;
  /** @type {Index & {faces: unknown[]}} */
  const index = JSON.parse(await visit.files.text(path));
  if (index.version !== 1) throw new Error(`Version ${index.version} of the index is unknown.`);
  if (!index.mesh) throw new Error("This map has no mesh. Open its pages one by one.");
  const gltf = await loadGltf(visit, beside(path, index.mesh));
  const meshes = meshesOf(gltf.scene);
  if (meshes.length === 0) throw new Error("Its mesh is empty.");
  const scene = new THREE.Scene().add(gltf.scene, new THREE.HemisphereLight(0xffffff, 0x404040, 2));
  /** @type {Omit<View, "camera">} */
  const view = { scene, toneMapping: THREE.LinearToneMapping };

  const encodings = new Map(
    index.pages.flatMap(({ layers }) =>
      Object.entries(layers).map(([name, { encoding }]) => [name, encoding]),
    ),
  );
  /** @type {THREE.ShaderMaterial[]} */
  let materials = [];
  let encoding = "display";
  if (encodings.size > 0) {
    const name = panel.reopeningChoice(
      "Layer",
      [...encodings.keys()],
      encodings.has("start") ? "start" : undefined,
    );
    const pages = await readLayer(visit, path, index, name);
    encoding = encodings.get(name) ?? encoding;
    materials = pages.filter((page) => page !== undefined);
    // Light by vertex belongs to the first layer alone.
    const isFirst = name === "start" || name === [...encodings.keys()][0];
    const black = new THREE.MeshBasicMaterial({ color: 0 });
    for (const mesh of meshes) {
      const { page } = mesh.geometry.userData;
      if (typeof page === "number" || !isFirst) mesh.material = pages[page] ?? black;
    }
    panel.fact("Encoding", encoding);
  } else {
    panel.note("This map has no lightmaps.");
  }
  // A white wall in the engine's light is mostly past white, so light starts lower.
  if (isLight(encoding))
    panel.exposure((factor) => {
      view.exposure = factor;
      for (const { uniforms } of materials) uniforms.exposure.value = factor;
    }, -2);
  /** @param {boolean} isSharp */
  const filter = (isSharp) => {
    for (const { uniforms } of materials) {
      const texture = uniforms.page.value;
      texture.magFilter = isSharp ? THREE.NearestFilter : THREE.LinearFilter;
      if (isRaw(encoding)) texture.minFilter = THREE.NearestFilter;
      texture.needsUpdate = true;
    }
  };
  if (isRaw(encoding)) filter(true);
  else if (materials.length > 0) panel.toggle("Luxels", false, filter);
  panel.toggle("Wireframe", false, (wireframe) => {
    for (const { material } of meshes) Object.assign(material, { wireframe });
  });

  scene.updateMatrixWorld();
  const solids = new Solids(meshes, 1 / INCH);
  const spawns = (index.spawns ?? []).map(({ eye, ahead }) =>
    poseOf(new THREE.Vector3(...eye), new THREE.Vector3(...ahead).normalize()),
  );
  const walker = createWalker(visit, solids, spawns);
  panel.heading("Map");
  panel.fact(
    "Format",
    [...new Set([index.format, index.variant, index.set])].filter(Boolean).join(", "),
  );
  panel.fact("Triangles", counted(solids.count));
  if (index.faces.length > 0) panel.fact("Lit faces", counted(index.faces.length));
  const sizes = new Set(index.pages.map(({ width, height }) => `${width} × ${height}`));
  if (sizes.size > 0) panel.fact("Pages", `${index.pages.length} of ${[...sizes].join(", ")}`);
  if (index.gain) panel.fact("Gain", `${+index.gain.toPrecision(3)}`);
  return Object.assign(view, walker);
}

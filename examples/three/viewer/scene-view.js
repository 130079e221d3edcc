// A map of kiln-pack --target gltf.
import * as THREE from "three";

import { counted, sizeInWords } from "./dom.js";
import { meshesOf } from "./gltf.js";
import { Solids } from "./solids.js";
import { createWalker, INCH, poseOf } from "./walker.js";

/** @import { GLTF } from "three/addons/loaders/GLTFLoader.js" */
/** @import { View } from "./stage.js" */
/** @import { Visit } from "./visit.js" */

/** three.js shades every pixel with every lamp. */
const MOST_LAMPS = 16;
const SHOWINGS = ["Lit", "Light alone", "Textures alone"];

/** @param {GLTF} gltf */
export function isScene({ parser }) {
  /** @type {{extras?: {entity?: object}}[]} */
  const nodes = parser.json.nodes ?? [];
  return nodes.some(({ extras }) => extras?.entity);
}

/** @param {THREE.Mesh} mesh */
const materialOf = (mesh) => /** @type {THREE.Material} */ (mesh.material);

/**
 * Doors never open here, so they let the walker through.
 *
 * @param {THREE.Mesh} mesh
 */
function isSolid(mesh) {
  const { kind, blend, decal, layer } = materialOf(mesh).userData;
  const { classname = "" } = mesh.userData.entity ?? mesh.parent?.userData.entity ?? {};
  const isThin = ["liquid", "fog"].includes(kind) || blend === "add" || decal || layer;
  return !isThin && !/door|illusionary/i.test(classname);
}

/**
 * The file does not say its `--unit`, but a spawn point has its place in both measures.
 *
 * @param {THREE.Object3D[]} cameras
 */
function unitOf(cameras) {
  for (const camera of cameras) {
    const origin = (camera.userData.entity ?? camera.parent?.userData.entity)?.origin;
    const [x, y] = `${origin}`.trim().split(/\s+/).map(Number);
    const place = camera.getWorldPosition(new THREE.Vector3());
    if (Math.hypot(x, y) > 1) return Math.hypot(place.x, place.z) / Math.hypot(x, y);
  }
  return INCH;
}

/**
 * @param {THREE.Material} material
 * @param {{value: number}} showing An index into `SHOWINGS`.
 */
function letSeparate(material, showing) {
  material.onBeforeCompile = (shader) => {
    shader.uniforms.showing = showing;
    shader.fragmentShader = `uniform int showing;\n${shader.fragmentShader}`
      .replace(
        "#include <map_fragment>",
        `$&
        vec3 textured = diffuseColor.rgb;
        if (showing == 1) diffuseColor.rgb = vec3(0.25);`,
      )
      .replace(
        "#include <emissivemap_fragment>",
        "$&\nif (showing == 1) totalEmissiveRadiance = vec3(0);",
      )
      .replace("#include <opaque_fragment>", "$&\nif (showing == 2) gl_FragColor.rgb = textured;");
  };
}

/**
 * Keeps on only the lamps that are strongest at the eye.
 *
 * @param {THREE.Light[]} lamps
 * @param {THREE.Vector3} eye
 */
function pickLamps(lamps, eye) {
  const place = new THREE.Vector3();
  const ranked = lamps.map((lamp) => ({
    lamp,
    strength:
      lamp.intensity / (1 + place.setFromMatrixPosition(lamp.matrixWorld).distanceToSquared(eye)),
  }));
  ranked.sort((a, b) => b.strength - a.strength);
  ranked.forEach(({ lamp }, rank) => lamp.layers.set(rank < MOST_LAMPS ? 0 : 1));
}

/**
 * @param {Visit} visit
 * @param {GLTF} gltf
 * @returns {View}
 */
export function showScene(visit, gltf) {
  const { panel } = visit;
  const { json } = gltf.parser;
  const scene = new THREE.Scene().add(gltf.scene);
  scene.updateMatrixWorld();
  const sky = new Set(meshesOf(scene.getObjectByName("sky") ?? new THREE.Group()));
  const meshes = meshesOf(scene).filter((mesh) => !sky.has(mesh));
  if (meshes.length === 0) throw new Error("The map has no surfaces.");
  const materials = new Set(meshes.map(materialOf));
  // Each kind by itself, since another count of either would compile every shader again.
  const lamps = ["isPointLight", "isSpotLight"].map(
    (kind) => /** @type {THREE.Light[]} */ (scene.getObjectsByProperty(kind, true)),
  );

  /** @type {Omit<View, "camera">} */
  const view = { scene, toneMapping: THREE.LinearToneMapping };
  const showing = { value: 0 };
  for (const material of materials) letSeparate(material, showing);
  panel.choice("Show", SHOWINGS, (_, index) => {
    showing.value = index;
    for (const material of materials) material.visible = index !== 1 || !material.transparent;
  });
  panel.exposure((factor) => (view.exposure = factor));
  const isShaded = [...materials].some((each) => each instanceof THREE.MeshStandardMaterial);
  const light = json.extensionsUsed?.includes("MOZ_lightmap")
    ? "lightmap"
    : isShaded
      ? "none"
      : "vertex";
  if (light === "none") {
    // Compilers may strip a map of its lamps, and these never give bounced light.
    const fill = new THREE.HemisphereLight(0xffffff, 0x606060);
    scene.add(fill);
    panel.slider(
      "Fill light",
      { max: 2, value: lamps.flat().length > 0 ? 0.2 : 1 },
      (share) => (fill.intensity = Math.PI * share),
    );
  }
  panel.toggle("Wireframe", false, (wireframe) => {
    for (const material of materials) Object.assign(material, { wireframe });
  });
  if (lamps.some(({ length }) => length > MOST_LAMPS)) {
    panel.note(`Of its ${counted(lamps.flat().length)} lamps, only the strongest near you are on.`);
  }

  // Not gltf.cameras: nodes that share a camera get copies of it.
  const cameras = scene.getObjectsByProperty("isCamera", true);
  const solids = new Solids(meshes.filter(isSolid), unitOf(cameras) / INCH);
  const spawns = cameras.map((camera) =>
    poseOf(
      camera.getWorldPosition(new THREE.Vector3()),
      camera.getWorldDirection(new THREE.Vector3()),
    ),
  );
  const walker = createWalker(visit, solids, spawns, new THREE.Box3().setFromObject(scene));

  /** @param {string} key */
  const nodesWith = (key) =>
    json.nodes.filter(
      (/** @type {{extras?: Record<string, unknown>}} */ node) => node.extras?.[key],
    ).length;
  const triangles = meshesOf(scene).reduce(
    (sum, { geometry }) => sum + (geometry.index?.count ?? 0) / 3,
    0,
  );
  panel.heading("Map");
  panel.fact("Light", light);
  panel.fact("On disk", sizeInWords(visit.size));
  const counts = {
    Triangles: triangles,
    Materials: json.materials?.length,
    Entities: nodesWith("entity"),
    Props: nodesWith("model"),
  };
  for (const [label, count] of Object.entries(counts)) if (count) panel.fact(label, counted(count));

  return Object.assign(view, {
    camera: walker.camera,
    /** @param {number} seconds */
    update(seconds) {
      const moves = walker.update(seconds);
      for (const kind of lamps) pickLamps(kind, walker.camera.position);
      return moves;
    },
  });
}

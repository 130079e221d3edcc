// The GPU's picture against the CPU player's, at every level, in every kind of file.
import * as THREE from "three";

import { playGeomorphs } from "../../../examples/three/geomorph.js";
import { playGeomorphsOnGpu } from "../../../examples/three/gpu-geomorph.js";
import { readParts } from "../../../examples/three/mrm.js";
import { load, meshesOf, PLAYERS, pose, stageOf } from "./cast.js";
import { orthographicCamera, render } from "./drawing.js";
import { changed, largest } from "./pictures.js";

/** @import { GLTF } from "three/addons/loaders/GLTFLoader.js" */
/** @import { Measure } from "./pictures.js" */

const CAMERA = orthographicCamera(
  new THREE.Vector3(0, 1.1, 0),
  new THREE.Vector3(1, 0.3, 4),
  1.2,
  0.75,
);

/** @param {THREE.Scene} stage */
const draw = (stage) => render(stage, CAMERA, 84, 112);

/**
 * @param {string} what
 * @param {string} url
 * @param {number[]} blends To try at each level.
 * @param {(gltf: GLTF, stage: THREE.Scene) => void} alter
 * @returns {Promise<Measure[]>}
 */
async function compare(what, url, blends, alter = () => {}) {
  const files = [pose(await load(url), 0.2), pose(await load(url), 0.2)];
  const stages = files.map((gltf) => stageOf(gltf));
  files.forEach((gltf, i) => alter(gltf, stages[i]));
  const players = [await playGeomorphs(files[0]), await playGeomorphsOnGpu(files[1])];
  const last = (await readParts(files[0].parser))[0].levels.length - 1;

  const levels = Array.from({ length: last }, (_, level) => blends.map((blend) => level + blend));
  const pairs = [...levels.flat(), last].map((level) => {
    for (const setDetail of players) setDetail(level / last);
    return stages.map(draw);
  });
  pairs[Math.floor(0.7 * pairs.length)][1].show(what);
  const differing = largest(pairs.map(([cpu, gpu]) => changed(cpu, gpu)));
  const slid = changed(pairs[0][1], pairs[pairs.length - 1][1]);
  return [
    // A vertex that rounds the other way can move an edge across a few pixels' centres.
    { what: `${what}: pixels that differ, at worst`, value: differing, most: 0.001 },
    { what: `${what}: pixels that the detail changes`, value: slid, least: 0.02 },
  ];
}

/** @param {GLTF} gltf */
function dropTangents(gltf) {
  for (const { geometry } of meshesOf(gltf)) geometry.deleteAttribute("tangent");
}

/** @param {GLTF} gltf */
function shadeFlat(gltf) {
  for (const { material } of meshesOf(gltf)) material.flatShading = true;
}

/** @param {GLTF} gltf */
function useWires(gltf) {
  const material = new THREE.MeshBasicMaterial({ wireframe: true, vertexColors: true });
  for (const mesh of meshesOf(gltf)) Object.assign(mesh, { material, castShadow: false });
}

/** @type {(gltf: GLTF, stage: THREE.Scene) => void} */
const override = (_, stage) => void (stage.overrideMaterial = new THREE.MeshNormalMaterial());

/** @param {GLTF} gltf */
function instanceEars({ scene }) {
  const ear = /** @type {THREE.Mesh} */ (scene.getObjectByName("left"));
  const ears = new THREE.InstancedMesh(ear.geometry, ear.material, 2);
  ears.morphTargetInfluences = [0.5];
  ears.setMatrixAt(0, new THREE.Matrix4().makeScale(2, 2, 2).setPosition(0.6, 0, 0));
  ears.setMatrixAt(1, new THREE.Matrix4().makeScale(2, 2, 2).setPosition(-0.6, 0, 0));
  scene.add(ears);
}

/** @param {GLTF} gltf */
function rebind({ scene }) {
  const upper = /** @type {THREE.SkinnedMesh} */ (scene.getObjectByName("upper"));
  upper.bind(upper.skeleton, new THREE.Matrix4().makeRotationY(1));
  upper.bindMode = THREE.DetachedBindMode;
  upper.position.x = 0.2;
}

export async function measure() {
  const worm = PLAYERS + "worm_plain.glb";
  return [
    ...(await compare("the figure", PLAYERS + "figure.glb", [0, 0.3, 0.999])),
    ...(await compare("the figure, meshopt", PLAYERS + "figure_meshopt.glb", [0.6])),
    ...(await compare("a file without ranges", "/testdata/version-1/figure_mrm.glb", [0, 0.6])),
    ...(await compare("the worm", worm, [0, 0.3, 0.7, 0.999])),
    ...(await compare("quantized", PLAYERS + "worm_quantized.glb", [0, 0.6])),
    ...(await compare("meshopt", PLAYERS + "worm_meshopt.glb", [0, 0.6])),
    ...(await compare("no tangents", worm, [0.6], dropTangents)),
    ...(await compare("flat shading", worm, [0.6], shadeFlat)),
    ...(await compare("wireframe", worm, [0.6], useWires)),
    ...(await compare("an override material", worm, [0.6], override)),
    ...(await compare("instances", worm, [0.6], instanceEars)),
    ...(await compare("a detached bind matrix", worm, [0.6], rebind)),
  ];
}

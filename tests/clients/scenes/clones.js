// Many characters of one file: what they share, and what each keeps to itself.
import * as THREE from "three";

import { playGeomorphs } from "../../../examples/three/geomorph.js";
import { playGeomorphsOnGpu } from "../../../examples/three/gpu-geomorph.js";
import { cloneOf, load, meshesOf, PLAYERS, pose, stageOf } from "./cast.js";
import { orthographicCamera, render, renderer } from "./drawing.js";
import { changed } from "./pictures.js";
import { uploadsOf } from "./spies.js";

/** @import { GLTF } from "three/addons/loaders/GLTFLoader.js" */

const CAMERA = orthographicCamera(
  new THREE.Vector3(0, 1.1, 0),
  new THREE.Vector3(0, 0.3, 4),
  1.2,
  2,
);
const WORM = PLAYERS + "worm_plain.glb";
const FIGURE = PLAYERS + "figure.glb";

/** @param {THREE.Object3D} stage */
const draw = (stage) => render(stage, CAMERA, 224, 112);

/**
 * Stands them side by side, each with a pose, morph weights and detail of its own.
 *
 * @param {GLTF[]} cast
 * @param {typeof playGeomorphs} play
 */
async function lineUp(cast, play) {
  const stage = stageOf(...cast);
  const players = [];
  for (const [i, gltf] of cast.entries()) {
    gltf.scene.position.x = i - 1.5;
    players.push(await play(pose(gltf, 0.1 * (i + 1), 0.3 * i)));
    players[i](0.95 - 0.27 * i);
  }
  return { stage, players };
}

/**
 * The worm, its clone, a clone of that once it is being played, and the clone of another file.
 *
 * @param {typeof playGeomorphs} play
 */
async function cloneCast(play) {
  const worm = await load(WORM);
  stageOf(worm);
  const [second, figure] = [cloneOf(worm), cloneOf(await load(FIGURE))];
  (await play(second))(0.5);
  return [worm, second, cloneOf(second), figure];
}

/** @param {GLTF[]} cast */
function shareOneMaterial(cast) {
  const material = meshesOf(cast[0])[0].material.clone();
  material.vertexColors = false;
  material.onBeforeCompile = (shader) => {
    const leaning = "transformed.x += 0.1 * transformed.y;\n#include <project_vertex>";
    shader.vertexShader = shader.vertexShader.replace("#include <project_vertex>", leaning);
  };
  for (const mesh of cast.flatMap(meshesOf)) mesh.material = material;
}

/** @param {GLTF} gltf */
function countCalls({ scene }) {
  draw(scene);
  return renderer.info.render.calls;
}

async function measureCulling() {
  const figure = await load(FIGURE);
  await playGeomorphsOnGpu(figure);
  const seen = countCalls(figure);
  figure.scene.position.x = 9;
  const hidden = countCalls(figure);
  // The node stays out of sight, and a bone alone brings the skin back.
  figure.scene.getObjectByProperty("isBone", true)?.translateX(-9);
  const back = countCalls(figure);
  const ray = new THREE.Raycaster(new THREE.Vector3(0.02, 1.2, 3), new THREE.Vector3(0, 0, -1));
  const hits = ray.intersectObject(figure.scene).length;
  // Only its side is in sight, and none of its joints.
  figure.scene.position.x += CAMERA.right + 0.1;
  const atEdge = draw(figure.scene);
  for (const mesh of meshesOf(figure)) mesh.frustumCulled = false;
  return [
    { what: "pixels culled at the edge", value: changed(draw(figure.scene), atEdge), most: 0 },
    { what: "hits of a ray after walking back", value: hits, least: 1 },
    { what: "draw calls out of sight", value: hidden, most: 0 },
    { what: "share of draw calls after walking back", value: back / seen, least: 1 },
  ];
}

/** What is not drawn through the player sees level 0, as three.js itself poses it. */
async function measureBystanders() {
  const [plain, played] = [pose(await load(FIGURE), 0.2), pose(await load(FIGURE), 0.2)];
  const setDetail = await playGeomorphsOnGpu(played);
  setDetail(NaN);
  const atFirst = changed(draw(stageOf(plain)), draw(stageOf(played)));
  setDetail(0.9);
  const [bystander, ...rest] = [cloneOf(played), cloneOf(plain)];
  played.scene.position.x = 1.5;
  const beside = [bystander, ...rest].map((gltf) => draw(stageOf(played, gltf)));

  const overrideMaterial = new THREE.ShaderMaterial();
  const [own, theirs] = [played, plain].map(({ scene }) => {
    scene.position.x = 0;
    return draw(Object.assign(new THREE.Scene().add(scene), { overrideMaterial }));
  });
  const ray = new THREE.Raycaster(new THREE.Vector3(0.02, 1.2, 3), new THREE.Vector3(0, 0, -1));
  const [hit, expected] = [played, plain].map(
    ({ scene }) => ray.intersectObject(scene)[0].distance,
  );
  return [
    { what: "pixels that differ from three.js's own skinning", value: atFirst, most: 0.001 },
    {
      what: "pixels that differ in a clone not played",
      value: changed(beside[0], beside[1]),
      most: 0.001,
    },
    { what: "pixels that differ in a foreign shader", value: changed(own, theirs), most: 0 },
    { what: "error of a ray's hit", value: Math.abs(hit - expected), most: 0 },
  ];
}

export async function measure() {
  const apart = await Promise.all([WORM, WORM, WORM, FIGURE].map(load));
  const reference = await lineUp(apart, playGeomorphs);
  const expected = draw(reference.stage).show("Four files, on the CPU");
  const onCpu = draw((await lineUp(await cloneCast(playGeomorphs), playGeomorphs)).stage);
  const cast = await cloneCast(playGeomorphsOnGpu);
  const { stage, players } = await lineUp(cast, playGeomorphsOnGpu);
  const onGpu = draw(stage).show("Clones, on the GPU");

  const newcomer = cloneOf(cast[0]);
  const setNewcomer = await playGeomorphsOnGpu(newcomer);
  stage.add(newcomer.scene);
  const uploads = uploadsOf(() => {
    for (const detail of [0, 0.3, 0.6, 1]) {
      for (const setDetail of [...players, setNewcomer]) setDetail(detail);
      draw(stage);
    }
  });
  newcomer.scene.removeFromParent();
  const skinned = [...cast, newcomer]
    .flatMap(meshesOf)
    .filter((m) => m instanceof THREE.SkinnedMesh);
  /** @type {Set<unknown>} */
  const bones = new Set(skinned.map(({ skeleton }) => skeleton.boneMatrices));

  for (const setDetail of [...players, ...reference.players]) setDetail(0.6);
  const cpuUploads = uploadsOf(() => draw(reference.stage));
  shareOneMaterial(apart);
  shareOneMaterial(cast);
  const shared = changed(draw(reference.stage), draw(stage).show("One material, given later"));

  return [
    { what: "pixels that differ in clones on the CPU", value: changed(expected, onCpu), most: 0 },
    {
      what: "pixels that differ in clones on the GPU",
      value: changed(expected, onGpu),
      most: 0.001,
    },
    { what: "pixels that differ with one custom material", value: shared, most: 0.001 },
    {
      what: "uploads but of bones, for a new clone and all details",
      value: uploads.filter((array) => !bones.has(array)).length,
      most: 0,
    },
    { what: "uploads of the CPU player", value: cpuUploads.length, least: 4 },
    { what: "skeletons of five characters", value: bones.size, least: 5, most: 5 },
    ...(await measureCulling()),
    ...(await measureBystanders()),
  ];
}

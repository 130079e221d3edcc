// A model with its clips and its detail, alone or among 300 of its kind.
import * as THREE from "three";

import { findPrimitives, levelAt } from "../mrm.js";
import { createActor, findCrowd, isCrowd } from "./actors.js";
import { counted, sizeInWords } from "./dom.js";
import { meshesOf } from "./gltf.js";
import { createStudio } from "./studio.js";
import { COUNT, showThrong } from "./throng.js";

/** @import { GLTF } from "three/addons/loaders/GLTFLoader.js" */
/** @import { View } from "./stage.js" */
/** @import { Visit } from "./visit.js" */

const MOST_MORPHS = 64;

/**
 * The triangles that are drawn at each detail.
 *
 * @param {GLTF} gltf
 * @returns {Promise<{levels: number, at: (detail: number) => number}>}
 */
async function countTriangles(gltf) {
  const reduced = new Map((await findPrimitives(gltf)).map((each) => [each.mesh, each]));
  /** @type {(mesh: THREE.Mesh, detail: number) => number} */
  const cornersOf = (mesh, detail) => {
    const { part, primitive = 0 } = reduced.get(mesh) ?? {};
    const { index, attributes } = mesh.geometry;
    if (part) return part.levels[Math.floor(levelAt(part, detail))].draws[primitive][1];
    return (index ?? attributes.position)?.count ?? 0;
  };
  const meshes = meshesOf(gltf.scene);
  return {
    levels: Math.max(1, ...[...reduced.values()].map(({ part }) => part.levels.length)),
    at: (detail) =>
      meshes.reduce((sum, mesh) => sum + (cornersOf(mesh, detail) / 3) * mesh.count, 0),
  };
}

/**
 * @param {Visit} visit
 * @param {THREE.Object3D} root
 */
function addShading(visit, root) {
  const own = new Map(meshesOf(root).map((mesh) => [mesh, mesh.material]));
  const clay = visit.own(new THREE.MeshStandardMaterial({ color: 0x8c867e, roughness: 0.6 }));
  const normals = visit.own(new THREE.MeshNormalMaterial());
  visit.panel.choice("Shading", ["Materials", "Clay", "Normals"], (_, i) =>
    own.forEach((material, mesh) => (mesh.material = [material, clay, normals][i])),
  );
  visit.panel.toggle("Wireframe", false, (wireframe) => {
    for (const each of [clay, normals, ...own.values()].flat()) Object.assign(each, { wireframe });
  });
}

/**
 * @param {Visit} visit
 * @param {THREE.Object3D} root
 */
function addMorphSliders({ panel }, root) {
  const meshes = meshesOf(root);
  const names = new Set(meshes.flatMap((mesh) => Object.keys(mesh.morphTargetDictionary ?? {})));
  if (names.size > 0) panel.heading("Morph targets");
  for (const name of [...names].slice(0, MOST_MORPHS)) {
    const weights = meshes.flatMap(
      ({ morphTargetDictionary: slots = {}, morphTargetInfluences: all = [] }) =>
        Object.hasOwn(slots, name) ? [{ all, slot: slots[name] }] : [],
    );
    // The mark keeps its setting apart from a control's of the same name.
    panel.slider(`· ${name}`, { value: weights[0].all[weights[0].slot] }, (weight) => {
      for (const { all, slot } of weights) all[slot] = weight;
    });
  }
  if (names.size > MOST_MORPHS) panel.note(`${names.size - MOST_MORPHS} more have no slider.`);
}

/**
 * @param {Visit} visit
 * @param {GLTF} gltf
 * @param {THREE.Box3} box
 */
function describe({ panel, size }, { parser: { json } }, box) {
  const sides = box
    .getSize(new THREE.Vector3())
    .toArray()
    .map((side) => +side.toPrecision(3));
  panel.heading("File");
  panel.fact("Metres", sides.join(" × "));
  panel.fact("On disk", sizeInWords(size));
  /** @type {{joints: number[]}[]} */
  const skins = json.skins ?? [];
  const counts = {
    Meshes: json.meshes?.length,
    Materials: json.materials?.length,
    Images: json.images?.length,
    Bones: new Set(skins.flatMap(({ joints }) => joints)).size,
  };
  for (const [label, count] of Object.entries(counts)) if (count) panel.fact(label, counted(count));
  if (json.extensionsUsed) panel.list("Extensions", json.extensionsUsed);
}

/**
 * @param {Visit} visit
 * @param {GLTF} gltf
 * @returns {Promise<View>}
 */
export async function showModel(visit, gltf) {
  const { panel } = visit;
  const isMany = panel.tabs("View", ["One", `${COUNT} of them`]) !== "One";
  const triangles = await countTriangles(gltf);
  const crowd = isMany || isCrowd(gltf) ? await findCrowd(visit, gltf, COUNT) : undefined;
  const actor = await createActor(gltf, gltf.scene);
  const clips = isCrowd(gltf) ? (crowd?.clips[0] ?? []) : gltf.animations;
  const box = new THREE.Box3().setFromObject(gltf.scene, true);
  if (box.isEmpty()) throw new Error(`It has no mesh${clips.length > 0 ? ", only clips" : ""}.`);
  const { center, radius } = box.getBoundingSphere(new THREE.Sphere());

  const playing = { clip: 0, time: 0, plays: false, speed: 1 };
  const duration = () => clips[playing.clip]?.duration ?? 0;
  /** @type {(share: number) => void} */
  let showTime = () => {};
  if (clips.length > 0) {
    // Names need not differ.
    const names = clips.map(({ name }, i) =>
      clips.findIndex((c) => c.name === name) < i ? `${name} (${i})` : name,
    );
    panel.choice(
      "Clip",
      isCrowd(gltf) ? names : [...names, "At rest"],
      (_, i) => (playing.clip = i),
    );
    const text = (/** @type {number} */ share) => `${(share * duration()).toFixed(2)} s`;
    showTime = panel.slider("Time", { text }, (share) => (playing.time = share * duration())).show;
    panel.toggle("Playing", visit.plays, (isOn) => (playing.plays = isOn));
    panel.slider("Speed", { max: 2, value: 1 }, (speed) => (playing.speed = speed));
  }

  const scene = createStudio(visit, box, isMany ? 30 : 1);
  /** @type {{camera: THREE.Camera, pose: (clip: number, time: number) => void, drawn?: () => void}} */
  let shown;
  if (isMany) {
    shown = await showThrong(visit, scene, {
      gltf,
      box,
      crowd,
      clips,
      hasLevels: triangles.levels > 1,
    });
  } else {
    const showCount = panel.fact("Triangles", counted(triangles.at(0)));
    if (triangles.levels > 1) {
      const text = (/** @type {number} */ detail) => (detail * (triangles.levels - 1)).toFixed(1);
      panel.slider("Detail", { text }, (detail) => {
        actor.setDetail(detail);
        showCount(counted(triangles.at(detail)));
      });
    }
    scene.add(crowd?.mesh ?? gltf.scene);
    for (const mesh of meshesOf(crowd?.mesh ?? gltf.scene)) mesh.castShadow = true;
    shown = {
      camera: visit.cameraAround("model", center, radius || 1, new THREE.Vector3(0.6, 0.35, 1))
        .camera,
      pose(clip, time) {
        crowd?.clear();
        crowd?.append(crowd.clips[0][clip], time, new THREE.Matrix4());
        actor.pose(clip, time);
      },
    };
    if (!crowd) addShading(visit, gltf.scene);
  }

  /** @type {View} */
  const view = {
    scene,
    camera: shown.camera,
    toneMapping: THREE.NeutralToneMapping,
    update(seconds) {
      const moves = playing.plays && duration() > 0;
      if (moves) playing.time += seconds * playing.speed;
      if (moves) showTime((playing.time / duration()) % 1);
      shown.pose(playing.clip, playing.time);
      return moves;
    },
    drawn: shown.drawn,
  };
  panel.exposure((factor) => (view.exposure = factor));
  if (!isMany) addMorphSliders(visit, gltf.scene);
  describe(visit, gltf, box);
  visit.caption("Drag to turn, right-drag to move, scroll to zoom");
  return view;
}

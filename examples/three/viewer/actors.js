// The two ways to show a character: near, with its bones, or far, as one of a crowd.
import { AnimationMixer } from "three";

import { Crowd } from "../crowd.js";
import { playGeomorphsOnGpu } from "../gpu-geomorph.js";
import { messageOf } from "./dom.js";
import { loadGltf } from "./gltf.js";
import { partsOf } from "./library.js";

/** @import { AnimationAction, Object3D } from "three" */
/** @import { GLTF } from "three/addons/loaders/GLTFLoader.js" */
/** @import { Visit } from "./visit.js" */

/** @param {GLTF} gltf */
export const isCrowd = ({ parser }) => Boolean(parser.json.meshes?.[0]?.extensions?.KILN_crowd);

/**
 * @param {GLTF} gltf
 * @param {Object3D} scene The file's, or a clone of it.
 */
export async function createActor({ parser, animations }, scene) {
  const hasLevels = parser.json.extensionsUsed?.includes("KILN_mrm");
  const mixer = new AnimationMixer(scene);
  // Without the player, three.js culls a skinned mesh by its first pose.
  if (!hasLevels) scene.traverse((object) => (object.frustumCulled &&= !("skeleton" in object)));
  /** @type {AnimationAction | undefined} */
  let action;
  return {
    scene,
    setDetail: hasLevels ? await playGeomorphsOnGpu({ scene, parser }) : () => {},
    /** @type {(clip: number, time: number) => void} Past the last clip, it is at rest. */
    pose(clip, time) {
      if (action?.getClip() !== animations[clip]) {
        action?.stop();
        action = animations[clip] && mixer.clipAction(animations[clip]).play();
      }
      mixer.setTime(action?.getClip().duration ? time : 0);
    },
  };
}

/**
 * The file itself if it is a crowd's, or else the one that is named after it.
 *
 * @param {Visit} visit
 * @param {GLTF} gltf
 * @param {number} capacity
 */
export async function findCrowd(visit, gltf, capacity) {
  if (isCrowd(gltf)) return visit.own(await Crowd.of([gltf], capacity));
  const { folder, stem } = partsOf(visit.path);
  const base = stem.replace(/_mrm$/, "");
  const path = ["far", "crowd"]
    .map((suffix) => `${folder}${base}_${suffix}.glb`)
    .find((each) => visit.files.find(each));
  try {
    if (path) return visit.own(await Crowd.of([await loadGltf(visit, path)], capacity));
    visit.panel.note(
      `For the far ones as a crowd, bake ${base}_far.glb beside it with kiln-crowd.`,
    );
  } catch (error) {
    visit.panel.note(`${partsOf(path ?? "").name} is left out. ${messageOf(error)}`);
  }
}

// The work of the players' benchmark: frames of 300 characters, whose detail keeps sliding.
import * as THREE from "three";

import { Crowd } from "../../../examples/three/crowd.js";
import { playGeomorphs } from "../../../examples/three/geomorph.js";
import { playGeomorphsOnGpu } from "../../../examples/three/gpu-geomorph.js";
import { cloneOf, load, meshesOf, pose } from "./cast.js";
import { renderer } from "./drawing.js";

/** @import { GLTF } from "three/addons/loaders/GLTFLoader.js" */

const COUNT = 300;
const FRAMES = 10;

const gl = renderer.getContext();
const camera = new THREE.PerspectiveCamera(60);
camera.position.set(10, 5, 45);

let clock = 0;

/**
 * @param {() => void} frame
 * @returns {() => number} Runs some frames, and says how many characters they had in all.
 */
function batchOf(frame, count = COUNT) {
  return () => {
    for (let i = 0; i < FRAMES; i++, clock++) frame();
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4)); // Waits for the GPU.
    return FRAMES * count;
  };
}

/** @param {((detail: number) => void)[]} players */
function slide(players) {
  players.forEach((setDetail, i) => setDetail((i / players.length + 0.013 * clock) % 1));
}

/** @param {GLTF} file */
function lineUp(file) {
  const cast = Array.from({ length: COUNT }, (_, i) => {
    const character = cloneOf(file);
    character.scene.position.set(i % 20, 0, Math.floor(i / 20));
    return pose(character, i / COUNT);
  });
  const scene = new THREE.Scene().add(new THREE.DirectionalLight(), ...cast.map((c) => c.scene));
  return { cast, scene, meshes: meshesOf({ scene }) };
}

/**
 * Draws once, and keeps the bones' matrices and textures, so that later frames do not count them.
 *
 * @param {ReturnType<typeof lineUp>} throng
 */
function freezeSkeletons({ scene, meshes }) {
  renderer.render(scene, camera);
  if (renderer.info.render.calls !== meshes.length) throw new Error("Some are out of sight.");
  scene.matrixWorldAutoUpdate = false;
  for (const mesh of meshes) if (mesh instanceof THREE.SkinnedMesh) mesh.skeleton.update = () => {};
}

/**
 * @param {string} near The URL of a multi-resolution character.
 * @param {string} far The URL of its crowd.
 */
export async function prepare(near, far) {
  renderer.setSize(16, 16);
  // Each call draws one triangle. That is the same work for the page, and spares a GPU in software.
  const { drawElements } = gl;
  gl.drawElements = (mode, _, type, offset) => drawElements.call(gl, mode, 3, type, offset);

  const played = lineUp(await load(near));
  const players = await Promise.all(played.cast.map((each) => playGeomorphsOnGpu(each)));
  freezeSkeletons(played);

  const unplayed = lineUp(await load(near));
  for (const mesh of unplayed.meshes) {
    // three.js would first skin every vertex of each for these.
    Object.assign(mesh, { boundingSphere: mesh.geometry.boundingSphere });
  }
  freezeSkeletons(unplayed);

  const onCpu = Array(30).fill(await playGeomorphs(pose(await load(near), 0.2)));
  const crowd = await Crowd.of([await load(far)], COUNT);
  const group = new THREE.Group();
  const frustum = new THREE.Frustum().setFromProjectionMatrix(
    camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse),
  );
  return {
    // All that the player does in a frame, called as the renderer calls it.
    player: batchOf(() => {
      slide(players);
      for (const mesh of played.meshes) {
        const { geometry, material } = mesh;
        mesh.intersectsFrustum(frustum);
        mesh.onBeforeRender(renderer, played.scene, camera, geometry, material, group);
        mesh.onAfterRender(renderer, played.scene, camera, geometry, material, group);
      }
    }),
    submitted: batchOf(() => {
      slide(players);
      renderer.render(played.scene, camera);
    }),
    unaided: batchOf(() => renderer.render(unplayed.scene, camera)),
    cpu: batchOf(() => slide(onCpu), onCpu.length),
    crowd: batchOf(() => {
      crowd.clear();
      const [[clip]] = crowd.clips;
      played.cast.forEach(({ scene }, i) => crowd.append(clip, i + clock / 60, scene.matrix));
      renderer.render(crowd.mesh, camera);
    }),
  };
}

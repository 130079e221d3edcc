// Characters, posed and lit.
import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { clone } from "three/addons/utils/SkeletonUtils.js";

import { renderer } from "./drawing.js";

/** @import { GLTF } from "three/addons/loaders/GLTFLoader.js" */

export const PLAYERS = "/build/clients/players/";

/** @param {string} url */
export const load = (url) => new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).loadAsync(url);

/** @param {GLTF} gltf */
export const cloneOf = (gltf) => ({
  ...gltf,
  scene: /** @type {THREE.Group} */ (clone(gltf.scene)),
});

/** @param {{scene: THREE.Object3D}} gltf */
export const meshesOf = ({ scene }) =>
  /** @type {THREE.Mesh<THREE.BufferGeometry, THREE.MeshStandardMaterial>[]} */ (
    scene.getObjectsByProperty("isMesh", true)
  );

/**
 * @param {GLTF} gltf
 * @param {number} time
 */
export function pose(gltf, time, morph = 0.8, clipName = "Walk") {
  for (const mesh of meshesOf(gltf)) mesh.morphTargetInfluences?.fill(morph);
  const mixer = new THREE.AnimationMixer(gltf.scene);
  const clip = THREE.AnimationClip.findByName(gltf.animations, clipName);
  if (clip) mixer.clipAction(clip).setLoop(THREE.LoopOnce, 1).play().clampWhenFinished = true;
  mixer.setTime(time);
  gltf.scene.updateMatrixWorld(true);
  return gltf;
}

/**
 * A sun and a bulb throw the cast's shadows on itself, and on a wall behind it.
 *
 * @param {{scene: THREE.Object3D}[]} cast
 */
export function stageOf(...cast) {
  Object.assign(renderer.shadowMap, { enabled: true, type: THREE.BasicShadowMap });
  const [sun, bulb] = [new THREE.DirectionalLight("white", 2), new THREE.PointLight("orange", 5)];
  sun.position.set(-1, 1, 4);
  Object.assign(sun.shadow.camera, { left: -2.5, right: 2.5, top: 2.5, bottom: -0.5 });
  bulb.position.set(0.8, 1, 0.9); // The cast spans two faces of its cube.
  for (const lamp of [sun, bulb]) {
    lamp.castShadow = true;
    lamp.shadow.mapSize.set(128, 128);
    lamp.shadow.normalBias = 0.03;
  }
  const wall = new THREE.Mesh(new THREE.PlaneGeometry(5, 2), new THREE.MeshLambertMaterial());
  wall.position.set(0, 1, -0.7);
  wall.receiveShadow = true;
  for (const mesh of cast.flatMap(meshesOf)) mesh.castShadow = mesh.receiveShadow = true;
  const sky = new THREE.AmbientLight("white", 0.6);
  return new THREE.Scene().add(sun, bulb, sky, wall, ...cast.map(({ scene }) => scene));
}

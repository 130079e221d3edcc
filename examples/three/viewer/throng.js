// 300 of a character, as a game would draw them: each near one at the detail of its distance, and
// all far ones in one call.
import * as THREE from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";

import { detailForDistance } from "../mrm.js";
import { createActor, isCrowd } from "./actors.js";
import { counted } from "./dom.js";

/** @import { GLTF } from "three/addons/loaders/GLTFLoader.js" */
/** @import { Crowd } from "../crowd.js" */
/** @import { Visit } from "./visit.js" */

export const COUNT = 300;
const GOLDEN = (Math.sqrt(5) - 1) / 2;
const MARK = new THREE.Color(2.2, 0.9, 0.25);

/**
 * @typedef {object} Cast
 * @property {GLTF} gltf
 * @property {THREE.Box3} box
 * @property {{name: string, duration: number}[]} clips
 * @property {boolean} hasLevels
 * @property {Crowd} [crowd]
 */

/**
 * A wedge that opens away from the camera, with one character at its tip.
 *
 * @param {number} spacing
 */
function placements(spacing) {
  return Array.from({ length: COUNT }, (_, i) => {
    const [distance, bearing] = [
      1.5 * spacing * Math.sqrt(i),
      1.1 * (((i * GOLDEN + 0.5) % 1) - 0.5),
    ];
    return new THREE.Matrix4()
      .makeRotationY(0.8 * Math.sin(i * 12.9))
      .setPosition(distance * Math.sin(bearing), 0, -distance * Math.cos(bearing));
  });
}

/**
 * @param {Visit} visit
 * @param {THREE.Scene} scene
 * @param {Cast} cast
 */
export async function showThrong(visit, scene, { gltf, box, clips, hasLevels, crowd }) {
  const { panel, renderer } = visit;
  const centre = box.getCenter(new THREE.Vector3());
  const sides = box.getSize(new THREE.Vector3());
  const size = Math.max(sides.x, sides.y, sides.z) || 1;
  // No GPU has room for 300 copies of a model's own lamps.
  for (const lamp of gltf.scene.getObjectsByProperty("isLight", true)) lamp.layers.disableAll();
  const members = await Promise.all(
    placements(1.3 * size).map(async (matrix, i) => {
      matrix.multiply(new THREE.Matrix4().makeTranslation(-centre.x, 0, -centre.z));
      const actor = isCrowd(gltf) ? undefined : await createActor(gltf, clone(gltf.scene));
      actor?.scene.applyMatrix4(matrix);
      if (actor) visit.ownAll(actor.scene);
      return {
        matrix,
        actor,
        phase: (i * Math.SQRT2) % 1,
        place: centre.clone().applyMatrix4(matrix),
      };
    }),
  );
  const near = new THREE.Group();
  scene.add(near, ...(crowd ? [crowd.mesh] : []));

  panel.heading("The 300");
  let [farthest, isMarked] = [Infinity, false];
  if ((hasLevels || crowd) && !isCrowd(gltf)) {
    const text = (/** @type {number} */ sizes) => `${+(sizes * size).toPrecision(2)} m`;
    panel.slider(
      "Far from",
      { min: 3, max: 60, value: 14, text },
      (sizes) => (farthest = sizes * size),
    );
    if (crowd) panel.toggle("Tint far", false, (isOn) => (isMarked = isOn));
  }
  const [showSplit, showTriangles, showCalls] = ["Drawn", "Triangles", "Draw calls"].map((label) =>
    panel.fact(label),
  );

  const camera = new THREE.PerspectiveCamera(45, 1, size / 20, size * 400);
  camera.position.set(0, box.min.y + 2.1 * size, 3.2 * size);
  const controls = visit.orbit("throng", camera, new THREE.Vector3(0, centre.y, -4 * size));
  Object.assign(controls, { screenSpacePanning: false, maxDistance: 150 * size });
  return {
    camera,
    /** @type {(clip: number, time: number) => void} */
    pose(clip, time) {
      const { name, duration = 0 } = clips[clip] ?? {};
      const farClip = crowd?.clips[0].find((each) => each.name === name);
      near.clear();
      crowd?.clear();
      for (const { matrix, actor, phase, place } of members) {
        const distance = place.distanceTo(camera.position);
        const moment = time + phase * duration;
        if (crowd && (!actor || distance >= farthest)) {
          // A clip that the crowd lacks is stood out.
          crowd.append(
            farClip ?? crowd.clips[0][0],
            farClip ? moment : 0,
            matrix,
            isMarked ? { tint: MARK } : {},
          );
        } else if (actor) {
          actor.pose(clip, moment);
          actor.setDetail(detailForDistance(distance, farthest / 5, farthest));
          near.add(actor.scene);
        }
      }
    },
    drawn() {
      showSplit(`${near.children.length} near, ${crowd?.mesh.count ?? 0} in the crowd`);
      showTriangles(counted(renderer.info.render.triangles));
      showCalls(counted(renderer.info.render.calls));
    },
  };
}

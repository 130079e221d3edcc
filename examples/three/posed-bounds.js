// Bounds that follow a skinned mesh's pose. three.js skins every vertex for them, once, and then
// culls by that first pose.
import { Box3, Matrix4, SkinnedMesh, Sphere, Vector3 } from "three";

import { floatsOf } from "./mrm.js";

/** @import { Part } from "./mrm.js" */

/**
 * @typedef {object} Reach
 * @property {Map<number, Sphere>} joints Round the points that each one moves, at rest.
 * @property {number[]} targets The longest offset of each.
 */

const box = new Box3();
const point = new Vector3();
const extent = new Vector3();
const corner = new Vector3();

/**
 * @param {Part} part
 * @returns {Reach}
 */
export function measureReach({ geometries: [{ attributes, morphAttributes }], skin, influences }) {
  const positions = floatsOf(attributes.position);
  /** @type {Map<number, Box3>} */
  const boxes = new Map();
  for (let i = 0; 2 * i < skin.length; i++) {
    if (skin[2 * i + 1] === 0) continue;
    point.fromArray(positions, 3 * Math.floor(i / influences));
    boxes.set(skin[2 * i], (boxes.get(skin[2 * i]) ?? new Box3()).expandByPoint(point));
  }
  return {
    joints: new Map([...boxes].map(([joint, own]) => [joint, own.getBoundingSphere(new Sphere())])),
    targets: (morphAttributes.position ?? []).map((offsets) => {
      let longest = 0;
      for (let i = 0; i < offsets.count; i++) {
        longest = Math.max(longest, point.fromBufferAttribute(offsets, i).length());
      }
      return longest;
    }),
  };
}

/**
 * A skinned point is a mean of where its joints take it, and a slot a mean of two such points. So
 * a box round the joints' spheres holds every level, at a cost that grows only with the joints.
 *
 * @param {SkinnedMesh} mesh
 * @param {Reach} reach
 */
export function followPose(mesh, { joints, targets }) {
  const spheres = [...joints].map(([joint, { center, radius }]) => {
    const toJoint = new Matrix4().copy(mesh.skeleton.boneInverses[joint]).multiply(mesh.bindMatrix);
    const scale = toJoint.getMaxScaleOnAxis();
    return { joint, center: center.clone().applyMatrix4(toJoint), radius, scale };
  });

  mesh.computeBoundingSphere = () => {
    let morphed = 0;
    for (let i = 0; i < targets.length; i++) {
      morphed += targets[i] * Math.abs(mesh.morphTargetInfluences?.[i] ?? 0);
    }
    box.makeEmpty();
    for (const { joint, center, radius, scale } of spheres) {
      const { matrixWorld } = mesh.skeleton.bones[joint];
      const m = matrixWorld.elements;
      point.copy(center).applyMatrix4(matrixWorld);
      extent.x = Math.sqrt(m[0] * m[0] + m[4] * m[4] + m[8] * m[8]);
      extent.y = Math.sqrt(m[1] * m[1] + m[5] * m[5] + m[9] * m[9]);
      extent.z = Math.sqrt(m[2] * m[2] + m[6] * m[6] + m[10] * m[10]);
      extent.multiplyScalar(scale * (radius + morphed));
      box.min.min(corner.subVectors(point, extent));
      box.max.max(corner.addVectors(point, extent));
    }
    mesh.boundingSphere ??= new Sphere();
    box.getBoundingSphere(mesh.boundingSphere).applyMatrix4(mesh.bindMatrixInverse);
  };
  mesh.intersectsFrustum = (frustum) => {
    // For most meshes that are in sight, one point of the bounds settles it.
    const { joint, center } = spheres[0];
    point.copy(center).applyMatrix4(mesh.skeleton.bones[joint].matrixWorld);
    if (frustum.containsPoint(point)) return true;
    mesh.computeBoundingSphere();
    return SkinnedMesh.prototype.intersectsFrustum.call(mesh, frustum);
  };
  mesh.raycast = (raycaster, hits) => {
    mesh.computeBoundingSphere();
    SkinnedMesh.prototype.raycast.call(mesh, raycaster, hits);
  };
}

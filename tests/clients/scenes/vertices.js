// The positions that the GPU player computes, read back from its own programs.
import * as THREE from "three";

import { playGeomorphsOnGpu } from "../../../examples/three/gpu-geomorph.js";
import { detailForDistance, readParts } from "../../../examples/three/mrm.js";
import { load, meshesOf, PLAYERS, pose } from "./cast.js";
import { render } from "./drawing.js";
import { largest } from "./pictures.js";
import { cornersOf } from "./spies.js";
import { weightsAt } from "./worm.js";

/** @import { GLTF } from "three/addons/loaders/GLTFLoader.js" */

const camera = new THREE.PerspectiveCamera(50);
camera.position.set(1, 2, 6);
camera.lookAt(0, 1, 0);

/** @param {{scene: THREE.Object3D}} gltf */
const drawCorners = ({ scene }) => cornersOf(() => render(scene, camera, 4));

/** @param {{position: number[]}} corner */
function inWorld({ position: [x, y, z, w] }) {
  return new THREE.Vector3(x / w, y / w, z / w).unproject(camera);
}

/**
 * How many edges lack a twin with the very same bits. A closed surface has none.
 *
 * @param {{position: number[]}[]} corners
 */
function countOpenEdges(corners) {
  const names = corners.map(({ position }) => position.join());
  /** @type {Map<string, number>} */
  const balance = new Map();
  names.forEach((from, i) => {
    const to = names[i % 3 === 2 ? i - 2 : i + 1];
    const edge = [from, to].sort().join(" ");
    if (from !== to) balance.set(edge, (balance.get(edge) ?? 0) + (from < to ? 1 : -1));
  });
  return corners.length > 0 ? [...balance.values()].filter(Boolean).length : NaN;
}

/** @param {string} name */
async function measureJunctions(name) {
  const gltf = pose(await load(PLAYERS + name), 0.2);
  // A skinned mesh's own transform must not count, not even in the last bit.
  const skinned = meshesOf(gltf).filter((mesh) => mesh instanceof THREE.SkinnedMesh);
  skinned.forEach((mesh, i) => mesh.rotateX(i).translateY(0.3 * i));
  const setDetail = await playGeomorphsOnGpu(gltf);
  const last = (await readParts(gltf.parser))[0].levels.length - 1;
  const open = Array.from({ length: 2 * last + 1 }, (_, i) => {
    setDetail((Math.floor(i / 2) + 0.37 * (i % 2)) / last);
    return countOpenEdges(drawCorners(gltf).flat());
  });
  return { what: `${name}: open edges, at worst`, value: largest(open), most: 0 };
}

/**
 * Against the formula that the worm's weights came from, as both players share their reader.
 *
 * @param {string} name
 * @param {number} most
 */
async function measureSixBones(name, most) {
  const gltf = pose(await load(PLAYERS + name), 0.2, 0);
  await playGeomorphsOnGpu(gltf);
  const upper = /** @type {THREE.SkinnedMesh} */ (gltf.scene.getObjectByName("upper"));
  const { bones, boneInverses } = upper.skeleton;
  const errors = drawCorners({ scene: upper })[0].map((corner) => {
    const { position } = upper.geometry.attributes;
    const rest = new THREE.Vector3().fromBufferAttribute(position, corner.index);
    const expected = new THREE.Vector3();
    weightsAt(rest.y).forEach((weight, i) => {
      const moved = rest.clone().applyMatrix4(boneInverses[i]).applyMatrix4(bones[i].matrixWorld);
      expected.addScaledVector(moved, weight);
    });
    return expected.distanceTo(inWorld(corner));
  });
  return { what: `${name}: distance from the skin of six bones`, value: largest(errors), most };
}

/**
 * Each level's triangles in each primitive, from whichever corner and in whichever order.
 *
 * @param {string} name
 */
async function trianglesOf(name) {
  const parts = await readParts((await load(PLAYERS + name)).parser);
  return parts.flatMap(({ levels, indices }) =>
    levels.flatMap(({ draws }) =>
      draws.map(([first, count], primitive) => {
        const triangles = Array.from({ length: count / 3 }, (_, i) => {
          const [a, b, c] = indices[primitive].subarray(first + 3 * i);
          return [`${a} ${b} ${c}`, `${b} ${c} ${a}`, `${c} ${a} ${b}`].sort()[0];
        });
        return triangles.sort().join();
      }),
    ),
  );
}

async function measureDerivedLevels() {
  const stored = await trianglesOf("worm_quantized.glb");
  const derived = await trianglesOf("worm_meshopt.glb");
  const value = largest(stored.map((triangles, i) => Number(triangles !== derived[i])));
  return { what: "levels of version 2 that differ from version 1's", value, most: 0 };
}

/**
 * How far out the farthest vertex is, in radii of the sphere by which its mesh is culled.
 *
 * @param {GLTF} gltf
 */
async function measureBounds(gltf) {
  const setDetail = await playGeomorphsOnGpu(gltf);
  const skinned = meshesOf(gltf).filter((mesh) => mesh instanceof THREE.SkinnedMesh);
  const shares = [0, 0.4, 0.9].flatMap((detail) => {
    gltf.scene.getObjectByProperty("isBone", true)?.translateX(0.7).scale.set(1.3, 0.8, 1);
    pose(gltf, detail / 2, 6 * detail - 2);
    setDetail(detail);
    return skinned.map((mesh) => {
      const corners = drawCorners({ scene: mesh }).flat();
      mesh.computeBoundingSphere();
      const sphere = /** @type {THREE.Sphere} */ (mesh.boundingSphere);
      const { center, radius } = sphere.clone().applyMatrix4(mesh.matrixWorld);
      return largest(corners.map((corner) => inWorld(corner).distanceTo(center) / radius));
    });
  });
  return {
    what: "farthest vertex, in radii of its bounds",
    value: largest(shares),
    least: 0.4,
    most: 1,
  };
}

export async function measure() {
  const [manual, glsl] = await Promise.all(
    ["/docs/players.md", "/examples/three/geomorph.glsl"].map(async (url) =>
      (await fetch(url)).text(),
    ),
  );
  const details = [1, 5, 10, 40, 80, 500].map((distance) => detailForDistance(distance, 5, 80));
  return [
    await measureJunctions("figure.glb"),
    await measureJunctions("figure_meshopt.glb"),
    await measureJunctions("worm_plain.glb"),
    await measureJunctions("worm_quantized.glb"),
    await measureSixBones("worm_plain.glb", 1e-4),
    await measureSixBones("worm_meshopt.glb", 0.005),
    await measureDerivedLevels(),
    await measureBounds(await load(PLAYERS + "figure.glb")),
    await measureBounds(await load(PLAYERS + "worm_plain.glb")),
    {
      what: "error of the detail at doubling distances",
      value: largest([0, 0, 0.25, 0.75, 1, 1].map((detail, i) => Math.abs(detail - details[i]))),
      most: 1e-9,
    },
    { what: "copies of the GLSL in the manual", value: manual.split(glsl).length - 1, least: 1 },
  ];
}

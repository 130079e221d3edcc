// The crowd player, against what lib/runtime/crowd.hpp unpacked and against the skinned source.
import * as THREE from "three";

import { Crowd } from "../../../examples/three/crowd.js";
import { load, meshesOf, PLAYERS, pose, stageOf } from "./cast.js";
import { orthographicCamera, render, renderer } from "./drawing.js";
import { changed, largest, SOURCES } from "./pictures.js";
import { cornersOf } from "./spies.js";

/** @import { Clip } from "../../../examples/three/crowd.js" */
/** @import { GLTF } from "three/addons/loaders/GLTFLoader.js" */

const CAMERA = orthographicCamera(new THREE.Vector3(0, 1, 0), new THREE.Vector3(1, 1, 4), 1.2, 2);
const ORIGIN = new THREE.Matrix4();

/** @param {THREE.Object3D} stage */
const draw = (stage) => render(stage, CAMERA, 224, 112);

/** @param {number} i */
const placeOf = (i) =>
  new THREE.Matrix4()
    .makeRotationY(2 * i)
    .scale(new THREE.Vector3().setScalar(1 - 0.1 * i))
    .setPosition(i - 1, 0, 0);

/**
 * The corners of each character, in the world.
 *
 * @param {Crowd} crowd
 */
function positionsOf({ mesh }) {
  const [corners] = cornersOf(() => render(mesh, CAMERA, 4));
  const all = corners.map(({ position }) => new THREE.Vector3(...position).unproject(CAMERA));
  const each = all.length / mesh.count;
  return Array.from({ length: mesh.count }, (_, i) => all.slice(i * each, (i + 1) * each));
}

/** @type {(a: THREE.Vector3[], b: THREE.Vector3[]) => number} */
const farthest = (a, b) => largest(a.map((position, i) => position.distanceTo(b[i])));

/**
 * A file's own mesh is its first frame, as the C++ header unpacks it.
 *
 * @param {GLTF[]} files
 */
async function measureFirstFrames(files) {
  const crowd = await Crowd.of(files, files.length);
  const plain = files.map((gltf, i) => {
    const [mesh] = meshesOf(gltf);
    const tint = mesh.material.color.setHSL(i / 3, 0.5, 0.7);
    crowd.append(crowd.clips[i][0], 0, placeOf(i), { tint });
    gltf.scene.applyMatrix4(placeOf(i));
    gltf.scene.updateMatrixWorld(true);
    return Array.from(mesh.geometry.index?.array ?? [], (vertex) =>
      mesh.localToWorld(mesh.getVertexPosition(vertex, new THREE.Vector3())),
    );
  });
  const distances = positionsOf(crowd).map((positions, i) => farthest(plain[i], positions));
  const drawn = draw(stageOf({ scene: crowd.mesh })).show("Three files in one call");
  return [
    { what: "distance from the header's positions", value: largest(distances), most: 2e-6 },
    {
      what: "pixels that differ, lit and with shadows",
      value: changed(draw(stageOf(...files)), drawn),
      most: 0.001,
    },
  ];
}

/**
 * A crowd that was not reduced has the source's vertices.
 *
 * @param {Crowd} crowd
 * @param {Clip} clip
 */
async function measureTimes(crowd, clip) {
  const { name, duration, fps, frames } = clip;
  /** @type {(times: number[], loops: boolean) => THREE.Vector3[][]} */
  const play = (times, loops) => {
    crowd.clear();
    for (const time of times) crowd.append(clip, time, ORIGIN, { loops });
    return positionsOf(crowd);
  };
  const times = [0, 2 / fps, 3 / fps, (frames - 2) / fps, duration];
  const [first, second, third, lastButOne, last] = play(times, false);

  const source = await load(SOURCES + "characters/figure.glb");
  const strays = [first, second, third, lastButOne, last].map((positions, i) => {
    const posed = meshesOf(pose(source, times[i], 0, name)).flatMap((mesh) =>
      Array.from({ length: mesh.geometry.attributes.position.count }, (_, vertex) =>
        mesh.localToWorld(mesh.getVertexPosition(vertex, new THREE.Vector3())),
      ),
    );
    const some = positions.filter((_, corner) => corner % 37 === 0);
    return largest(some.map((at) => Math.min(...posed.map((other) => at.distanceTo(other)))));
  });

  /** @type {(a: THREE.Vector3[], b: THREE.Vector3[]) => THREE.Vector3[]} */
  const quarter = (a, b) => a.map((position, i) => position.clone().lerp(b[i], 0.25));
  const played = [
    ...play([2.25 / fps, 0.75 * times[3] + 0.25 * duration, -1, duration + 1, NaN], false),
    ...play([times[1] + 3 * duration, times[2] - duration], true),
  ];
  const expected = [
    quarter(second, third),
    quarter(lastButOne, last),
    first,
    last,
    first,
    second,
    third,
  ];
  return [
    {
      what: `${name}: distance of frames from the skinned source`,
      value: largest(strays),
      most: 1e-4,
    },
    { what: `${name}: travel between two frames`, value: farthest(second, third), least: 0.01 },
    {
      what: `${name}: error between frames, past the ends and in loops`,
      value: largest(played.map((positions, i) => farthest(positions, expected[i]))),
      most: 2e-6,
    },
  ];
}

/** @param {GLTF[]} files */
async function measureThrong(files) {
  const crowd = await Crowd.of(files, 300);
  const clips = crowd.clips.flat();
  for (let i = 0; i < 300; i++) {
    const place = new THREE.Matrix4().makeScale(0.1, 0.1, 0.1);
    place.setPosition(0.14 * (i % 30) - 2, 0.2 * Math.floor(i / 30), 0);
    crowd.append(clips[i % clips.length], 0.37 * i, place);
  }
  draw(new THREE.Scene().add(crowd.mesh, new THREE.AmbientLight("white", 3))).show("300");
  const { calls } = renderer.info.render;
  const refusals = await Promise.allSettled([
    Crowd.of([await load(PLAYERS + "figure.glb")], 1),
    (async () => crowd.append(clips[0], 0, ORIGIN))(),
  ]);
  const { textures } = renderer.info.memory;
  crowd.dispose();
  return [
    { what: "draw calls for 300", value: calls, least: 1, most: 1 },
    {
      what: "refusals of one too many, and of a file that is no crowd",
      value: refusals.filter((each) => "reason" in each && /full|no crowd/.test(each.reason))
        .length,
      least: 2,
    },
    { what: "textures freed", value: textures - renderer.info.memory.textures, least: 2 },
  ];
}

export async function measure() {
  const urls = [PLAYERS + "figure_far.glb", "/testdata/version-1/figure_crowd.glb"];
  const files = await Promise.all([...urls, PLAYERS + "figure_whole.glb"].map(load));
  const crowd = await Crowd.of([files[0], files[2]], 5);
  return [
    ...(await measureFirstFrames(files)),
    ...(await measureTimes(crowd, crowd.clips[1][0])),
    ...(await measureTimes(crowd, crowd.clips[1][1])),
    ...(await measureThrong(files.slice(0, 2))),
  ];
}

// The demo's map, against the daylight that it was made with, traced anew through the loaded mesh.
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { loadFiltered, orthographicCamera, render } from "./drawing.js";
import { DEMO, mean, Picture, relativeError, toSrgb } from "./pictures.js";

const FOLDER = DEMO + "maps/courtyard/";
const SIDE = 96;

// As in tests/samples/map_scenes.cpp, but with Y up.
const TO_SUN = new THREE.Vector3(-0.6, 0.8, 0.4).normalize();
const SUN = [3.2, 2.6, 1.8];
const SKY = [0.15, 0.22, 0.4];
const LUXEL = 16;

/**
 * The light at a pixel. It is null off the map, and on the ground near a shadow's edge, which the
 * luxels blur.
 *
 * @param {THREE.Object3D} map
 * @param {THREE.Camera} camera
 * @param {number} x
 * @param {number} y
 */
function trace(map, camera, x, y) {
  const eye = new THREE.Raycaster();
  eye.setFromCamera(new THREE.Vector2((2 * x + 1) / SIDE - 1, 1 - (2 * y + 1) / SIDE), camera);
  const [{ point, normal } = {}] = eye.intersectObject(map);
  if (!point || !normal) return null;

  const around = [
    [-1, -1],
    [1, -1],
    [-1, 1],
    [1, 1],
    [0, 0],
  ].map(([east, south]) => {
    const from = new THREE.Vector3(east, 0, south).multiplyScalar(point.y < 0.01 ? LUXEL : 0);
    // Blocks are open below, so a point under one finds its roof from behind.
    return new THREE.Raycaster(from.add(point).add(normal), TO_SUN).intersectObject(map).length > 0;
  });
  if (around.some((shaded) => shaded !== around[0])) return null;
  const sun = around[0] ? 0 : Math.max(normal.dot(TO_SUN), 0);
  return SUN.map((light, c) => light * sun + SKY[c] * (1 + normal.y / 2));
}

/** @param {number} light The curve that docs/lightmap.md gives for 8-bit pages. */
const displayed = (light) => 0.5 * Math.min(light, 4) ** (1 / 2.2);

/** @type {(bound: number, errors: number[]) => number} */
const shareOver = (bound, errors) => mean(errors.map((error) => Number(!(error <= bound))));

export async function measure() {
  const { scene } = await new GLTFLoader().loadAsync(FOLDER + "map.glb");
  const middle = new THREE.Vector3(384, 0, -384);
  const camera = orthographicCamera(middle, new THREE.Vector3(500, 900, 700), 480);
  render(scene, camera, 384).show("As a viewer opens it");
  const viewed = render(scene, camera, SIDE).curved(toSrgb);

  const { pages } = await (await fetch(FOLDER + "lightmaps.json")).json();
  const page = await loadFiltered(FOLDER + pages[0].layers.light.file);
  page.channel = 1;
  scene.traverse((object) => {
    if (object instanceof THREE.Mesh) object.material = new THREE.MeshBasicMaterial({ map: page });
  });
  render(scene, camera, 384).show("With the page of linear light", 0.3);
  const lit = render(scene, camera, SIDE);

  scene.traverse((object) => {
    if (object instanceof THREE.Mesh) object.material.side = THREE.DoubleSide;
  });
  const traced = lit.map((_, x, y) => ({ x, y, light: trace(scene, camera, x, y) }));
  Picture.of(SIDE, SIDE, (x, y) => traced[y * SIDE + x].light ?? [0, 0, 0, 0]).show("Traced", 0.3);
  const known = traced.flatMap(({ x, y, light }) => (light ? [{ x, y, light }] : []));
  const linear = known.map(({ x, y, light }) => relativeError(lit.at(x, y), light));
  const embedded = known.map(({ x, y, light }) =>
    relativeError(viewed.at(x, y), light.map(displayed)),
  );
  const shaded = known.map(({ light }) => Number(light[0] < 0.3));
  return [
    { what: "share of the pixels compared", value: known.length / SIDE ** 2, least: 0.3 },
    { what: "share of those in shadow", value: mean(shaded), least: 0.05, most: 0.5 },
    // On an edge, the ray and the rasteriser may find different faces.
    {
      what: "share off by over 1%, with the linear page",
      value: shareOver(0.01, linear),
      most: 0.002,
    },
    {
      what: "share off by over 2%, with the embedded copy",
      value: shareOver(0.02, embedded),
      most: 0.002,
    },
  ];
}

// Draws the scenes of maps onto a canvas, as a plain viewer does, and compares such pictures.
import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { lightmapPlugin } from "../../../examples/three/lightmap-plugin.js";
import { ktx2 } from "./drawing.js";
import { fromSrgb, mean, Picture } from "./pictures.js";

/** @import { GLTF } from "three/addons/loaders/GLTFLoader.js" */
/** @typedef {{eye: number[], yaw: number, fov_x: number}} View In the map's units and axes. */
/** @typedef {{url: string, usesPlugin?: boolean, view?: View}} Shot Without a view, from a spawn point. */

const [WIDTH, HEIGHT, CELL] = [320, 240, 20];
const UNIT = 0.0254;

const renderer = new THREE.WebGLRenderer();
renderer.setSize(WIDTH, HEIGHT);

/** @param {View} view */
function cameraAt({ eye: [x, y, z], yaw, fov_x }) {
  const { degToRad, radToDeg } = THREE.MathUtils;
  const upright = 2 * radToDeg(Math.atan((Math.tan(degToRad(fov_x) / 2) * HEIGHT) / WIDTH));
  const camera = new THREE.PerspectiveCamera(upright, WIDTH / HEIGHT, 4 * UNIT, 1e4);
  camera.position.set(x, z, -y).multiplyScalar(UNIT);
  camera.rotation.y = degToRad(yaw - 90);
  return camera;
}

/** @type {Map<string, GLTF>} */
const loaded = new Map();

/** @param {Shot} shot */
async function draw({ url, usesPlugin, view }) {
  const loader = new GLTFLoader().setKTX2Loader(ktx2).setMeshoptDecoder(MeshoptDecoder);
  if (usesPlugin) loader.register(lightmapPlugin);
  const gltf = loaded.get(url) ?? (await loader.loadAsync(url));
  loaded.set(url, gltf);
  const { scene, cameras } = gltf;
  const camera = view ? cameraAt(view) : /** @type {THREE.PerspectiveCamera} */ (cameras[0]);
  camera.aspect = WIDTH / HEIGHT;
  camera.updateProjectionMatrix();
  renderer.render(scene, camera);
  return Picture.copy(renderer.domElement);
}

/**
 * The mean red, green and blue of each cell.
 *
 * @param {Picture} picture
 */
function cellsOf(picture) {
  const columns = WIDTH / CELL;
  const sums = new Array(3 * columns * (HEIGHT / CELL)).fill(0);
  picture.map((texel, x, y) => {
    const cell = Math.floor(y / CELL) * columns + Math.floor(x / CELL);
    for (const c of [0, 1, 2]) sums[3 * cell + c] += texel[c] / CELL ** 2;
  });
  return sums;
}

/**
 * The ratio of their mean brightness, and what difference is left beside that, over the mean.
 *
 * @param {Shot} shot
 * @param {Shot | string} reference Another shot, or the URL of a screenshot.
 */
export async function compare(shot, reference) {
  const pictures = [
    await draw(shot),
    await (typeof reference === "string" ? Picture.load(reference) : draw(reference)),
  ];
  const [found, wanted] = pictures.map((each, i) => {
    each.curved(fromSrgb).show(i === 0 ? shot.url : "The reference");
    return cellsOf(each);
  });
  const brightness = mean(found) / mean(wanted);
  const color = mean(found.map((value, i) => Math.abs(value / brightness - wanted[i])));
  return { brightness, color: color / mean(wanted) };
}

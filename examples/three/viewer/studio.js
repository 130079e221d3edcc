// A neutral place to show models in: soft light from all sides, a sun, and a floor.
import * as THREE from "three";

import { splitFaces } from "../environment.js";

/** @import { Visit } from "./visit.js" */

const SIDE = 32;
const LEVELS = 3;
/** Each one's direction, its light, and how tight it is. */
const SOFTBOXES = [
  { from: new THREE.Vector3(1, 1.2, 1).normalize(), light: 9, tightness: 30 },
  { from: new THREE.Vector3(-1, 0.4, 0.6).normalize(), light: 3, tightness: 16 },
  { from: new THREE.Vector3(-0.3, 0.6, -1).normalize(), light: 6, tightness: 24 },
];

/** Lamps that are spherical Gaussians can be blurred by formula, so no GPU time goes into filtering. */
function createEnvironment() {
  const towards = new THREE.Vector3();
  const mipmaps = Array.from({ length: LEVELS }, (_, level) => {
    const [side, spread] = [SIDE >> level, [0, 0.02, 0.45][level]];
    const data = new Uint16Array(6 * 4 * side * side);
    for (let i = 0; i < data.length / 4; i++) {
      const [s, t] = [i % side, Math.floor(i / side) % side].map((n) => (2 * n + 1) / side - 1);
      // prettier-ignore
      const faces = [[1, -t, -s], [-1, -t, s], [s, 1, t], [s, -1, -t], [s, -t, 1], [-s, -t, -1]];
      towards.fromArray(faces[Math.floor(i / side ** 2)]).normalize();
      towards.x *= -1; // As three.js reads a cube.
      let sum = 0.25 + 0.15 * towards.y;
      for (const { from, light, tightness } of SOFTBOXES) {
        const blurred = 1 / (1 / tightness + spread);
        sum += ((light * blurred) / tightness) * Math.exp(blurred * (towards.dot(from) - 1));
      }
      data.fill(THREE.DataUtils.toHalfFloat(sum), 4 * i, 4 * i + 4);
    }
    return { data, width: side, height: side };
  });
  const flat = Object.assign(new THREE.DataTexture(), { mipmaps, type: THREE.HalfFloatType });
  return Object.assign(splitFaces(flat), { isPMREMTexture: true });
}

/**
 * Lines that fade towards the rim.
 *
 * @param {number} radius
 * @param {number} step Between lines.
 */
function createGrid(radius, step) {
  const material = new THREE.ShaderMaterial({
    uniforms: { lines: { value: radius / step } },
    vertexShader: /* glsl */ `
      out vec2 place;
      void main() {
        place = 2.0 * uv - 1.0;
        gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1);
      }`,
    fragmentShader: /* glsl */ `
      uniform float lines;
      in vec2 place;
      void main() {
        vec2 pixel = fwidth(place * lines);
        vec2 line = 1.0 - min(abs(fract(place * lines + 0.5) - 0.5) / pixel, 1.0);
        line *= 1.0 - min(4.0 * pixel, 1.0);
        float fade = smoothstep(0.0, 0.9, 1.0 - length(place));
        gl_FragColor = vec4(1, 1, 1, fade * (0.1 + 0.1 * max(line.x, line.y)));
      }`,
    transparent: true,
    depthWrite: false,
  });
  const plane = new THREE.PlaneGeometry(2 * radius, 2 * radius).rotateX(-Math.PI / 2);
  return Object.assign(new THREE.Mesh(plane, material), { renderOrder: -2 });
}

/**
 * @param {Visit} visit
 * @param {THREE.Box3} box Round the model.
 * @param {number} reach Of the floor, in sizes of the model. Only a lone model casts a shadow.
 */
export function createStudio(visit, box, reach) {
  const { center, radius } = box.getBoundingSphere(new THREE.Sphere());
  const size = radius || 1;
  const scene = new THREE.Scene();
  scene.environment = visit.own(createEnvironment());

  const sun = visit.own(new THREE.DirectionalLight(0xfff4e6, 1.4));
  sun.position
    .copy(SOFTBOXES[0].from)
    .multiplyScalar(4 * size)
    .add(center);
  sun.target.position.copy(center);
  sun.castShadow = reach === 1;
  const half = 2 * size;
  Object.assign(sun.shadow.camera, {
    left: -half,
    right: half,
    top: half,
    bottom: -half,
    near: size,
    far: 8 * size,
  });
  sun.shadow.radius = 3;

  const grid = createGrid(
    4 * size * reach,
    10 ** Math.round(Math.log10((size * Math.sqrt(reach)) / 3)),
  );
  grid.position.set(center.x, box.min.y, center.z);
  const floor = new THREE.Mesh(
    new THREE.PlaneGeometry(8 * size, 8 * size).rotateX(-Math.PI / 2),
    new THREE.ShadowMaterial({ opacity: 0.4, depthWrite: false }),
  );
  floor.renderOrder = -1;
  floor.position.copy(grid.position);
  floor.receiveShadow = floor.visible = sun.castShadow;
  return scene.add(sun, sun.target, grid, floor);
}

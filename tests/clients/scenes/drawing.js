// Drawing with three.js into floats.
import * as THREE from "three";
import { KTX2Loader } from "three/addons/loaders/KTX2Loader.js";

import { Picture } from "./pictures.js";

export const renderer = new THREE.WebGLRenderer({ alpha: true });
export const ktx2 = new KTX2Loader().detectSupport(renderer);

/**
 * Linear light, with alpha 0 where nothing was drawn.
 *
 * @param {THREE.Object3D} scene
 * @param {THREE.Camera} camera
 * @param {number} width
 */
export function render(scene, camera, width, height = width) {
  const target = new THREE.WebGLRenderTarget(width, height, { type: THREE.FloatType });
  const upsideDown = new Picture(width, height);
  renderer.setRenderTarget(target);
  renderer.render(scene, camera);
  renderer.readRenderTargetPixels(target, 0, 0, width, height, upsideDown.data);
  target.dispose();
  return Picture.of(width, height, (x, y) => upsideDown.at(x, height - 1 - y));
}

/**
 * Runs GLSL for each pixel.
 *
 * @param {string} source Defines `vec4 pixel(vec2 at)`; `at` runs from 0 at the top left to 1.
 * @param {Record<string, unknown>} values The uniforms.
 * @param {number} width
 */
export function runShader(source, values, width, height = width) {
  const material = new THREE.ShaderMaterial({
    uniforms: Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value }])),
    vertexShader: "void main() { gl_Position = vec4(position.xy, 0, 1); }",
    fragmentShader: `${source}
      void main() {
        vec2 fromBottom = gl_FragCoord.xy / vec2(${width}, ${height});
        gl_FragColor = pixel(vec2(fromBottom.x, 1.0 - fromBottom.y));
      }`,
  });
  const quad = new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material);
  quad.frustumCulled = false;
  return render(quad, new THREE.OrthographicCamera(), width, height);
}

/**
 * @param {THREE.Texture} map
 * @param {number} side
 */
export function drawLevel(map, side, level = 0) {
  const source = `uniform sampler2D map;
    vec4 pixel(vec2 at) { return textureLod(map, at, float(${level})); }`;
  return runShader(source, { map }, side);
}

/**
 * KTX2Loader leaves uncompressed textures unfiltered.
 *
 * @param {string} url
 * @returns {Promise<THREE.Texture>}
 */
export async function loadFiltered(url) {
  const texture = await ktx2.loadAsync(url);
  texture.minFilter = texture.magFilter = THREE.LinearFilter;
  return texture;
}

/**
 * @param {THREE.Vector3} target
 * @param {THREE.Vector3} offset Of the eye, from the target.
 * @param {number} radius Half the height of the view.
 */
export function orthographicCamera(target, offset, radius, aspect = 1) {
  const side = radius * aspect;
  const camera = new THREE.OrthographicCamera(-side, side, radius, -radius, 0, 2 * offset.length());
  camera.position.addVectors(target, offset);
  camera.lookAt(target);
  camera.updateMatrixWorld();
  return camera;
}

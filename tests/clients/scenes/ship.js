// Draws a shipped model beside its source, in the middle of each clip.
import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { ktx2, orthographicCamera, render } from "./drawing.js";
import { mean, toSrgb } from "./pictures.js";

/** @import { GLTF } from "three/addons/loaders/GLTFLoader.js" */

const loader = new GLTFLoader().setKTX2Loader(ktx2).setMeshoptDecoder(MeshoptDecoder);

/**
 * @param {GLTF} gltf
 * @param {string} clip
 * @param {THREE.Camera} camera
 */
function draw({ scene, animations }, clip, camera) {
  const mixer = new THREE.AnimationMixer(scene);
  mixer.clipAction(animations.filter(({ name }) => name === clip)[0]).play();
  mixer.update(0.37);
  const sun = new THREE.DirectionalLight(0xffffff, 2);
  sun.position.set(1, 2, 3);
  const picture = render(new THREE.Scene().add(scene, sun, new THREE.AmbientLight()), camera, 192);
  mixer.stopAllAction();
  return picture.show(clip).curved(toSrgb);
}

/**
 * For each clip, the shares of the pixels that the source covers, and that are visibly unlike.
 *
 * @param {string} sourceUrl
 * @param {string} shippedUrl
 */
export async function compare(sourceUrl, shippedUrl) {
  const [source, shipped] = await Promise.all(
    [sourceUrl, shippedUrl].map((url) => loader.loadAsync(url)),
  );
  const box = new THREE.Box3().setFromObject(source.scene, true);
  const { center, radius } = box.getBoundingSphere(new THREE.Sphere());
  const camera = orthographicCamera(center, new THREE.Vector3(1, 1, 3).setLength(radius), radius);
  return source.animations.map(({ name }) => {
    const [wanted, found] = [source, shipped].map((gltf) => draw(gltf, name, camera));
    return {
      covered: mean(wanted.map((texel) => texel[3])),
      unlike: mean(wanted.differences(found).map((difference) => Number(difference > 0.06))),
    };
  });
}

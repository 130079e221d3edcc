// A walking figure and a row of spheres, lit by a baked sky.
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { KTX2Loader } from "three/addons/loaders/KTX2Loader.js";

import { loadEnvironment } from "./environment.js";
import { playGeomorphsOnGpu } from "./gpu-geomorph.js";

const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.toneMapping = THREE.NeutralToneMapping;
renderer.toneMappingExposure = 0.6;
document.body.append(renderer.domElement);

const camera = new THREE.PerspectiveCamera(40);
camera.position.set(-1, 1.3, 3.4);
const controls = new OrbitControls(camera, renderer.domElement);
controls.target.set(0, 0.9, 0);
controls.update();

function resize() {
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}
addEventListener("resize", resize);
resize();

const scene = new THREE.Scene();
const textures = new KTX2Loader().detectSupport(renderer);
scene.background = scene.environment = await loadEnvironment(textures, "baked/sky.ktx2");
scene.backgroundBlurriness = 0.1;

const ball = new THREE.SphereGeometry(0.25, 48, 24);
for (let i = 0; i < 6; i++) {
  const metal = new THREE.MeshStandardMaterial({ metalness: 1, roughness: i / 5 });
  const sphere = new THREE.Mesh(ball, metal);
  sphere.position.set(0.65 * (i - 2.5), 0.25, -1);
  scene.add(sphere);
}

const figure = await new GLTFLoader().loadAsync("baked/figure.glb");
const setDetail = await playGeomorphsOnGpu(figure);
const mixer = new THREE.AnimationMixer(figure.scene);
mixer.clipAction(figure.animations[0]).play();
scene.add(figure.scene);

const slider = /** @type {HTMLInputElement} */ (document.querySelector("input"));
slider.disabled = false;
renderer.setAnimationLoop((milliseconds) => {
  mixer.setTime(milliseconds / 1000);
  setDetail(slider.valueAsNumber);
  renderer.render(scene, camera);
});

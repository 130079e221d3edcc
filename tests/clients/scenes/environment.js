// The example's sky in three.js's own materials, against sums over the source.
import * as THREE from "three";

import { loadEnvironment } from "../../../examples/three/environment.js";
// @ts-expect-error: it has no declarations.
import { getDFGLUT } from "../../../examples/three/node_modules/three/src/renderers/shaders/DFGLUTData.js";
import { drawLevel, ktx2, orthographicCamera, render } from "./drawing.js";
import { BAKED, largest, mean, relativeError } from "./pictures.js";
import { blurredToward, skyTexture } from "./sky.js";

/** @import { Picture } from "./pictures.js" */

const origin = new THREE.Vector3();

/**
 * Texel centres on each face, so that no interpolation blurs the comparison. The last face's lies
 * near the sun.
 *
 * @param {number} size
 */
function texelCentres(size) {
  /** @param {number} s */
  const snap = (s) => (Math.abs(s) === 1 ? s : (2 * Math.floor((s * size) / 2) + 1) / size);
  const spots = [
    [1, 0.3, -0.6],
    [-1, -0.4, 0.2],
    [0.5, 1, -0.2],
    [0.7, -1, 0.4],
    [0.1, 0.2, 1],
    [-0.8, 0.05, -1],
    [-0.9, 1, 0.95],
  ];
  return spots.map((spot) => new THREE.Vector3(...spot.map(snap)).normalize());
}

/**
 * White metal loses no light, so seen head on it shows the blurred sky itself.
 *
 * @param {THREE.Texture} environment
 * @param {number} level
 */
function errorOfLevel(environment, level) {
  const roughness = 1 - Math.sqrt(1 - level / 5);
  const metal = new THREE.MeshStandardMaterial({ metalness: 1, roughness });
  const plate = new THREE.Mesh(new THREE.PlaneGeometry(), metal);
  const scene = Object.assign(new THREE.Scene().add(plate), { environment });
  const errors = texelCentres(256 >> level).map((normal) => {
    plate.lookAt(normal);
    const drawn = render(scene, orthographicCamera(origin, normal, 0.1), 1);
    return relativeError(drawn.at(0, 0), blurredToward(normal, roughness));
  });
  return {
    what: `level ${level} against the sum, worst probe`,
    value: largest(errors),
    most: 0.01,
  };
}

/** @param {THREE.Texture} environment */
function drawSpheres(environment) {
  const scene = Object.assign(new THREE.Scene(), { environment });
  for (let i = 0; i < 12; i++) {
    const surface = i < 6 ? { metalness: 1 } : { color: "firebrick" };
    const material = new THREE.MeshStandardMaterial({ ...surface, roughness: (i % 6) / 5 });
    const sphere = new THREE.Mesh(new THREE.SphereGeometry(0.48), material);
    sphere.position.set((i % 6) - 2.5, i < 6 ? 0.5 : -0.5, 0);
    scene.add(sphere);
  }
  return render(scene, orthographicCamera(origin, new THREE.Vector3(0, 0, 2), 1, 3), 384, 128);
}

/** @param {THREE.Texture} background */
function drawBackground(background) {
  const camera = new THREE.PerspectiveCamera(80, 3);
  camera.lookAt(-0.3, -0.1, 1);
  return render(Object.assign(new THREE.Scene(), { background }), camera, 384, 128);
}

/**
 * @param {Picture} ours
 * @param {Picture} theirs
 */
function meanRelativeError(ours, theirs) {
  const errors = ours.map((color, x, y) =>
    color[3] ? [relativeError(color, theirs.at(x, y))] : [],
  );
  return mean(errors.flat());
}

export async function measure() {
  const baked = await loadEnvironment(ktx2, BAKED + "sky.ktx2");
  skyTexture.mapping = THREE.EquirectangularReflectionMapping;
  const table = drawLevel(await ktx2.loadAsync(BAKED + "dfg.ktx2"), 16);
  return [
    ...[1, 2, 3, 4, 5].map((level) => errorOfLevel(baked, level)),
    {
      what: "the background against the source, mean",
      value: meanRelativeError(
        drawBackground(baked).show("Baked"),
        drawBackground(skyTexture).show("The source"),
      ),
      most: 0.06,
    },
    {
      what: "spheres against three.js's own filtering, mean",
      value: meanRelativeError(
        drawSpheres(baked).show("Baked", 0.5),
        drawSpheres(skyTexture).show("Filtered by three.js", 0.5),
      ),
      most: 0.03,
    },
    {
      // Theirs is sampled, and off by up to 0.014 at grazing views.
      what: "the BRDF table against three.js's own, mean",
      value: mean(table.differences(drawLevel(getDFGLUT(), 16))),
      most: 0.002,
    },
  ];
}

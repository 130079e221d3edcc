// Spheres from roughness 0 to 1, lit by nothing but the file's own levels.
import * as THREE from "three";

import { createTexture } from "../textures.js";

/** @import { TextureFile } from "../texture-file.js" */
/** @import { View } from "./stage.js" */
/** @import { Visit } from "./visit.js" */

const SPHERES = 6;

/** Where an engine looks up a direction. The file does not say for which it was baked. */
const PRESETS = {
  gltf: { cube: [1, 1, 1], turn: 0 },
  filament: { cube: [1, 1, 1], turn: 0.25 },
  three: { cube: [-1, 1, 1], turn: 0 },
  bevy: { cube: [1, 1, -1], turn: 0 },
  untold: { cube: [1, 1, 1], turn: 0.25 },
};

const VERTEX = /* glsl */ `
out vec3 world, outwards;
void main() {
  world = (modelMatrix * vec4(position, 1)).xyz;
  outwards = normal;
  gl_Position = projectionMatrix * viewMatrix * vec4(world, 1);
}`;

const FRAGMENT = /* glsl */ `
#include <common>
uniform vec3 mirror;
uniform float turn, level, lastLevel, roughness, metalness;
in vec3 world, outwards;

#ifdef CUBE
uniform samplerCube map;
vec3 light(vec3 towards, float level) { return textureLod(map, mirror * towards, level).rgb; }
#else
uniform sampler2D map;
vec3 light(vec3 towards, float level) {
  float u = 0.5 + atan(towards.z, towards.x) / PI2 - turn;
  return textureLod(map, vec2(u, acos(clamp(towards.y, -1.0, 1.0)) / PI), level).rgb;
}
#endif

void main() {
  vec3 ray = normalize(world - cameraPosition);
  // The sky is seen through a wider lens than the spheres, which that would stretch.
  vec3 color = light(normalize(mat3(viewMatrix) * ray * vec3(3, 3, 1)) * mat3(viewMatrix), level);
  if (metalness >= 0.0) {
    vec3 n = normalize(outwards);
    // Karis's fit of the BRDF table, from "Physically Based Shading on Mobile".
    vec4 r = roughness * vec4(-1, -0.0275, -0.572, 0.022) + vec4(1, 0.0425, 1.04, -0.04);
    float a = min(r.x * r.x, exp2(-9.28 * saturate(dot(n, -ray)))) * r.x + r.y;
    vec2 table = vec2(-1.04, 1.04) * a + r.zw;
    // The metal is white and loses no light, so it shows its level as stored.
    float reflected = mix(0.04 * table.x + table.y, 1.0, metalness);
    color = mix(0.18 * light(n, lastLevel), light(reflect(ray, n), level), reflected);
  }
  gl_FragColor = vec4(color, 1);
  #include <tonemapping_fragment>
  #include <colorspace_fragment>
}`;

/**
 * @param {number[]} roughnesses Of each level.
 * @param {number} roughness
 */
function levelFor(roughnesses, roughness) {
  const above = roughnesses.findIndex((each) => each >= roughness);
  if (above <= 0) return above < 0 ? roughnesses.length - 1 : 0;
  return above - (roughnesses[above] - roughness) / (roughnesses[above] - roughnesses[above - 1]);
}

/**
 * @param {Visit} visit
 * @param {TextureFile} file
 * @returns {View}
 */
export function showEnvironment(visit, file) {
  const { panel } = visit;
  const last = file.levels.length - 1;
  const listed = file.metadata.get("KilnRoughness");
  /** @type {number[]} */
  const roughnesses = listed ? JSON.parse(listed) : file.levels.map((_, i) => i / (last || 1));
  const map = createTexture(visit.renderer, file);
  if (file.shape !== "cube") map.wrapS = THREE.RepeatWrapping;
  const shared = {
    map: { value: map },
    mirror: { value: new THREE.Vector3() },
    turn: { value: 0 },
    lastLevel: { value: last },
  };
  /** @type {(roughness: number, metalness: number) => THREE.ShaderMaterial} The sky's metalness is -1. */
  const materialOf = (roughness, metalness) =>
    new THREE.ShaderMaterial({
      uniforms: {
        ...shared,
        level: { value: levelFor(roughnesses, roughness) },
        roughness: { value: roughness },
        metalness: { value: metalness },
      },
      defines: { CUBE: file.shape === "cube" },
      vertexShader: VERTEX,
      fragmentShader: FRAGMENT,
      side: THREE.DoubleSide,
    });

  const sky = new THREE.Mesh(new THREE.BoxGeometry(100, 100, 100), materialOf(0, -1));
  const spheres = new THREE.Group();
  const ball = new THREE.SphereGeometry(0.45, 48, 24);
  // One level is good for a mirror only.
  const [columns, kinds] = last > 0 ? [SPHERES, [1, 0]] : [1, [1]];
  for (let i = 0; i < columns; i++) {
    for (const metalness of kinds) {
      const sphere = new THREE.Mesh(ball, materialOf(i / (SPHERES - 1), metalness));
      sphere.position.set(i - (columns - 1) / 2, last > 0 ? metalness - 0.5 : 0, 0);
      spheres.add(sphere);
    }
  }
  const { camera, controls } = visit.cameraAround(
    "environment",
    new THREE.Vector3(),
    0.3 + columns / 2,
    new THREE.Vector3(0, 0, 1),
    25,
  );
  Object.assign(controls, { enablePan: false, maxDistance: 45 });

  /** @type {View} */
  const view = {
    scene: new THREE.Scene().add(sky, spheres),
    camera,
    toneMapping: THREE.NeutralToneMapping,
    update() {
      // The rows keep facing the camera, so dragging turns only the light.
      for (const sphere of spheres.children) sphere.quaternion.copy(camera.quaternion).invert();
      spheres.quaternion.copy(camera.quaternion);
      return false;
    },
  };
  panel.exposure((factor) => (view.exposure = factor));
  if (last > 0) {
    panel.slider(
      "Sky blur",
      {},
      (roughness) => (sky.material.uniforms.level.value = levelFor(roughnesses, roughness)),
    );
  }
  panel.toggle("Spheres", true, (isOn) => (spheres.visible = isOn));
  panel.choice(
    "Preset",
    Object.keys(PRESETS),
    (_, i) => {
      const { cube, turn } = Object.values(PRESETS)[i];
      shared.mirror.value.fromArray(cube);
      shared.turn.value = turn;
    },
    file.metadata.has("sh") ? "filament" : "gltf",
  );
  if (listed) panel.fact("Roughness", roughnesses.map((each) => +each.toFixed(2)).join(", "));
  else if (last > 0)
    panel.note("The file does not list its levels' roughness, so even steps are assumed.");
  else panel.note("It has one level, so only a mirror is shown. kiln-env bakes the others.");
  visit.caption(
    last > 0 ? "Roughness 0 to 1, on metal and on plastic. Drag to turn" : "Drag to look round",
  );
  return view;
}

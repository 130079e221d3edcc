// A bank of fog over a floor, whose density the volume multiplies.
import * as THREE from "three";

import { FOG_GLSL, fogUniforms, volumeOfAtlas } from "../fog.js";
import { createTexture } from "../textures.js";

/** @import { TextureFile } from "../texture-file.js" */
/** @import { View } from "./stage.js" */
/** @import { Visit } from "./visit.js" */

/** @typedef {{columns: number, rows: number, isKnown: boolean}} Grid */

const VERTEX = /* glsl */ `
out vec3 world;
void main() {
  world = position;
  gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1);
}`;

// Single scattering, in the bank and the light of kiln-fog's preview.
const FRAGMENT = /* glsl */ `
${FOG_GLSL}
uniform float extinction;
uniform vec3 behind;
in vec3 world;
const vec3 LOW = vec3(-16, 0, -16), HIGH = vec3(16, 4, 16), TO_SUN = vec3(-0.5, 0.5, 0.2);
const float STEPS = 48.0;

void main() {
  vec3 ray = normalize(world - cameraPosition);
  vec3 toLow = (LOW - cameraPosition) / ray, toHigh = (HIGH - cameraPosition) / ray;
  vec3 entries = min(toLow, toHigh);
  float enter = max(max(entries.x, entries.y), max(entries.z, 0.0));
  float stride = max(distance(world, cameraPosition) - enter, 0.0) / STEPS;
  // Jimenez's interleaved gradient noise hides the steps.
  float jitter = fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
  vec3 light = vec3(0);
  float transmitted = 1.0;
  for (float i = jitter; i < STEPS && transmitted > 0.005; ++i) {
    vec3 at = cameraPosition + ray * (enter + i * stride);
    float scattered = 1.0 - exp(-extinction * fogFactor(at) * stride);
    float sunlit = exp(-3.0 * fogFactor(at + TO_SUN));
    light += transmitted * scattered * (vec3(0.12, 0.15, 0.2) + sunlit * vec3(1.6, 1.4, 1.15));
    transmitted *= 1.0 - scattered;
  }
  vec2 tile = floor(world.xz / 4.0);
  vec3 ground = vec3(0.01 + 0.03 * mod(tile.x + tile.y, 2.0));
  gl_FragColor = vec4(light + transmitted * (world.y < 0.001 ? ground : behind), 1);
  #include <colorspace_fragment>
}`;

/**
 * The grid of a PNG atlas: as Godot's import file says, or else that of a cube's slices.
 *
 * @param {Visit} visit
 * @param {TextureFile} file
 * @returns {Promise<Grid | undefined>}
 */
export async function findAtlasGrid({ files, path }, { container, storedAs, width, height }) {
  if (container !== "PNG" || !storedAs?.startsWith("gray in")) return;
  const settings = files.find(`${path}.import`) ? await files.text(`${path}.import`) : "";
  const [columns, rows] = [/slices\/horizontal=(\d+)/, /slices\/vertical=(\d+)/].map((key) =>
    Number(key.exec(settings)?.[1]),
  );
  if (columns && rows) return { columns, rows, isKnown: true };
  const side = Math.round(Math.cbrt(width * height));
  if (side ** 3 !== width * height || width % side !== 0 || height % side !== 0) return;
  return { columns: width / side, rows: height / side, isKnown: false };
}

/**
 * @param {Visit} visit
 * @param {TextureFile} file
 * @param {Grid} [grid] If it is an atlas.
 * @returns {View}
 */
export function showFog(visit, file, grid) {
  const { panel } = visit;
  const volume = grid
    ? volumeOfAtlas(/** @type {ImageBitmap} */ (file.levels[0][0]), grid.columns, grid.rows)
    : file;
  const uniforms = {
    ...fogUniforms(createTexture(visit.renderer, volume, { repeats: true })),
    extinction: { value: 0 },
    behind: { value: visit.renderer.getClearColor(new THREE.Color()) },
  };
  const bank = new THREE.Mesh(
    new THREE.BoxGeometry(32, 4, 32).translate(0, 2, 0),
    new THREE.ShaderMaterial({
      uniforms,
      vertexShader: VERTEX,
      fragmentShader: FRAGMENT,
      side: THREE.BackSide,
    }),
  );

  const text = (/** @type {number} */ n) => n.toFixed(1);
  const offset = uniforms.fogOffset.value;
  panel.slider("Strength", { value: 1 }, (n) => (uniforms.fogStrength.value = n));
  panel.slider("Scale", { min: 2, max: 64, value: 16, text }, (n) => (uniforms.fogScale.value = n));
  const [alongX] = ["X", "Y", "Z"].map((axis, i) =>
    panel.slider(`Offset ${axis}`, { min: -32, max: 32, value: 0, text }, (n) =>
      offset.setComponent(i, n),
    ),
  );
  panel.heading("The bank");
  panel.slider("Density", { max: 2, value: 0.45 }, (n) => (uniforms.extinction.value = n));
  let drifts = false;
  panel.toggle("Wind", visit.plays, (isOn) => (drifts = isOn));
  if (grid)
    panel.fact("Voxels", [volume.width, volume.height, volume.levels[0].length].join(" × "));

  visit.caption("The bank is 32 units wide. Drag to turn, scroll to go in");
  const { camera, controls } = visit.cameraAround(
    "fog",
    new THREE.Vector3(0, 1, 0),
    19,
    new THREE.Vector3(10, 22, 30),
  );
  controls.maxPolarAngle = Math.PI / 2;
  return {
    scene: new THREE.Scene().add(bank),
    camera,
    update(seconds) {
      if (!drifts) return false;
      offset.x += seconds;
      if (offset.x > 32) offset.x -= uniforms.fogScale.value; // A whole tile, which does not show.
      alongX.show(offset.x);
      return true;
    },
  };
}

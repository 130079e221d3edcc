// A normal, specular or roughness map on a surface, with the other maps of its set, under a lamp.
import * as THREE from "three";

import { createTexture, fitsBlocks, imageOf } from "../textures.js";
import { messageOf } from "./dom.js";
import { partsOf } from "./library.js";
import { readTexture, TEXTURE_EXTENSIONS } from "./pictures.js";

/** @import { TextureFile } from "../texture-file.js" */
/** @import { View } from "./stage.js" */
/** @import { Visit } from "./visit.js" */

/** How the names of a set's maps end. */
const SUFFIXES = {
  albedo: ["", "_d", "_diffuse", "_albedo", "_basecolor", "_color"],
  normal: ["_n", "_normal", "_norm", "_nh"],
  specular: ["_s", "_specular", "_spec", "_gloss"],
  roughness: ["_r", "_roughness", "_rough"],
};
/** @typedef {keyof typeof SUFFIXES} Role */
const ROLES = /** @type {Role[]} */ (Object.keys(SUFFIXES));
const PACKINGS = ["xyz", "rg", "ag", "rrrg", "oct"];

const VERTEX = /* glsl */ `
uniform vec2 repeats;
out vec2 place;
out vec3 world, outwards;
void main() {
  place = vec2(uv.x, 1.0 - uv.y) * repeats;
  world = position;
  outwards = normal;
  gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1);
}`;

const FRAGMENT = /* glsl */ `
#include <common>
uniform sampler2D albedoMap, normalMap, specularMap, roughnessMap;
uniform bool albedoIsOn, normalIsOn, specularIsOn, roughnessIsOn, albedoIsGray, specularIsGray;
uniform int packing;
uniform float green, roughness, specularWithout;
uniform vec3 lamp;
in vec2 place;
in vec3 world, outwards;

vec3 unpackNormal(vec4 texel) {
  vec4 c = 2.0 * texel - 1.0;
  if (packing == 0) return c.xyz;
  vec2 xy = packing == 2 ? c.ag : packing == 3 ? c.ra : c.rg;
  if (packing < 4) return vec3(xy, sqrt(max(0.0, 1.0 - dot(xy, xy))));
  float z = 1.0 - abs(xy.x) - abs(xy.y);
  return vec3(z < 0.0 ? (1.0 - abs(xy.yx)) * sign(xy) : xy, z);
}

void main() {
  // On both shapes, up the image is towards +Y.
  vec3 n = normalize(outwards);
  vec3 right = normalize(vec3(n.z, 0, -n.x) + vec3(1e-6, 0, 0));
  if (normalIsOn) {
    n = normalize(mat3(right, green * cross(n, right), n) * unpackNormal(texture(normalMap, place)));
  }
  vec3 albedo = albedoIsOn ? texture(albedoMap, place).rgb : vec3(0.25);
  vec3 specular = specularIsOn ? texture(specularMap, place).rgb : vec3(specularWithout);
  if (albedoIsGray) albedo = albedo.rrr;
  if (specularIsGray) specular = specular.rrr;
  float alpha2 = pow4(max(roughnessIsOn ? texture(roughnessMap, place).r : roughness, 0.08));

  // Lambert, and GGX with Kelemen's visibility.
  vec3 l = normalize(lamp - world);
  vec3 h = normalize(l + normalize(cameraPosition - world));
  float spread = alpha2 / pow2(pow2(saturate(dot(n, h))) * (alpha2 - 1.0) + 1.0);
  vec3 reflected = albedo + specular * spread * 0.25 / max(pow2(dot(l, h)), 0.05);
  float light = 4.0 * saturate(dot(n, l)) / (1.0 + dot(lamp - world, lamp - world));
  gl_FragColor = vec4(0.12 * albedo + light * reflected, 1);
  #include <tonemapping_fragment>
  #include <colorspace_fragment>
}`;

/** @param {string} stem */
function splitName(stem) {
  const suffix = /_[^_]*$/.exec(stem)?.[0] ?? "";
  const role = ROLES.find((each) => SUFFIXES[each].includes(suffix.toLowerCase()));
  return { role: role ?? "albedo", base: role ? stem.slice(0, stem.length - suffix.length) : stem };
}

/**
 * @param {string} path
 * @param {TextureFile} file
 * @returns {Role}
 */
export function roleOf(path, file) {
  return file.metadata.has("KilnNormalPacking") ? "normal" : splitName(partsOf(path).stem).role;
}

/**
 * The file, and those beside it whose names say that they belong to it.
 *
 * @param {Visit} visit
 * @param {TextureFile} file
 * @param {Role} own
 */
async function readSet(visit, file, own) {
  const { folder, stem, extension } = partsOf(visit.path);
  /** @type {Map<Role, {name: string, file: TextureFile, texture: THREE.Texture}>} */
  const maps = new Map();
  for (const role of ROLES) {
    const names = [extension, ...TEXTURE_EXTENSIONS].flatMap((ending) =>
      SUFFIXES[role].map((suffix) => `${folder}${splitName(stem).base}${suffix}.${ending}`),
    );
    const path =
      role === own
        ? visit.path
        : names.find((each) => each !== visit.path && visit.files.find(each));
    if (!path) continue;
    const { name } = partsOf(path);
    try {
      const map = role === own ? file : await readTexture(visit, path);
      const options = { isSrgb: role === "albedo", repeats: true };
      const texture = createTexture(visit.renderer, fitsBlocks(map) ? map : imageOf(map), options);
      if (!fitsBlocks(map))
        visit.panel.note(`${name} is drawn without mips: its sides are no whole blocks.`);
      if (map.levels[0][0] instanceof ImageBitmap || map.container === "TGA") {
        Object.assign(texture, {
          generateMipmaps: true,
          mipmaps: [],
          minFilter: THREE.LinearMipmapLinearFilter,
        });
      }
      texture.anisotropy = 8;
      maps.set(role, { name, file: map, texture });
    } catch (error) {
      if (role === own) throw error;
      visit.panel.note(`${name} is left out. ${messageOf(error)}`);
    }
  }
  return maps;
}

/**
 * @param {Visit} visit
 * @param {TextureFile} file
 * @returns {Promise<View>}
 */
export async function showSurface(visit, file) {
  const { panel } = visit;
  const own = /** @type {Role} */ (
    panel.reopeningChoice("Use as", ROLES, roleOf(visit.path, file))
  );
  const maps = await readSet(visit, file, own);

  const lamp = new THREE.Mesh(
    new THREE.SphereGeometry(0.025),
    new THREE.MeshBasicMaterial({ color: 0xfff2d0 }),
  );
  /** @type {Record<string, THREE.IUniform>} */
  const uniforms = { lamp: { value: lamp.position } };
  /** @type {(name: string, value: unknown) => void} */
  const set = (name, value) => void ((uniforms[name] ??= { value }).value = value);
  // Beside a specular map, the surface without it is matte, as in the engines that use one.
  set("specularWithout", maps.has("specular") ? 0 : 0.04);
  for (const role of ROLES) {
    set(`${role}Map`, maps.get(role)?.texture ?? null);
    set(`${role}IsOn`, false);
    set(`${role}IsGray`, (maps.get(role)?.file.format.channels ?? 3) < 3);
  }
  const material = new THREE.ShaderMaterial({
    uniforms,
    vertexShader: VERTEX,
    fragmentShader: FRAGMENT,
  });
  /** @type {THREE.Mesh} */
  const mesh = new THREE.Mesh(undefined, material);
  const longer = Math.max(file.width, file.height);
  const plane = visit.own(
    new THREE.PlaneGeometry((2 * file.width) / longer, (2 * file.height) / longer),
  );
  const ball = visit.own(new THREE.SphereGeometry(0.9, 64, 32));
  let tiles = 1;
  const tile = () =>
    set(
      "repeats",
      new THREE.Vector2(...(mesh.geometry === ball ? [4, 2] : [1, 1])).multiplyScalar(tiles),
    );
  panel.choice("Shape", ["Plane", "Ball"], (_, i) => ((mesh.geometry = [plane, ball][i]), tile()));
  panel.slider("Tiles", { min: 1, max: 16, step: 1, text: String }, (n) => ((tiles = n), tile()));

  panel.heading("Maps");
  for (const [role, { name }] of maps) {
    panel.toggle(
      role[0].toUpperCase() + role.slice(1),
      true,
      (isOn) => set(`${role}IsOn`, isOn),
      name,
    );
  }
  if (maps.has("roughness")) set("roughness", 0.5);
  else panel.slider("Rough", { value: 0.5 }, (value) => set("roughness", value));
  const normals = maps.get("normal")?.file;
  if (normals) {
    const packing =
      normals.metadata.get("KilnNormalPacking") ?? (normals.format.channels === 2 ? "rg" : "xyz");
    panel.choice(
      "Packed as",
      PACKINGS,
      (_, i) => set("packing", i),
      PACKINGS.includes(packing) ? packing : "xyz",
    );
    panel.choice("Green", ["OpenGL", "DirectX"], (_, i) => set("green", 1 - 2 * i));
  }

  panel.heading("Lamp");
  let [degrees, height, moves] = [0, 0, false];
  const text = (/** @type {number} */ n) => `${n.toFixed(0)}°`;
  const angle = panel.slider("Angle", { max: 360, value: 135, text }, (n) => (degrees = n));
  panel.slider("Height", { min: 0.1, max: 2, value: 0.9 }, (n) => (height = n));
  panel.toggle("Circling", visit.plays, (isOn) => (moves = isOn));

  visit.caption("Drag to turn, scroll to zoom");
  const { camera } = visit.cameraAround(
    "surface",
    new THREE.Vector3(),
    1.2,
    new THREE.Vector3(0, 0, 1),
  );
  /** @type {View} */
  const view = {
    scene: new THREE.Scene().add(mesh, lamp),
    camera,
    toneMapping: THREE.LinearToneMapping,
    update(seconds) {
      if (moves) angle.show((degrees = (degrees + 60 * seconds) % 360));
      const [radians, lift] = [THREE.MathUtils.degToRad(degrees), mesh.geometry === ball ? 0.7 : 0];
      lamp.position.set(0.6 * Math.cos(radians), 0.6 * Math.sin(radians), height + lift);
      return moves;
    },
  };
  panel.exposure((factor) => (view.exposure = factor));
  return view;
}

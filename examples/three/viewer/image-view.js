// A texture's stored values: its mips, faces and channels.
import * as THREE from "three";

import { sideAt } from "../texture-file.js";
import { createTexture, fitsBlocks, imageOf, requireSupport } from "../textures.js";
import { readTexel } from "./probe.js";

/** @import { TextureFile } from "../texture-file.js" */
/** @import { View } from "./stage.js" */
/** @import { Visit } from "./visit.js" */

/** The column and row of +X, -X, +Y, -Y, +Z and -Z. */
// prettier-ignore
const CROSS = [[2, 1], [0, 1], [1, 0], [1, 2], [1, 1], [3, 1]];

const VERTEX = /* glsl */ `
out vec2 place;
void main() {
  place = vec2(uv.x, 1.0 - uv.y);
  gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1);
}`;

const FRAGMENT = /* glsl */ `
uniform sampler2D image;
uniform vec2 size;
uniform mat4 channels;  // With fill, from a texel to what is shown.
uniform vec4 fill;
uniform float exposure;
uniform bool isLight, isBottomUp;
in vec2 place;

vec3 shown(vec2 at, vec3 behind) {
  if (isBottomUp) at.y = 1.0 - at.y;
  vec4 texel = channels * texelFetch(image, ivec2(clamp(at * size, vec2(0), size - 1.0)), 0) + fill;
  texel.rgb = clamp(texel.rgb * exposure, 0.0, 1.0);
  if (isLight) texel = sRGBTransferOETF(texel);
  return mix(behind, texel.rgb, clamp(texel.a, 0.0, 1.0));
}

void main() {
  vec2 square = floor(gl_FragCoord.xy / 8.0);
  vec3 behind = vec3(0.3 + 0.1 * mod(square.x + square.y, 2.0));
  // Where texels are smaller than pixels, a pixel is the mean of several.
  vec2 pixel = fwidth(place);
  float taps = clamp(ceil(pixel.x * size.x - 0.01), 1.0, 4.0);
  vec3 sum = vec3(0);
  for (float y = 0.5; y < taps; ++y) {
    for (float x = 0.5; x < taps; ++x) sum += shown(place + (vec2(x, y) / taps - 0.5) * pixel, behind);
  }
  gl_FragColor = vec4(sum / (taps * taps), 1);
}`;

/**
 * Where each image goes, in texels of level 0, with y downwards.
 *
 * @param {TextureFile} file
 * @param {{level: number, index: number, isTiled: boolean}} state Level -1 is all, side by side.
 */
function layOut(file, { level, index, isTiled }) {
  const isCube = file.shape === "cube";
  const [columns, rows] = isCube ? [4, 3] : isTiled ? [3, 3] : [1, 1];
  const cells = isCube
    ? CROSS
    : [...Array(columns * rows).keys()].map((i) => [i % 3, Math.floor(i / 3)]);
  const gap = Math.max(columns * file.width, rows * file.height) / 100;
  let top = 0;
  return (level < 0 ? [...file.levels.keys()] : [level]).flatMap((each) => {
    const [width, height] = [file.width, file.height].map((n) => (level < 0 ? sideAt(n, each) : n));
    const isBeside = level < 0 && each > 0;
    const [x, y] = isBeside ? [columns * file.width + gap, top] : [0, 0];
    if (isBeside) top += rows * height + gap;
    const slice = Math.min(
      file.shape === "volume" ? index >> each : index,
      file.levels[each].length - 1,
    );
    return cells.map(([column, row], face) => ({
      level: each,
      index: isCube ? face : slice,
      box: new THREE.Box2(
        new THREE.Vector2(x + column * width, y + row * height),
        new THREE.Vector2(x + (column + 1) * width, y + (row + 1) * height),
      ),
    }));
  });
}

/**
 * @param {TextureFile} file
 * @returns {Record<string, string>} For each button, what goes to red, green, blue and alpha.
 */
function swizzlesOf({ format: { channels }, metadata }) {
  if (channels === 1) return { R: "rrr1" };
  if (metadata.get("KTXswizzle") === "rrrg") return { All: "rrrg", R: "rrr1", G: "ggg1" };
  if (channels === 2) return { RG: "rg01", R: "rrr1", G: "ggg1" };
  const alone = { R: "rrr1", G: "ggg1", B: "bbb1" };
  return channels === 3
    ? { RGB: "rgb1", ...alone }
    : { All: "rgba", RGB: "rgb1", ...alone, A: "aaa1" };
}

/**
 * @param {Visit} visit
 * @param {TextureFile} file
 * @returns {View}
 */
export function showImage(visit, file) {
  const { panel, renderer, surface } = visit;
  const { levels, format, shape } = file;
  requireSupport(renderer, file);
  const uniforms = {
    channels: { value: new THREE.Matrix4() },
    fill: { value: new THREE.Vector4() },
    exposure: { value: 1 },
    isLight: { value: false },
    isBottomUp: { value: /u/.test(file.metadata.get("KTXorientation") ?? "") },
  };
  /** @type {Map<string, THREE.ShaderMaterial>} */
  const materials = new Map();
  /** @type {(level: number, index: number) => THREE.ShaderMaterial} */
  const materialOf = (level, index) => {
    const material =
      materials.get(`${level} ${index}`) ??
      new THREE.ShaderMaterial({
        uniforms: {
          ...uniforms,
          image: { value: createTexture(renderer, imageOf(file, level, index), { isSrgb: false }) },
          size: { value: new THREE.Vector2(sideAt(file.width, level), sideAt(file.height, level)) },
        },
        vertexShader: VERTEX,
        fragmentShader: FRAGMENT,
      });
    materials.set(`${level} ${index}`, visit.own(material));
    return material;
  };

  const scene = new THREE.Scene();
  const square = visit.own(new THREE.PlaneGeometry().translate(0.5, -0.5, 0));
  const state = { level: 0, index: 0, isTiled: false };
  const whole = new THREE.Box2();
  /** @type {ReturnType<typeof layOut>} */
  let placed = [];
  /** @param {Partial<typeof state>} change */
  const arrange = (change) => {
    placed = layOut(file, Object.assign(state, change));
    whole.makeEmpty();
    for (const { box } of placed) whole.union(box);
    const centre = whole.getCenter(new THREE.Vector2());
    scene.clear();
    for (const {
      level,
      index,
      box: { min, max },
    } of placed) {
      const mesh = new THREE.Mesh(square, materialOf(level, index));
      mesh.position.set(min.x - centre.x, centre.y - min.y, 0);
      mesh.scale.set(max.x - min.x, max.y - min.y, 1);
      scene.add(mesh);
    }
  };

  const swizzles = swizzlesOf(file);
  panel.choice("Channels", Object.keys(swizzles), (name) => {
    const picks = [...swizzles[name]];
    uniforms.channels.value.fromArray(
      [..."rgba"].flatMap((from) => picks.map((to) => +(to === from))),
    );
    uniforms.fill.value.fromArray(picks.map((pick) => +(pick === "1")));
    uniforms.isLight.value = format.isFloat && format.channels > 2 && name !== "A";
  });
  if (levels.length > 1) {
    const text = (/** @type {number} */ level) => (level < 0 ? "all" : `${level}`);
    panel.slider("Mip", { min: -1, max: levels.length - 1, step: 1, text }, (level) =>
      arrange({ level }),
    );
  }
  if (shape === "volume" || shape === "array") {
    const range = { max: levels[0].length - 1, step: 1, text: String };
    panel.slider(shape === "volume" ? "Slice" : "Layer", range, (index) => arrange({ index }));
  }
  panel.exposure((factor) => (uniforms.exposure.value = factor));
  if (shape === "cube") arrange({});
  else panel.toggle("Tiled", false, (isTiled) => arrange({ isTiled }));
  if (!fitsBlocks(file))
    panel.note("Its sides are no whole blocks, which WebGL and Direct3D refuse. See --fit-blocks.");

  const camera = new THREE.OrthographicCamera();
  camera.position.z = 1;
  Object.assign(visit.orbit("image", camera, new THREE.Vector3()), {
    enableRotate: false,
    zoomToCursor: true,
    zoomSpeed: 2,
    minZoom: 0.25,
    maxZoom: Math.max(file.width, file.height),
    mouseButtons: { LEFT: THREE.MOUSE.PAN, MIDDLE: THREE.MOUSE.PAN },
    touches: { ONE: THREE.TOUCH.PAN, TWO: THREE.TOUCH.DOLLY_PAN },
  });

  const isBytes = !format.isFloat && format.type === THREE.UnsignedByteType;
  visit.caption("Drag to move, scroll to zoom, point to read a texel");
  surface.addEventListener("pointermove", ({ offsetX, offsetY, buttons }) => {
    if (buttons !== 0) return;
    const [u, v] = [offsetX / surface.clientWidth, offsetY / surface.clientHeight];
    const world = new THREE.Vector3(2 * u - 1, 1 - 2 * v, 0).unproject(camera);
    const at = whole.getCenter(new THREE.Vector2()).add({ x: world.x, y: -world.y });
    const hit = placed.find(({ box }) => box.containsPoint(at));
    if (!hit) return visit.caption("");
    const { image, size } = materialOf(hit.level, hit.index).uniforms;
    const [width, height] = size.value;
    hit.box.getParameter(at, at);
    const x = Math.min(Math.floor(at.x * width), width - 1);
    const y = Math.min(Math.floor(at.y * height), height - 1);
    const values = readTexel(
      renderer,
      image.value,
      x,
      uniforms.isBottomUp.value ? height - 1 - y : y,
    )
      .slice(0, format.channels)
      .map(
        (value, i) => `${"RGBA"[i]} ${isBytes ? Math.round(255 * value) : +value.toPrecision(4)}`,
      );
    visit.caption(`Mip ${hit.level}, ${width} × ${height} · ${x}, ${y} · ${values.join(" ")}`);
  });

  return {
    scene,
    camera,
    resize(width, height) {
      const size = whole.getSize(new THREE.Vector2());
      const scale = 0.55 * Math.max(size.x / width, size.y / height);
      const [right, top] = [width * scale, height * scale];
      Object.assign(camera, { left: -right, right, top, bottom: -top }).updateProjectionMatrix();
    },
  };
}

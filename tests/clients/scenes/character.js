// The demo's character in mid-stride, played by the example, against its source as three.js itself
// morphs and skins it.
import * as THREE from "three";

import { playGeomorphs } from "../../../examples/three/geomorph.js";
import { load, pose } from "./cast.js";
import { orthographicCamera, render } from "./drawing.js";
import { changed, DEMO, largest, mean, SOURCES } from "./pictures.js";

/** @import { Picture } from "./pictures.js" */

const LAST_LEVEL = 9;
const MIDDLE = new THREE.Vector3(0, 0.93, 0);
const FRONT = orthographicCamera(MIDDLE, new THREE.Vector3(2, 0.3, 3), 1, 0.5);
/** Junctions lie level, so it takes a steep view to look into a gap. */
const STEEP = orthographicCamera(MIDDLE, new THREE.Vector3(2, -4, 3), 0.7, 0.7);

/**
 * @param {string} url
 * @param {number} time In the clip "Walk".
 */
const loadPosed = async (url, time, morph = 0.8) => pose(await load(url), time, morph);

/**
 * @param {{scene: THREE.Object3D}} gltf
 * @param {THREE.Material | null} overrideMaterial
 */
function draw({ scene }, overrideMaterial = null) {
  const lamp = new THREE.DirectionalLight("white", 2.5);
  lamp.position.set(-1, 2, 3);
  const stage = new THREE.Scene().add(scene, lamp, new THREE.AmbientLight("white", 0.6));
  return render(Object.assign(stage, { overrideMaterial }), FRONT, 188, 376);
}

/**
 * The silhouettes' intersection over their union.
 *
 * @param {Picture} a
 * @param {Picture} b
 */
function overlap(a, b) {
  /** @param {(a: number, b: number) => number} pick */
  const area = (pick) => mean(a.map((color, x, y) => pick(color[3], b.at(x, y)[3])));
  return area(Math.min) / area(Math.max);
}

/**
 * The area, in pixels, that shows the figure's inside. It is closed, so that takes a crack or a fold.
 * Rounding to the raster turns over a few triangles that are seen edge on, whatever the resolution.
 * With 16 samples in a pixel those weigh little, while a true gap keeps its area.
 *
 * @param {{scene: THREE.Object3D}} gltf
 */
function insideArea({ scene }) {
  const overrideMaterial = new THREE.ShaderMaterial({
    side: THREE.DoubleSide,
    fragmentShader: "void main() { gl_FragColor = vec4(!gl_FrontFacing, 0, 0, 1); }",
  });
  const stage = Object.assign(new THREE.Scene().add(scene), { overrideMaterial });
  const { data } = render(stage, STEEP, 4 * 280, 4 * 400);
  return data.filter((value, i) => i % 4 === 0 && value > 0).length / 16;
}

/**
 * Normals play no part here. Kiln snaps them along junctions, which changes the lit pixels there.
 *
 * @param {{scene: THREE.Object3D}} gltf
 */
function drawUnlit(gltf) {
  const { material } = /** @type {THREE.Mesh} */ (gltf.scene.getObjectByProperty("isMesh", true));
  const { map } = /** @type {THREE.MeshStandardMaterial} */ (material);
  return draw(gltf, new THREE.MeshBasicMaterial({ map }));
}

export async function measure() {
  const original = await loadPosed(SOURCES + "characters/figure.glb", 0.2);
  const source = draw(original).show("The source");
  const figure = await loadPosed(DEMO + "characters/figure.glb", 0.2);
  const unlit = changed(drawUnlit(original), drawUnlit(figure));
  const unaided = draw(figure);
  const withLods = draw(await loadPosed(DEMO + "characters/figure_lods.glb", 0.2));

  const setDetail = await playGeomorphs(figure);
  /** @type {(level: number) => Picture} */
  const drawAt = (level) => {
    setDetail(level / LAST_LEVEL);
    return draw(figure);
  };
  const steps = Array.from({ length: LAST_LEVEL }, (_, level) => {
    const [start, middle, end, next] = [1e-6, 0.5, 1 - 1e-6, 1 + 1e-6].map((t) =>
      drawAt(level + t),
    );
    if (level % 2 === 0) middle.show(`Level ${level + 0.5}`);
    setDetail((level + 0.5) / LAST_LEVEL);
    return {
      pop: changed(end, next),
      slide: Math.min(changed(start, middle), changed(middle, end)),
      inside: insideArea(figure),
    };
  });

  const far = draw(await loadPosed(DEMO + "characters/figure_far.glb", 0)).show("The crowd's mesh");
  const firstFrame = draw(await loadPosed(SOURCES + "characters/figure.glb", 0, 0));
  return [
    { what: "pixels changed from the source, unlit", value: unlit, most: 0.0005 },
    { what: "pixels changed from the source, lit", value: changed(source, unaided), most: 0.01 },
    {
      what: "pixels changed by the MSFT_lod file",
      value: changed(unaided, withLods),
      most: 0.0005,
    },
    { what: "pixels changed by the player", value: changed(unaided, drawAt(0)), most: 0.0005 },
    { what: "pixels that pop, at worst", value: largest(steps.map(({ pop }) => pop)), most: 0.001 },
    {
      what: "pixels that slide in half a level, at least",
      value: Math.min(...steps.map(({ slide }) => slide)),
      least: 0.005,
    },
    {
      what: "pixels of the inside",
      value: largest(steps.map(({ inside }) => inside)),
      most: 0.5,
    },
    {
      what: "overlap of the last level",
      value: overlap(source, drawAt(LAST_LEVEL).show("The last level")),
      least: 0.85,
    },
    { what: "overlap of the crowd's mesh", value: overlap(firstFrame, far), least: 0.75 },
  ];
}

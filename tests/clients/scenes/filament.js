// The filament preset in Filament's own web build, against the source.
import { Vector3 } from "three";

import { BAKED, largest, mean, Picture, relativeError } from "./pictures.js";
import { skyToward } from "./sky.js";

const SIDE = 128;
const AHEAD = new Vector3(-1, 0, -1).normalize();
const RIGHT = new Vector3(1, 0, -1).normalize();

/**
 * Its script is no module, and its declarations lack much of what it has.
 *
 * @param {string[]} urls
 * @returns {Promise<any>}
 */
async function startFilament(urls) {
  const src = "/tests/clients/node_modules/filament/filament.js";
  await new Promise((onload, onerror) =>
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror })),
  );
  const { Filament } = /** @type {any} */ (window);
  await new Promise((resolve) => Filament.init(urls, resolve));
  return /** @type {any} */ (window).Filament;
}

/**
 * Looks towards the sun, with a right angle of view, and writes linear light into 8 bits.
 *
 * @param {any} Filament
 * @param {string} url
 */
function drawSky(Filament, url) {
  const canvas = Object.assign(document.createElement("canvas"), { width: SIDE, height: SIDE });
  const engine = Filament.Engine.create(canvas);
  const scene = engine.createScene();
  scene.setSkybox(engine.createSkyFromKtx1(url));

  const camera = engine.createCamera(Filament.EntityManager.get().create());
  camera.setProjectionFov(90, 1, 0.1, 10, Filament.Camera$Fov.VERTICAL);
  camera.lookAt([0, 0, 0], AHEAD.toArray(), [0, 1, 0]);
  // At ISO 100 the exposure is seconds / (1.2 aperture^2), and a sky has 30,000 lux by default.
  camera.setExposure(16, (1.2 * 16 ** 2) / 30000, 100);

  const view = engine.createView();
  view.setScene(scene);
  view.setCamera(camera);
  view.setViewport([0, 0, SIDE, SIDE]);
  view.setPostProcessingEnabled(false);
  engine.createRenderer().render(engine.createSwapChain(), view);
  return Picture.copy(canvas);
}

export async function measure() {
  const names = ["filament.ktx", "filament_packed.ktx"];
  const Filament = await startFilament(names.map((name) => BAKED + name));

  // The preset puts the source's centre along +Z, as cmgen does.
  const expected = Picture.of(SIDE, SIDE, (x, y) => {
    const seen = AHEAD.clone()
      .setY(1 - (2 * y + 1) / SIDE)
      .addScaledVector(RIGHT, (2 * x + 1) / SIDE - 1)
      .normalize();
    return skyToward(new Vector3(seen.z, seen.y, -seen.x));
  })
    .curved((light) => Math.min(light, 1))
    .show("The source");
  const skies = names.flatMap((name) => {
    const drawn = drawSky(Filament, BAKED + name).show(name);
    const errors = drawn.map((color, x, y) => relativeError(color, expected.at(x, y)));
    const sun = expected.map(([red], x, y) => (red === 1 ? [drawn.at(x, y)[0]] : [])).flat();
    return [
      { what: `${name} against the source, mean`, value: mean(errors), most: 0.05 },
      { what: `${name}, red where the sun is`, value: mean(sun), least: 0.9 },
    ];
  });

  const bundle = new Filament.Ktx1Bundle(Filament.Buffer(Filament.assets[BAKED + names[0]]));
  const embedded = bundle.getMetadata("sh").split(/\s/);
  /** @type {{coefficients: number[][]}} */
  const { coefficients } = await (await fetch(BAKED + "filament.json")).json();
  const errors = coefficients.flat().map((value, i) => Math.abs(value - parseFloat(embedded[i])));
  return [...skies, { what: "the key sh against --sh", value: largest(errors), most: 1e-6 }];
}

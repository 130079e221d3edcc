// All that belongs to one opening of one file. It is made out of sight, and then takes the place of
// the last, so a reload does not flicker.
import { Material, PerspectiveCamera, ShaderMaterial, SkinnedMesh, Texture } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

import { element } from "./dom.js";
import { Files, partsOf } from "./library.js";
import { Panel } from "./panel.js";

/** @import { Camera, Mesh, Object3D, Vector3 } from "three" */
/** @import { KTX2Loader } from "three/addons/loaders/KTX2Loader.js" */
/** @import { Library } from "./library.js" */
/** @import { Settings } from "./panel.js" */
/** @import { Stage } from "./stage.js" */

/**
 * @typedef {object} Page
 * @property {Library} library
 * @property {Stage} stage
 * @property {KTX2Loader} ktx2
 * @property {() => void} reopen
 */

/** @param {Material} material */
function disposeMaterial(material) {
  const uniforms = material instanceof ShaderMaterial ? Object.values(material.uniforms) : [];
  for (const value of [...Object.values(material), ...uniforms.map(({ value }) => value)]) {
    if (value instanceof Texture) value.dispose();
  }
  material.dispose();
}

export class Visit {
  /** Lies over the canvas, and takes the mouse and the keys. */
  surface = element("div", { tabIndex: 0 });
  /** Whether things start to move by themselves. */
  plays = !matchMedia("(prefers-reduced-motion)").matches;
  #caption = this.surface.appendChild(element("p"));
  /** @type {Set<{dispose(): void}>} */
  #owned = new Set();

  /**
   * @param {Page} page
   * @param {string} path
   * @param {Settings} settings
   */
  constructor({ library, stage, ktx2, reopen }, path, settings) {
    this.path = path;
    this.settings = settings;
    this.files = new Files(library);
    this.renderer = stage.renderer;
    this.ktx2 = ktx2;
    this.redraw = () => stage.redraw();
    this.panel = new Panel(settings, this.redraw, reopen);
    this.panel.element.append(element("h2", {}, partsOf(path).name));
    this.size = this.files.find(path)?.size ?? 0;
  }

  /** @param {string} text For the corner of the picture. */
  caption(text) {
    this.#caption.textContent = text;
  }

  /**
   * @template {{dispose(): void}} T
   * @param {T} thing To free at the end. A material takes its textures along.
   */
  own(thing) {
    this.#owned.add(thing);
    return thing;
  }

  /** @param {Object3D} root */
  ownAll(root) {
    root.traverse((object) => {
      if (object instanceof SkinnedMesh) this.own(object.skeleton);
      if (!("geometry" in object)) return;
      const { geometry, material } = /** @type {Mesh} */ (object);
      for (const thing of [geometry, material].flat()) this.own(thing);
    });
  }

  /**
   * @param {string} name Under which the camera's place is kept.
   * @param {Camera & {zoom: number}} camera
   * @param {Vector3} target
   */
  orbit(name, camera, target) {
    const controls = this.own(new OrbitControls(camera));
    const kept = this.settings.get(`camera ${name}`);
    controls.target.copy(kept?.target ?? target);
    if (kept) camera.position.copy(kept.position);
    if (kept) camera.zoom = kept.zoom;
    controls.update();
    controls.addEventListener("change", () => {
      const { position, zoom } = camera;
      this.settings.set(`camera ${name}`, { position, zoom, target: controls.target });
      this.redraw();
    });
    controls.connect(this.surface);
    return controls;
  }

  /**
   * A camera that circles a ball, and starts with all of that in view.
   *
   * @param {string} name
   * @param {Vector3} centre
   * @param {number} radius
   * @param {Vector3} direction From the centre.
   */
  cameraAround(name, centre, radius, direction, degrees = 40) {
    const camera = new PerspectiveCamera(degrees, 1, radius / 100, radius * 200);
    const { clientWidth, clientHeight } = this.renderer.domElement;
    const slope =
      Math.tan((degrees * Math.PI) / 360) * Math.min(1, clientWidth / clientHeight || 1);
    camera.position
      .copy(direction)
      .setLength(radius / Math.sin(Math.atan(slope)))
      .add(centre);
    const controls = this.orbit(name, camera, centre);
    controls.maxDistance = radius * 100;
    return { camera, controls };
  }

  dispose() {
    for (const thing of this.#owned) {
      if (thing instanceof Material) disposeMaterial(thing);
      else thing.dispose();
    }
  }
}

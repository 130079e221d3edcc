// The canvas. It draws only when something has changed, or moves.
import { NoToneMapping, PerspectiveCamera, WebGLRenderer } from "three";

/** @import { Camera, Scene, ToneMapping } from "three" */

/**
 * @typedef {object} View
 * @property {Scene} scene
 * @property {Camera} camera
 * @property {ToneMapping} [toneMapping]
 * @property {number} [exposure]
 * @property {(width: number, height: number) => void} [resize]
 * @property {(seconds: number) => boolean} [update] Before each frame. Returns whether it wants another.
 * @property {() => void} [drawn] After each frame.
 */

/** So that a slow frame, or a hidden tab, makes nothing jump. */
const LONGEST_STEP = 0.1;

export class Stage {
  /** @type {View | undefined} */
  #view;
  #request = 0;
  /** @type {number | undefined} */
  #lastFrame;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true });
    this.renderer.setClearColor(0x1b1c1f);
    this.renderer.shadowMap.enabled = true;
    this.#fit();
    new ResizeObserver(() => this.#fit() && this.#draw()).observe(canvas);
    canvas.addEventListener("webglcontextrestored", () => this.redraw());
  }

  /** @param {View | undefined} view Its first frame is drawn at once. */
  show(view) {
    this.#view = view;
    this.#lastFrame = undefined;
    this.#draw();
  }

  redraw() {
    this.#request ||= requestAnimationFrame(() => this.#draw());
  }

  /** Returns whether the size has changed. */
  #fit() {
    const { clientWidth, clientHeight, width, height } = this.renderer.domElement;
    const [x, y] = [clientWidth, clientHeight].map((n) => Math.floor(n * devicePixelRatio));
    if (x === width && y === height) return false;
    this.renderer.setDrawingBufferSize(clientWidth, clientHeight, devicePixelRatio);
    return true;
  }

  #draw() {
    cancelAnimationFrame(this.#request);
    this.#request = 0;
    const [view, renderer, now] = [this.#view, this.renderer, performance.now() / 1000];
    const { clientWidth, clientHeight } = renderer.domElement;
    if (!view || clientWidth * clientHeight === 0) return;
    if (view.camera instanceof PerspectiveCamera) {
      view.camera.aspect = clientWidth / clientHeight;
      view.camera.updateProjectionMatrix();
    }
    view.resize?.(clientWidth, clientHeight);
    const moves = view.update?.(Math.min(now - (this.#lastFrame ?? now), LONGEST_STEP));
    renderer.toneMapping = view.toneMapping ?? NoToneMapping;
    renderer.toneMappingExposure = view.exposure ?? 1;
    renderer.render(view.scene, view.camera);
    view.drawn?.();
    this.#lastFrame = moves ? now : undefined;
    if (moves) this.redraw();
  }
}

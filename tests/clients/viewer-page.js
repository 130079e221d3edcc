// The viewer, as the tests use it: a folder of their own, scripts/view.sh on it, and the page.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { root } from "./browser.js";

/** @import { Page } from "playwright-core" */

export const folder = join(root, "build/clients/viewer");
export const bin = join(root, "build/bin/kiln");

/** @param {string[]} words */
export const kiln = (...words) =>
  execFileSync(bin, [...words, "-q"], { cwd: folder, encoding: "utf8" });

/** @type {(name: string, bytes: string | Uint8Array) => void} */
export function write(name, bytes) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), bytes);
}

/** @type {(name: string, width: number, height: number, rgb: (x: number, y: number) => number[]) => void} */
export function writeTga(name, width, height, rgb) {
  const texels = Array.from({ length: width * height }, (_, i) =>
    rgb(i % width, Math.floor(i / width)).toReversed(),
  );
  const header = [0, 0, 2, ...Array(9).fill(0), width, 0, height, 0, 24, 0x20];
  write(name, new Uint8Array([...header, ...texels.flat()]));
}

export async function startServer() {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const server = spawn(join(root, "scripts/view.sh"), [folder, "0"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [greeting] = await once(server.stdout, "data");
  return { url: /http:\S+/.exec(greeting)?.[0] ?? "", stop: () => server.kill() };
}

export class Viewer {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
  }

  /** @param {string} url */
  async start(url) {
    await this.page.addInitScript(() => {
      // So that the canvas can be read at any time. Each frame begins by clearing it.
      const { getContext } = HTMLCanvasElement.prototype;
      Reflect.set(
        HTMLCanvasElement.prototype,
        "getContext",
        /** @this {HTMLCanvasElement} */ function (/** @type {string} */ kind, options = {}) {
          return getContext.call(this, kind, {
            ...options,
            preserveDrawingBuffer: true,
            antialias: false,
          });
        },
      );
      const { clear } = WebGL2RenderingContext.prototype;
      WebGL2RenderingContext.prototype.clear = function (mask) {
        performance.mark("frame");
        clear.call(this, mask);
      };
    });
    await this.page.emulateMedia({ reducedMotion: "reduce" });
    await this.page.setViewportSize({ width: 640, height: 260 });
    await this.page.goto(url);
    await this.settle();
  }

  /** Waits until the file is loaded, and what has been changed is drawn. */
  settle() {
    return this.page.evaluate(async () => {
      do await new Promise(requestAnimationFrame);
      while (document.querySelector("main")?.ariaBusy === "true");
    });
  }

  /** @param {string} path */
  async open(path) {
    await this.page.waitForFunction((path) => {
      const row = [...document.querySelectorAll("button")].find(({ title }) => title === path);
      row?.click();
      return Boolean(row);
    }, path);
    await this.settle();
  }

  /** @type {(label: string, value: string | number | boolean) => Promise<void>} */
  async set(label, value) {
    const control = this.page.locator("aside").getByLabel(label, { exact: true });
    if (typeof value === "boolean") await control.setChecked(value, { force: true });
    else if (typeof value === "number") await control.fill(`${value}`);
    else if (await control.evaluate((each) => each.matches("select")))
      await control.selectOption(value);
    else await control.getByText(value, { exact: true }).dispatchEvent("click");
    await this.settle();
  }

  /** @param {string} label */
  fact(label) {
    return this.page
      .locator("output")
      .and(this.page.getByLabel(label, { exact: true }))
      .innerText();
  }

  async message() {
    return (await this.page.locator("#message").textContent()) ?? "";
  }

  frames() {
    return this.page.evaluate(() => performance.getEntriesByName("frame").length);
  }

  /**
   * The numbers that the page shows for the texel at a place on the canvas.
   *
   * @type {(u: number, v: number) => Promise<number[]>}
   */
  async texel(u, v) {
    const caption = await this.page.evaluate(
      ([u, v]) => {
        const surface = /** @type {HTMLElement} */ (document.querySelector("#surface > div"));
        const { x, y, width, height } = surface.getBoundingClientRect();
        surface.dispatchEvent(
          new PointerEvent("pointermove", { clientX: x + u * width, clientY: y + v * height }),
        );
        return surface.innerText;
      },
      [u, v],
    );
    return [...caption.matchAll(/\b[RGBA] (\S+)/g)].map(([, value]) => Number(value));
  }

  /**
   * A part of the canvas, by default all: its mean colour, and the spread of its pixels.
   *
   * @param {number[]} box Left, top, right and bottom, from 0 to 1.
   */
  async look(box = [0, 0, 1, 1]) {
    const bytes = await this.page.evaluate((box) => {
      const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
      const [left, top, right, bottom] = box.map(
        (n, i) => n * (i % 2 ? canvas.height : canvas.width),
      );
      const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
        new OffscreenCanvas(32, 32).getContext("2d", { willReadFrequently: true })
      );
      context.drawImage(canvas, left, top, right - left, bottom - top, 0, 0, 32, 32);
      return context
        .getImageData(0, 0, 32, 32)
        .data.filter((_, i) => i % 4 < 3)
        .join();
    }, box);
    const values = bytes.split(",").map(Number);
    const color = [0, 1, 2].map((c) => mean(values.filter((_, i) => i % 3 === c)));
    const spread = mean(values.map((value, i) => Math.abs(value - color[i % 3])));
    return { values, color, spread, brightness: mean(color) };
  }
}

/** @param {number[]} values */
const mean = (values) => values.reduce((a, b) => a + b) / values.length;

/** @type {(a: {values: number[]}, b: {values: number[]}) => number} In steps of 8 bits. */
export const difference = (a, b) => mean(a.values.map((value, i) => Math.abs(value - b.values[i])));

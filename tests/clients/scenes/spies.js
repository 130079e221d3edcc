// What three.js really asks of WebGL, and what its vertex shaders really compute.
import { renderer } from "./drawing.js";

const gl = /** @type {WebGL2RenderingContext} */ (renderer.getContext());
const methods = /** @type {Record<string, Function>} */ (/** @type {unknown} */ (gl));

/**
 * Shows `spy` each call of those methods while `work` runs.
 *
 * @param {string[]} names
 * @param {(name: string, values: any[]) => void} spy
 * @param {() => unknown} work
 */
export function watch(names, spy, work) {
  const originals = names.map((name) => methods[name]);
  names.forEach((name, i) => {
    methods[name] = (/** @type {unknown[]} */ ...values) => {
      spy(name, values);
      return originals[i].apply(gl, values);
    };
  });
  try {
    work();
  } finally {
    names.forEach((name, i) => (methods[name] = originals[i]));
  }
}

/**
 * The arrays that `work` uploads to buffers and textures.
 *
 * @param {() => unknown} work
 */
export function uploadsOf(work) {
  /** @type {ArrayBufferView[]} */
  const arrays = [];
  const names = ["bufferData", "bufferSubData", "texImage2D", "texSubImage2D"];
  const note = (/** @type {string} */ _, /** @type {unknown[]} */ values) =>
    arrays.push(...values.filter(ArrayBuffer.isView));
  watch([...names, "texImage3D", "texSubImage3D"], note, work);
  return arrays;
}

/**
 * Runs the current program on the first `count` vertices.
 *
 * @param {number} count
 */
function feedBack(count, instances = 1) {
  const raw = WebGL2RenderingContext.prototype;
  const values = new Float32Array(4 * count * instances);
  const buffer = gl.createBuffer();
  gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
  gl.bufferData(gl.TRANSFORM_FEEDBACK_BUFFER, values.byteLength, gl.STREAM_COPY);
  gl.enable(gl.RASTERIZER_DISCARD);
  gl.beginTransformFeedback(gl.POINTS);
  raw.drawArraysInstanced.call(gl, gl.POINTS, 0, count, instances);
  gl.endTransformFeedback();
  gl.disable(gl.RASTERIZER_DISCARD);
  gl.getBufferSubData(gl.TRANSFORM_FEEDBACK_BUFFER, 0, values);
  gl.deleteBuffer(buffer);
  return Array.from({ length: count * instances }, (_, i) => [
    ...values.subarray(4 * i, 4 * i + 4),
  ]);
}

/**
 * gl_Position of every corner, for each draw call. `work` must be the first to use its programs.
 *
 * @param {() => unknown} work
 */
export function cornersOf(work) {
  /** @type {{index: number, position: number[]}[][]} */
  const draws = [];
  /** @type {Record<string, (...values: any[]) => void>} */
  const spies = {
    linkProgram: (program) =>
      gl.transformFeedbackVaryings(program, ["gl_Position"], gl.SEPARATE_ATTRIBS),
    drawArraysInstanced: (_mode, _first, count, instances) =>
      draws.push(feedBack(count, instances).map((position, i) => ({ index: i % count, position }))),
    drawElements: (_mode, count, type, offset) => {
      const indices = new (type === gl.UNSIGNED_INT ? Uint32Array : Uint16Array)(count);
      gl.getBufferSubData(gl.ELEMENT_ARRAY_BUFFER, offset, indices);
      const positions = feedBack(Math.max(0, ...indices) + 1);
      draws.push(Array.from(indices, (index) => ({ index, position: positions[index] })));
    },
  };
  watch(Object.keys(spies), (name, values) => spies[name](...values), work);
  return draws;
}

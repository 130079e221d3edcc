// The triangles of a map in a grid of upright columns, for the short rays of someone who walks.
import { Box3, Ray, Triangle, Vector3 } from "three";

/** @import { Mesh } from "three" */

const MOST_COLUMNS = 256;
const DOWN = new Vector3(0, -1, 0);

export class Solids {
  box = new Box3();
  #corners;
  #side;
  /** @type {Map<number, number[]>} */
  #columns = new Map();
  #triangle = new Triangle();

  /**
   * @param {Mesh[]} meshes With their world matrices up to date.
   * @param {number} metre In their units.
   */
  constructor(meshes, metre) {
    /** @param {Mesh} mesh */
    const cornersOf = ({ geometry }) => (geometry.index ?? geometry.attributes.position).count;
    this.#corners = new Float32Array(3 * meshes.reduce((sum, mesh) => sum + cornersOf(mesh), 0));
    this.metre = metre;
    const point = new Vector3();
    let at = 0;
    for (const mesh of meshes) {
      const { index, attributes } = mesh.geometry;
      for (let i = 0, count = cornersOf(mesh); i < count; i++, at += 3) {
        point.fromBufferAttribute(attributes.position, index?.getX(i) ?? i);
        this.box.expandByPoint(point.applyMatrix4(mesh.matrixWorld));
        point.toArray(this.#corners, at);
      }
    }
    const { x, z } = this.box.getSize(point);
    this.#side = Math.max(2 * metre, x / MOST_COLUMNS, z / MOST_COLUMNS);
    const around = new Box3();
    for (let i = 0; i < this.count; i++) {
      const { a, b, c } = this.triangle(i);
      for (const key of this.#keysOf(around.setFromPoints([a, b, c]))) {
        if (!this.#columns.get(key)?.push(i)) this.#columns.set(key, [i]);
      }
    }
  }

  get count() {
    return this.#corners.length / 9;
  }

  /** @param {number} index The result holds until the next call. */
  triangle(index) {
    const { a, b, c } = this.#triangle;
    [a, b, c].forEach((corner, i) => corner.fromArray(this.#corners, 9 * index + 3 * i));
    return this.#triangle;
  }

  /** @param {Box3} box */
  #keysOf({ min, max }) {
    /** @type {(value: number, axis: "x" | "z") => number} */
    const column = (value, axis) =>
      Math.max(0, Math.min(Math.floor((value - this.box.min[axis]) / this.#side), MOST_COLUMNS));
    const keys = [];
    for (let x = column(min.x, "x"); x <= column(max.x, "x"); x++) {
      for (let z = column(min.z, "z"); z <= column(max.z, "z"); z++)
        keys.push(x * 2 * MOST_COLUMNS + z);
    }
    return keys;
  }

  /**
   * The first front face on the way. So whoever has strayed into a wall can come out.
   *
   * @param {Vector3} from
   * @param {number} reach
   * @param {Vector3} direction Of length 1.
   */
  cast(from, reach, direction = DOWN, hitsBacks = false) {
    const [ray, point] = [new Ray(from, direction), new Vector3()];
    let hit;
    for (const key of this.#keysOf(new Box3().setFromPoints([from, ray.at(reach, point)]))) {
      for (const index of this.#columns.get(key) ?? []) {
        const triangle = this.triangle(index);
        if (!ray.intersectTriangle(triangle.a, triangle.b, triangle.c, !hitsBacks, point)) continue;
        if (point.distanceTo(from) > reach) continue;
        reach = point.distanceTo(from);
        hit = { distance: reach, normal: triangle.getNormal(new Vector3()) };
      }
    }
    return hit;
  }
}

// Walks or flies a camera through a map.
import { MathUtils, PerspectiveCamera, Vector3 } from "three";

/** @import { Box3 } from "three" */
/** @import { Solids } from "./solids.js" */
/** @import { Visit } from "./visit.js" */

/** @typedef {{eye: Vector3, yaw: number, pitch: number}} Pose */

export const INCH = 0.0254;

// In metres, for a player of Quake 3 at an inch to the unit.
const EYE = 1.27;
const STEP = 0.47;
const RADIUS = 0.35;
const SPEED = 6;
const GRAVITY = 20;
const JUMP = 7;
const UP = new Vector3(0, 1, 0);

/**
 * @param {Vector3} eye
 * @param {Vector3} ahead Of length 1.
 * @returns {Pose}
 */
export function poseOf(eye, { x, y, z }) {
  return { eye, yaw: Math.atan2(-x, -z), pitch: Math.asin(MathUtils.clamp(y, -1, 1)) };
}

/**
 * For a map without spawn points: of the largest floors, those with the most room, looking along it.
 *
 * @param {Solids} solids
 * @returns {Pose[]}
 */
function findStandingPlaces(solids) {
  const { metre } = solids;
  const floors = [];
  const normal = new Vector3();
  for (let i = 0; i < solids.count; i++) {
    const triangle = solids.triangle(i);
    if (triangle.getNormal(normal).y > 0.8) floors.push({ i, area: triangle.getArea() });
  }
  floors.sort((a, b) => b.area - a.area);
  const places = floors.slice(0, 24).map(({ i }) => {
    const eye = solids
      .triangle(i)
      .getMidpoint(new Vector3())
      .addScaledVector(UP, EYE * metre);
    const yaws = Array.from({ length: 8 }, (_, turn) => (turn * Math.PI) / 4);
    const rooms = yaws.map((yaw) => {
      const ahead = new Vector3(0, 0, -1).applyAxisAngle(UP, yaw);
      const hit = solids.cast(eye, 40 * metre, ahead, true);
      // A back face means the inside of a wall, and none a view of nothing.
      return !hit ? metre : hit.normal.dot(ahead) < 0 ? hit.distance : 0;
    });
    const room = rooms.reduce((sum, each) => sum + Math.sqrt(each), 0);
    return { eye, yaw: yaws[rooms.indexOf(Math.max(...rooms))], pitch: 0, room };
  });
  return places.sort((a, b) => b.room - a.room).slice(0, 8);
}

/**
 * @param {Visit} visit
 * @param {Solids} solids
 * @param {Pose[]} spawns
 * @param {Box3} seen Round all that is drawn.
 */
export function createWalker(visit, solids, spawns, seen = solids.box) {
  const { metre } = solids;
  const starts = (spawns.length > 0 ? spawns : findStandingPlaces(solids)).map(
    (pose, i) => /** @type {const} */ ([`${spawns.length > 0 ? "Spawn" : "Floor"} ${i + 1}`, pose]),
  );
  const { panel, surface, settings } = visit;
  const size = solids.box.getSize(new Vector3()).length() || metre;
  const camera = new PerspectiveCamera(
    70,
    1,
    0.1 * metre,
    seen.getSize(new Vector3()).length() + 4 * size + 100 * metre,
  );
  camera.rotation.order = "YXZ";
  const above = new Vector3(0, 0.55 * size, 0.4 * size).add(solids.box.getCenter(new Vector3()));
  const overview = { eye: above, yaw: 0, pitch: -Math.atan2(0.55, 0.4) };
  const places = new Map([...starts, ["From above", overview]]);

  /** @type {Pose} */
  const pose = settings.get("pose") ?? { eye: new Vector3(), yaw: 0, pitch: 0 };
  let [flies, fall, isFalling] = [false, 0, false];
  let isSetUp = !settings.has("pose");
  settings.set("pose", pose);
  panel.heading("Camera");
  const setFlying = panel.toggle("Flying", false, (isOn) => {
    [flies, fall] = [isOn, 0];
    visit.caption(
      `Drag to look, WASD to move, ${isOn ? "E up, Q down, F to walk" : "Space to jump, F to fly"}`,
    );
  });
  // The first may be a camera for the intermission, high in the air.
  const [usual] = starts.find(([, { eye }]) => solids.cast(eye, 3 * metre)) ?? [];
  panel.choice(
    "Start",
    [...places.keys()],
    (name) => {
      if (!isSetUp) return; // A reload stays where it was.
      const start = places.get(name) ?? overview;
      Object.assign(pose, start, { eye: start.eye.clone() });
      if (start === overview) setFlying(true);
      isFalling = false;
    },
    usual,
  );
  isSetUp = true;
  const showEye = panel.fact("Eye");

  surface.addEventListener("pointerdown", ({ pointerId }) => surface.setPointerCapture(pointerId));
  surface.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
    if (buttons === 0) return;
    pose.yaw -= movementX / 250;
    pose.pitch = MathUtils.clamp(pose.pitch - movementY / 250, -Math.PI / 2, Math.PI / 2);
    visit.redraw();
  });
  /** @type {Set<string>} By their place on the keyboard. */
  const keys = new Set();
  const listening = new AbortController();
  const { signal } = listening;
  visit.own({ dispose: () => listening.abort() });
  addEventListener(
    "keydown",
    ({ code, repeat, target, ctrlKey, metaKey }) => {
      const isTyped = target instanceof Element && target.matches("select, [type=search]");
      if (isTyped || ctrlKey || metaKey || (!code.startsWith("Key") && target !== surface)) return;
      if (code === "KeyF" && !repeat) setFlying(!flies);
      keys.add(code);
      visit.redraw();
    },
    { signal },
  );
  addEventListener("keyup", ({ code }) => keys.delete(code), { signal });
  addEventListener("blur", () => keys.clear(), { signal });
  /** @param {string[]} codes */
  const held = (...codes) => Number(codes.some((code) => keys.has(code)));

  /** @param {Vector3} way It slides along walls, as felt just above a step and at the eye. */
  function stride(way) {
    for (let turns = 0; turns < 3 && way.length() > 1e-4 * metre; turns++) {
      const [direction, reach] = [way.clone().normalize(), way.length() + RADIUS * metre];
      const knee = pose.eye.clone().addScaledVector(UP, (STEP - EYE) * metre);
      const wall = [knee, pose.eye]
        .map((from) => solids.cast(from, reach, direction))
        .find((hit) => hit && hit.normal.y < 0.7);
      if (!wall) return void pose.eye.add(way);
      way.projectOnPlane(wall.normal.setY(0));
    }
  }

  /** @param {number} seconds */
  function drop(seconds) {
    if (!isFalling && held("Space")) fall = -JUMP * metre;
    fall += GRAVITY * metre * seconds;
    const ceiling = fall < 0 && solids.cast(pose.eye, 0.2 * metre - fall * seconds, UP);
    if (ceiling) fall = 0;
    // On the ground, a step down is followed at once.
    const reach = EYE * metre + Math.max(fall * seconds, isFalling ? 0 : STEP * metre);
    const ground = fall >= 0 ? solids.cast(pose.eye, reach) : undefined;
    pose.eye.y -= ground ? ground.distance - EYE * metre : fall * seconds;
    isFalling = !ground;
    if (ground) fall = 0;
    if (pose.eye.y < solids.box.min.y - 5 * metre) setFlying(true);
  }

  return {
    camera,
    /** @param {number} seconds */
    update(seconds) {
      const sideways = held("KeyD", "ArrowRight") - held("KeyA", "ArrowLeft");
      const way = new Vector3(sideways, 0, held("KeyS", "ArrowDown") - held("KeyW", "ArrowUp"));
      const rise = held("KeyE", "Space") - held("KeyQ");
      const moves = way.length() > 0 || rise !== 0 || (isFalling && !flies);
      const length = SPEED * metre * seconds * (held("ShiftLeft", "ShiftRight") ? 3 : 1);
      camera.rotation.set(pose.pitch, pose.yaw, 0);
      if (flies) {
        pose.eye.add(
          way
            .applyEuler(camera.rotation)
            .addScaledVector(UP, rise)
            .setLength(2 * length),
        );
      } else if (moves) {
        stride(way.applyAxisAngle(UP, pose.yaw).setLength(length));
        drop(seconds);
      }
      const { x, y, z } = camera.position.copy(pose.eye);
      // In the map's own units and axes, as its editor and its game have them.
      showEye([x, -z, y].map((n) => Math.round(n / metre / INCH) || 0).join(" "));
      return moves;
    },
  };
}

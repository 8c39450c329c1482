// @ts-check
/** The benchmark's side in the browser. */

import Delatin from "delatin";
import * as THREE from "three";

import { loadHeightMap, mesh } from "../src/index.js";
import { addRelief, stageOf } from "../src/three/index.js";
import { surfaceOver, trianglesOf, worstOf } from "../test/support/oracle.js";

const [WIDTH, HEIGHT] = [1920, 1080];

/** @type {<T>(rounds: number, work: () => T | Promise<T>) => Promise<{ first: number, least: number, result: T }>} */
const timed = async (rounds, work) => {
  const runs = [];
  do {
    const start = performance.now();
    runs.push({ result: await work(), time: performance.now() - start });
  } while (runs.length < rounds);
  const times = runs.map((it) => it.time);
  return { first: times[0] ?? 0, least: Math.min(...times), result: /** @type {(typeof runs)[0]} */ (runs[0]).result };
};

/**
 * Ours is the whole call, with the way to the worker and back. `delatin` runs on the page's own thread.
 * @type {(url: string, effort: "fast" | "balanced", tolerance: number, rounds: number) => Promise<object>}
 */
async function meshing(url, effort, tolerance, rounds) {
  const map = await loadHeightMap(url);
  const values = Float32Array.from(map.samples, (it) => it / 65535);
  const ours = await timed(rounds, () => mesh(map, { effort, tolerance }));
  const peer = await timed(rounds, () => {
    const tin = new Delatin(values, map.width, map.height);
    tin.run(tolerance);
    return tin.triangles.length / 3;
  });
  const { positions, triangles } = ours.result.mesh;
  const found = surfaceOver(
    trianglesOf(positions, triangles),
    map.width,
    map.height,
    (/** @type {number[]} */ [x, y, z]) => [x, z, y],
  );
  if (!(worstOf(found.map((it, at) => it - (values[at] ?? 0))) <= tolerance + 1e-6))
    throw new Error(`${url} is past its tolerance`);
  return {
    first: ours.first,
    browser: ours.least,
    delatin: peer.least,
    triangles: triangles.length / 3,
    delatinTriangles: peer.result,
  };
}

/**
 * A unit square with the map once on it. Both errors are measured alike, at each sample in view.
 * @type {(url: string, depth: number, eye: "whole" | "close", pixelError: number) => Promise<object>}
 */
async function displacing(url, depth, eye, pixelError) {
  const map = await loadHeightMap(url);
  const { width, height } = map;
  const truth = Float64Array.from(map.samples, (it) => (depth * it) / 65535);
  const camera = new THREE.PerspectiveCamera(60, WIDTH / HEIGHT, 0.001, 10);
  camera.up.set(0, 0, 1);
  camera.position.fromArray(eye === "whole" ? [0.3, -0.9, 0.5] : [0.1, -0.45, depth + 0.03]);
  camera.lookAt(0, 0, depth / 2);
  camera.updateMatrixWorld();
  const toScreen = camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse);
  const [there, here] = [new THREE.Vector3(), new THREE.Vector3()];
  /** @type {(heightAt: (column: number, row: number) => number) => number} */
  const errorOf = (heightAt) =>
    truth.reduce((worst, z, at) => {
      const [column, row] = [at % width, Math.floor(at / width)];
      there.set(column / (width - 1) - 0.5, 0.5 - row / (height - 1), z);
      here.copy(there).setZ(heightAt(column, row)).applyMatrix4(toScreen);
      there.applyMatrix4(toScreen);
      const isSeen = Math.max(Math.abs(there.x), Math.abs(there.y), Math.abs(there.z)) <= 1;
      return isSeen
        ? Math.max(worst, Math.hypot((WIDTH / 2) * (here.x - there.x), (HEIGHT / 2) * (here.y - there.y)))
        : worst;
    }, 0);

  const drawn = await reliefSeenBy(camera, map, depth, pixelError);
  const found = surfaceOver(drawn, width, height, (/** @type {number[]} */ [x = 0, y = 0, z]) => [
    (x + 0.5) * (width - 1),
    (0.5 - y) * (height - 1),
    z,
  ]);
  const error = errorOf((column, row) => found[row * width + column] ?? NaN);
  // A grid with a vertex on each sample has no error, so the search ends there.
  let cells = 16;
  while (cells < width - 1 && errorOf(uniformGrid(truth, width, height, cells)) > error)
    cells = Math.min(width - 1, Math.ceil(1.03 * cells));
  return {
    error: error.toFixed(2),
    triangles: drawn.length,
    displacementMap: 2 * cells * cells,
    ratio: (drawn.length / (2 * cells * cells)).toFixed(3),
  };
}

/** @type {(camera: THREE.Camera, map: import("../src/index.js").HeightMap, depth: number, pixelError: number) => Promise<unknown[]>} */
async function reliefSeenBy(camera, map, depth, pixelError) {
  const [scene, renderer, ground] = [
    new THREE.Scene(),
    new THREE.WebGLRenderer(),
    new THREE.Mesh(new THREE.PlaneGeometry()),
  ];
  renderer.setSize(WIDTH, HEIGHT);
  stageOf(scene).pixelError = pixelError;
  const relief = await addRelief(ground, map, { terrain: true, heightScale: depth });
  renderer.render(scene.add(ground), camera);
  do await new Promise((resolve) => setTimeout(resolve, 20));
  while (!stageOf(scene).isSettled);
  const geometries = ground.children.flatMap((it) => (it instanceof THREE.Mesh && it.visible ? [it.geometry] : []));
  const triangles = geometries.flatMap((it) =>
    trianglesOf(it.attributes.position.array, it.index.array.subarray(0, it.drawRange.count)),
  );
  relief.dispose();
  renderer.dispose();
  return triangles;
}

/**
 * The surface of a `PlaneGeometry` whose vertices read the map bilinearly, as a `displacementMap`'s do. It is given all
 * 16 bits, and has its corners on samples.
 * @type {(values: Float64Array, width: number, height: number, cells: number) => (column: number, row: number) => number}
 */
function uniformGrid(values, width, height, cells) {
  const { lerp } = THREE.MathUtils;
  const levels = new Float64Array((cells + 1) ** 2).map((_, at) => {
    const [x, y] = [((at % (cells + 1)) * (width - 1)) / cells, (Math.floor(at / (cells + 1)) * (height - 1)) / cells];
    const along = (/** @type {number} */ row) =>
      lerp(values[row * width + Math.floor(x)] ?? 0, values[row * width + Math.ceil(x)] ?? 0, x % 1);
    return lerp(along(Math.floor(y)), along(Math.ceil(y)), y % 1);
  });
  return (column, row) => {
    const [x, y] = [(column * cells) / (width - 1), (row * cells) / (height - 1)];
    const [left, top] = [Math.min(Math.floor(x), cells - 1), Math.min(Math.floor(y), cells - 1)];
    const [s, t, at] = [x - left, y - top, top * (cells + 1) + left];
    const [a, b, c, d] = [
      levels[at] ?? 0,
      levels[at + 1] ?? 0,
      levels[at + cells + 1] ?? 0,
      levels[at + cells + 2] ?? 0,
    ];
    return s + t <= 1 ? a + s * (b - a) + t * (c - a) : d + (1 - s) * (c - d) + (1 - t) * (b - d);
  };
}

Object.assign(window, { meshing, displacing });

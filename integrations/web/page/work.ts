/** `Work` is the user's choice of shape and maps. It is immutable, so a failed change leaves the previous choice. */

import type { ColorMap, Vector2, Vector3 } from "../src/index.js";
import { runJob } from "../src/workers/jobs.js";
import { fileProgram } from "./files/program.js";
import type { Bundle, Choices, HeightFile, ModelJob, PlainModel, TerrainJob } from "./files/types.js";

interface Choice {
  /** The name shown in the drop-down list. */
  readonly name: string;
  readonly isBuiltIn: boolean;
}

export interface Model extends Choice {
  readonly bundle: Bundle;
}

export interface Heights extends Choice {
  readonly file: HeightFile;
}

export interface Colors extends Choice {
  readonly bundle: Bundle;
  readonly map: ColorMap;
}

export interface Work {
  /** Without a model, the height map is shown as terrain. */
  readonly model: Model | undefined;
  readonly heights: Heights;
  /** Without a colour map, a model uses its own colours. */
  readonly colors: Colors | undefined;
  readonly isProjected: boolean;
}

/** The sliders' values. Lengths are fractions of the shape's longest side. */
export interface Settings {
  readonly depth: number;
  readonly isInverted: boolean;
  readonly repeat: number;
  readonly pixelError: number;
}

/** A download has no screen, so its tolerance assumes a picture in which the shape is this many pixels long. */
const PIXELS_ACROSS = 2000;
/** A large model would lose its relief at that scale, so the depth counts as at least this many pixels. */
const PIXELS_DEEP = 20;

export function isStl(model: Model | undefined): boolean {
  return model?.name.toLowerCase().endsWith(".stl") === true;
}

export async function openModel(bundle: Bundle, signal: AbortSignal): Promise<Model> {
  const model: Model = { name: bundle.name, isBuiltIn: false, bundle };
  if (!isStl(model)) return model;
  const bytes = await runJob(fileProgram, "standUp", bundle, bundle.name, { signal });
  return { ...model, bundle: { name: bundle.name, files: [{ name: bundle.name, bytes }] } };
}

export async function openHeights(bundle: Bundle, choices: Choices, signal: AbortSignal): Promise<Heights> {
  const file = await runJob(fileProgram, "readHeights", [bundle, choices], bundle.name, { signal });
  return { name: bundle.name, isBuiltIn: false, file };
}

export async function openColors(bundle: Bundle, signal: AbortSignal): Promise<Colors> {
  const map = await runJob(fileProgram, "readColors", bundle, bundle.name, { signal });
  return { name: bundle.name, isBuiltIn: false, bundle, map };
}

export function jobOf({ model, heights: { file }, colors, isProjected }: Work): ModelJob | TerrainJob {
  const maps = { heights: file.map, colors: colors?.bundle };
  return model ? { ...maps, model: model.bundle, isProjected } : { ...maps, cellSize: file.cellSize ?? [1, 1] };
}

/** The work's shape without relief. Terrain is one rectangle. */
export async function plainOf(work: Work, signal: AbortSignal): Promise<PlainModel> {
  const job = jobOf(work);
  if ("model" in job) return runJob(fileProgram, "readModel", job, job.model.name, { signal });
  const [x, z] = groundOf(work.heights.file).map((side) => side / 2) as [number, number];
  const mesh = {
    positions: Float32Array.of(-x, 0, -z, -x, 0, z, x, 0, z, x, 0, -z),
    normals: Float32Array.of(0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0),
    uvs: Float32Array.of(0, 0, 0, 1, 1, 1, 1, 0),
    triangles: Uint32Array.of(0, 1, 2, 0, 2, 3),
  };
  const part = {
    mesh,
    name: "terrain",
    tint: [0.5, 0.46, 0.38, 1],
    wrap: ["clamp", "clamp"],
    doubleSided: false,
  } as const;
  return { parts: [part], size: [2 * x, 0, 2 * z], warnings: [] };
}

function groundOf({ map, cellSize: [across, down] = [1, 1] }: HeightFile): Vector2 {
  return [Math.max(1, map.width - 1) * across, Math.max(1, map.height - 1) * down];
}

/** The height range of surveyed terrain at true scale, as a fraction of its longer side. */
export function trueDepthOf({ file }: Heights): number | undefined {
  return file.cellSize && file.range ? (file.range[1] - file.range[0]) / Math.max(...groundOf(file)) : undefined;
}

export interface Lengths {
  readonly longestSide: number;
  readonly heightScale: number;
  readonly midlevel: number;
  readonly tolerance: number;
}

/** The settings in the shape's own units. The depth spans the lowest to the highest sample, whatever their values. */
export function lengthsOf(work: Work, size: Vector3, { depth, isInverted, pixelError }: Settings): Lengths {
  const [longestSide, [low, high]] = [Math.max(...size) || 1, work.heights.file.range ?? [0, 1]];
  return {
    longestSide,
    heightScale: ((isInverted ? -1 : 1) * depth * longestSide) / (high - low || 1),
    midlevel: (low + high) / 2,
    tolerance: pixelError * longestSide * Math.min(1 / PIXELS_ACROSS, depth / PIXELS_DEEP || 1),
  };
}

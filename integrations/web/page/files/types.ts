/** The argument and result types of `rust/files`. */

import type { ColorMap, HeightMap, Mesh, Vector2, Vector3, Wrap } from "../../src/index.js";

export interface NamedBytes {
  readonly name: string;
  readonly bytes: Uint8Array;
}

/** A file, with any files that it references or that accompany it. */
export interface Bundle {
  readonly name: string;
  readonly files: readonly NamedBytes[];
}

/** Options for an ambiguous height map file. The values are those of the command-line flags. */
export interface Choices {
  readonly channel?: string | undefined;
  readonly encoding?: string | undefined;
  readonly rawSize?: Vector2 | undefined;
}

export interface HeightFile {
  readonly map: HeightMap;
  /** The lowest and the highest sample, unless all are holes. */
  readonly range?: Vector2;
  readonly cellSize?: Vector2;
  readonly warnings: readonly string[];
}

export interface ModelJob {
  readonly model: Bundle;
  readonly heights: HeightMap;
  /** Replaces the model's own colours. */
  readonly colors: Bundle | undefined;
  readonly isProjected: boolean;
}

export interface TerrainJob {
  readonly heights: HeightMap;
  readonly colors: Bundle | undefined;
  readonly cellSize: Vector2;
}

/** The triangles of one material. */
export interface PlainPart {
  readonly mesh: Mesh;
  /** The height map's texture coordinates, if they differ from the colour map's. */
  readonly heightUvs?: Float32Array;
  readonly name: string;
  /** Linear. */
  readonly tint: readonly [number, number, number, number];
  readonly colors?: ColorMap;
  readonly wrap: readonly [Wrap, Wrap];
  readonly alphaCutoff?: number;
  readonly doubleSided: boolean;
}

export interface PlainModel {
  readonly parts: readonly PlainPart[];
  readonly size: Vector3;
  /** The command line's default depth for this model. */
  readonly depth?: number;
  readonly warnings: readonly string[];
}

export type Format = "glb" | "stl";

/** Lengths are in the shape's own units, except `base`. */
export interface SaveSettings {
  readonly format: Format;
  /** From those units to the file's. It is 1 for a GLB. */
  readonly scale: number;
  readonly heightScale: number;
  readonly midlevel: number;
  readonly repeat: number;
  readonly tolerance: number;
  /** The thickness under a printed terrain, in millimetres. */
  readonly base: number;
}

export interface Saved {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly triangleCount: number;
  readonly error: number;
  readonly warnings: readonly string[];
}

/** What `rust/files` takes and gives. */

import type { ColorMap, HeightMap, Mesh, Vector2, Vector3, Wrap } from "../../src/index.js";

export interface NamedBytes {
  readonly name: string;
  readonly bytes: Uint8Array;
}

/** A file, with any that it names or that lie beside it. */
export interface Bundle {
  readonly name: string;
  readonly files: readonly NamedBytes[];
}

/** What a height map's file may leave open. The values are those of the command's flags. */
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
  /** In place of the model's own. */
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
  /** Where the height map lies, if that is not where the colours do. */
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
  /** The depth that the command would give it by default. */
  readonly depth?: number;
  readonly warnings: readonly string[];
}

export type Format = "glb" | "stl";

/** Lengths are in the shape's own units, but for the base. */
export interface SaveSettings {
  readonly format: Format;
  /** From those units to the file's. It is 1 for a GLB. */
  readonly scale: number;
  readonly heightScale: number;
  readonly midlevel: number;
  readonly repeat: number;
  readonly tolerance: number;
  /** Under a printed terrain, in millimetres. */
  readonly base: number;
}

export interface Saved {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly triangleCount: number;
  readonly error: number;
  readonly warnings: readonly string[];
}

/** Unpacks frames and their pieces from the flat arrays that `rust/frames` writes. */

import type { InstanceId, MaterialId, Mesh, ModelId } from "./types.js";

/** A patch, a seam or a plain polygon, or a far instance's mesh of one material. */
export interface Piece {
  /** The id and the mesh are stable until a frame lists the piece as removed. */
  readonly id: number;
  readonly owner: ModelId | InstanceId;
  readonly material: MaterialId;
  /** Whether the camera needs it. Otherwise it only casts a shadow. */
  readonly isInView: boolean;
  /** Bit `i` is set if the view's shadow `i` needs it. */
  readonly shadowViews: number;
  /** From the mesh to world space, column-major. All the pieces of one owner have the same transform. */
  readonly transform: readonly number[];
}

export interface NewPiece extends Piece {
  /** Its arrays are views of two buffers that the frame's pieces share. Copy any that you keep for long. */
  readonly mesh: Mesh;
}

interface Totals {
  readonly triangleCount: number;
  readonly pieceCount: number;
  /** No height sample is farther from the mesh than this, in pixels. */
  readonly error: number;
  /** How many patches a streamed frame still lacks. Ask for more frames until there are none. */
  readonly pendingPatches: number;
}

/** The changes since the previous frame. The totals cover the whole frame. */
export interface Frame extends Totals {
  readonly removed: readonly number[];
  readonly appeared: readonly NewPiece[];
  /** Pieces whose transform has changed. */
  readonly moved: readonly Piece[];
  /** Pieces that have entered or left the camera's view or a light's. */
  readonly switched: readonly Piece[];
}

export interface PackedFrame extends Totals {
  readonly removed: Float64Array;
  /** These three have a row for each piece: its id, owner, material and views, three axes and a translation. */
  readonly appeared: Float64Array;
  readonly moved: Float64Array;
  readonly switched: Float64Array;
  /** A row for each new piece: first float, vertex count, first triangle, triangle count and attribute bits. */
  readonly places: Uint32Array;
  readonly floats: Float32Array;
  readonly indices: Uint32Array;
}

const ROW = 16;
const PLACE = 5;
/** In the order of their bits and of their floats. */
const ATTRIBUTES = [
  ["normals", 3],
  ["uvs", 2],
  ["tangents", 4],
  ["lightmapUvs", 2],
] as const;

export function unpack(packed: PackedFrame): Frame {
  const { triangleCount, pieceCount, error, pendingPatches } = packed;
  const each = <T>(rows: Float64Array, make: (index: number) => T): T[] =>
    Array.from({ length: rows.length / ROW }, (_, index) => make(index));
  return {
    triangleCount,
    pieceCount,
    error,
    pendingPatches,
    removed: Array.from(packed.removed),
    appeared: each(packed.appeared, (index) => new PackedNewPiece(packed, index)),
    moved: each(packed.moved, (index) => new PackedPiece(packed.moved, index)),
    switched: each(packed.switched, (index) => new PackedPiece(packed.switched, index)),
  };
}

/** A first frame can have tens of thousands of pieces, so their arrays are created lazily. */
class PackedPiece implements Piece {
  readonly id: number;
  readonly owner: ModelId | InstanceId;
  readonly material: MaterialId;
  readonly isInView: boolean;
  readonly shadowViews: number;
  readonly #rows: Float64Array;
  readonly #start: number;

  constructor(rows: Float64Array, index: number) {
    this.#rows = rows;
    this.#start = ROW * index;
    this.id = this.#at(0);
    this.owner = this.#at(1) as ModelId | InstanceId;
    this.material = this.#at(2) as MaterialId;
    this.isInView = (this.#at(3) & 1) !== 0;
    this.shadowViews = this.#at(3) >>> 1;
  }

  get transform(): number[] {
    return [4, 7, 10, 13].flatMap((at) => [this.#at(at), this.#at(at + 1), this.#at(at + 2), Number(at === 13)]);
  }

  #at(column: number): number {
    return this.#rows[this.#start + column] ?? 0;
  }
}

class PackedNewPiece extends PackedPiece implements NewPiece {
  readonly #frame: PackedFrame;
  readonly #index: number;

  constructor(frame: PackedFrame, index: number) {
    super(frame.appeared, index);
    this.#frame = frame;
    this.#index = index;
  }

  get mesh(): Mesh {
    const { places, floats, indices } = this.#frame;
    const at = (column: number): number => places[PLACE * this.#index + column] ?? 0;
    let end = at(0);
    const take = (width: number): Float32Array => floats.subarray(end, (end += width * at(1)));
    const mesh: { -readonly [Key in keyof Mesh]: Mesh[Key] } = {
      positions: take(3),
      triangles: indices.subarray(3 * at(2), 3 * (at(2) + at(3))),
    };
    ATTRIBUTES.forEach(([name, width], bit) => {
      if (at(4) & (1 << bit)) mesh[name] = take(width);
    });
    return mesh;
  }
}

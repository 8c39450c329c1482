/** Converts a `BufferGeometry` to the engine's meshes, and pieces back to the geometry's attributes. */

import {
  type BufferAttribute,
  type BufferGeometry,
  type InterleavedBufferAttribute,
  type Material,
  type Matrix3,
  type Mesh as ThreeMesh,
  Vector2,
  Vector3,
} from "three";

import { fail } from "../error.js";
import type { Mesh } from "../types.js";

type AnyAttribute = BufferAttribute | InterleavedBufferAttribute;

/** A run of triangles with one material. */
export interface Group {
  readonly slot: number;
  /** The index of its first triangle in the geometry. */
  readonly first: number;
  readonly mesh: Mesh;
}

/** Attributes by their names in three.js. */
export type Vertices = Map<string, Float32Array>;

/**
 * The engine does not interpolate colours or custom attributes. So each triangle gets one cell of a grid as its
 * lightmap coordinates, which give each piece vertex its source triangle and barycentric coordinates. The cell has a
 * margin, since mitres slide vertices outside their triangles.
 */
const CELL = 16;
const CORNER = (CELL - 1) / 2;
/** The texel density of a large mesh is estimated from this many triangles. */
const DENSITY_SAMPLES = 256;

export function materialAt({ material }: ThreeMesh, slot: number): Material | undefined {
  return Array.isArray(material) ? material[slot] : material;
}

export class Shape {
  readonly groups: readonly Group[];
  readonly triangleCount: number;
  readonly hasTangents: boolean;
  readonly #uvName: string;
  /** Three vertex numbers for each triangle of the geometry. */
  readonly #corners: Uint32Array;
  readonly #carried: readonly (readonly [string, AnyAttribute])[];
  readonly #columns: number;

  /** The values that a shape depends on, as a memoisation key. */
  static keyOf(mesh: ThreeMesh): unknown[] {
    const { attributes, index, drawRange } = mesh.geometry;
    const all = [index, ...(Object.values(attributes) as AnyAttribute[])];
    const versions = all.map((it) => (it && "data" in it ? it.data.version : it?.version));
    return [...all, ...versions, drawRange.start, drawRange.count, ...runsOf(mesh).flat()];
  }

  /** `uvSet` selects the height map's texture coordinates. */
  constructor(mesh: ThreeMesh, uvSet: number) {
    const { geometry } = mesh;
    const attributes = geometry.attributes as Record<string, AnyAttribute | undefined>;
    this.#uvName = uvSet === 0 ? "uv" : `uv${uvSet}`;
    const { position, normal, tangent, [this.#uvName]: uv, ...others } = attributes;
    if (!position || !uv) {
      const cause = `its geometry has no attribute "${position ? this.#uvName : "position"}"`;
      fail("InvalidPolygon", mesh.name || "mesh", cause, "give it positions and texture coordinates");
    }
    this.hasTangents = tangent !== undefined;
    this.#corners = cornersOf(geometry, position.count);
    this.#carried = Object.entries(others as Record<string, AnyAttribute>);
    this.#columns = Math.ceil(Math.sqrt(this.#corners.length / 3));
    this.groups = runsOf(mesh).map(([start, end, slot]) => {
      const first = Math.floor(start / 3);
      const corners = this.#corners.subarray(3 * first, 3 * Math.floor(Math.min(end, this.#corners.length) / 3));
      const plain: Mesh = {
        positions: gather(position, corners, 3),
        uvs: gather(uv, corners, 2),
        triangles: corners.map((_, corner) => corner),
        ...(normal && { normals: gather(normal, corners, 3) }),
        ...(this.isCarrying && { lightmapUvs: this.#cellsFrom(first, corners.length) }),
      };
      return { slot, first, mesh: plain };
    });
    this.triangleCount = this.groups.reduce((sum, group) => sum + group.mesh.triangles.length / 3, 0);
  }

  /** Whether pieces need their lightmap coordinates. */
  get isCarrying(): boolean {
    return this.#carried.length > 0;
  }

  /** A piece's attributes, including the geometry's custom ones. */
  verticesOf({ positions, normals, uvs, tangents, lightmapUvs }: Partial<Mesh>): Vertices {
    const vertices: Vertices = new Map();
    for (const [name, values] of Object.entries({
      position: positions,
      normal: normals,
      [this.#uvName]: uvs,
      tangent: tangents,
    })) {
      if (values) vertices.set(name, values);
    }
    for (const [name, values] of lightmapUvs ? this.#carriedAt(lightmapUvs) : []) vertices.set(name, values);
    return vertices;
  }

  /** Interpolates the attributes that the engine does not handle, at the given lightmap coordinates. */
  #carriedAt(places: ArrayLike<number>): Vertices {
    const interpolate = (attribute: AnyAttribute): Float32Array => {
      const values = new Float32Array((places.length / 2) * attribute.itemSize);
      for (let vertex = 0; vertex < places.length / 2; vertex++) {
        const [x, y] = [places[2 * vertex] ?? 0, places[2 * vertex + 1] ?? 0];
        const [column, row] = [Math.floor(x / CELL), Math.floor(y / CELL)];
        const [second, third] = [x - CELL * column - CORNER, y - CELL * row - CORNER];
        const at = 3 * (row * this.#columns + column);
        for (let band = 0; band < attribute.itemSize; band++) {
          const value = (corner: number): number => attribute.getComponent(this.#corners[at + corner] ?? 0, band);
          values[vertex * attribute.itemSize + band] =
            (1 - second - third) * value(0) + second * value(1) + third * value(2);
        }
      }
      return values;
    };
    return new Map(this.#carried.map(([name, attribute]) => [name, interpolate(attribute)]));
  }

  /** The geometry's face for a triangle index that counts through all the groups. */
  faceOf(triangle: number): { faceIndex: number; a: number; b: number; c: number; materialIndex: number } {
    let left = triangle;
    const group = this.groups.find(({ mesh }) => (left -= mesh.triangles.length / 3) < 0);
    const faceIndex = group ? group.first + left + group.mesh.triangles.length / 3 : 0;
    const [a = 0, b = 0, c = 0] = this.#corners.subarray(3 * faceIndex);
    return { faceIndex, a, b, c, materialIndex: group?.slot ?? 0 };
  }

  /** How many world units one repeat of a map takes along its u and its v, on average. */
  repeatSize(slot: number, toWorld: Matrix3, toMap: Matrix3): Vector2 {
    const [sum, stride] = [new Vector3(), Math.ceil(this.triangleCount / DENSITY_SAMPLES)];
    for (const { mesh } of this.groups.filter((group) => group.slot === slot)) {
      for (let at = 0; at < mesh.triangles.length; at += 3 * stride) {
        const point = (corner: number): Vector3 =>
          new Vector3().fromArray(mesh.positions, 3 * (at + corner)).applyMatrix3(toWorld);
        const place = (corner: number): Vector2 =>
          new Vector2().fromArray(mesh.uvs ?? [], 2 * (at + corner)).applyMatrix3(toMap);
        const [first, second] = [point(1).sub(point(0)), point(2).sub(point(0))];
        const [s, t] = [place(1).sub(place(0)), place(2).sub(place(0))];
        const alongU = first.clone().multiplyScalar(t.y).addScaledVector(second, -s.y).length();
        const alongV = second.clone().multiplyScalar(s.x).addScaledVector(first, -t.x).length();
        const [area, mapped] = [first.cross(second).length(), Math.abs(s.cross(t))];
        // A geometric mean is less sensitive to a few stretched triangles.
        const term = new Vector3(Math.log(alongU / mapped), Math.log(alongV / mapped), 1).multiplyScalar(area);
        if (Number.isFinite(term.lengthSq())) sum.add(term);
      }
    }
    return sum.z > 0 ? new Vector2(Math.exp(sum.x / sum.z), Math.exp(sum.y / sum.z)) : new Vector2(1, 1);
  }

  #cellsFrom(first: number, corners: number): Float32Array {
    const places = new Float32Array(2 * corners);
    for (let corner = 0; corner < corners; corner++) {
      const triangle = first + Math.floor(corner / 3);
      places[2 * corner] = CELL * (triangle % this.#columns) + CORNER + Number(corner % 3 === 1);
      places[2 * corner + 1] = CELL * Math.floor(triangle / this.#columns) + CORNER + Number(corner % 3 === 2);
    }
    return places;
  }
}

/** The first corner, the end and the material of each run that three.js would draw. */
function runsOf(mesh: ThreeMesh): [number, number, number][] {
  const { groups, drawRange } = mesh.geometry;
  const all = Array.isArray(mesh.material) ? groups : [{ start: 0, count: Infinity, materialIndex: 0 }];
  return all
    .filter(({ materialIndex = 0 }) => materialAt(mesh, materialIndex))
    .map(({ start, count, materialIndex = 0 }) => [
      Math.max(start, drawRange.start),
      Math.min(start + count, drawRange.start + drawRange.count),
      materialIndex,
    ]);
}

function cornersOf({ index }: BufferGeometry, vertices: number): Uint32Array {
  return index ? Uint32Array.from(index.array) : new Uint32Array(vertices).map((_, vertex) => vertex);
}

/** Undoes any interleaving or quantisation. */
function gather(attribute: AnyAttribute, corners: Uint32Array, width: number): Float32Array {
  const values = new Float32Array(width * corners.length);
  corners.forEach((vertex, corner) => {
    for (let band = 0; band < width; band++) values[width * corner + band] = attribute.getComponent(vertex, band);
  });
  return values;
}

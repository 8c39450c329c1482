/**
 * A `Chunk` holds several pieces in one geometry. New pieces are appended and removed ones are blanked (their indices
 * are zeroed), so only the change is uploaded. No change is visible until it is published.
 */

import { Box3, BufferAttribute, BufferGeometry, DynamicDrawUsage, Sphere } from "three";

import type { Vertices } from "./shape.js";

export interface Contents {
  readonly vertices: Vertices;
  readonly indices: Uint16Array | Uint32Array;
  /** The index of the first vertex. */
  readonly base: number;
}

interface Place {
  readonly firstVertex: number;
  readonly vertexCount: number;
  readonly firstIndex: number;
  readonly indexCount: number;
}

/** The limit of 16-bit indices. Only a larger piece gets a larger chunk. */
const CHUNK_VERTICES = 65_535;
/** Patches have nearly six indices for each vertex, and seams three. */
const INDICES_PER_VERTEX = 5;

const scratchBox = new Box3();

export function vertexCountOf({ vertices }: Contents): number {
  return (vertices.get("position")?.length ?? 0) / 3;
}

export class Chunk {
  readonly geometry: BufferGeometry = new BufferGeometry();
  readonly #attributes = new Map<string, BufferAttribute>();
  readonly #indices: BufferAttribute;
  readonly #places = new Map<number, Place>();
  /** Removed, but not yet blanked. */
  readonly #leaving: Place[] = [];
  readonly #box: Box3 = new Box3();
  readonly #sphere: Sphere = new Sphere();
  readonly #room: number;
  #vertexCount = 0;
  #indexCount = 0;
  #blankIndices = 0;

  /** Allocates room for `first`, and for about `wanted` vertices in all. */
  constructor(first: Contents, wanted: number) {
    const count = vertexCountOf(first);
    this.#room = Math.max(count, Math.min(wanted, CHUNK_VERTICES));
    for (const [name, values] of first.vertices) {
      const width = values.length / count;
      const attribute = new BufferAttribute(new Float32Array(width * this.#room), width).setUsage(DynamicDrawUsage);
      this.#attributes.set(name, attribute);
      this.geometry.setAttribute(name, attribute);
    }
    const Indices = this.#room > CHUNK_VERTICES ? Uint32Array : Uint16Array;
    const length = Math.max(first.indices.length, 3 * Math.ceil((INDICES_PER_VERTEX * this.#room) / 3));
    this.#indices = new BufferAttribute(new Indices(length), 1).setUsage(DynamicDrawUsage);
    this.geometry.setIndex(this.#indices).setDrawRange(0, 0);
    [this.geometry.boundingBox, this.geometry.boundingSphere] = [this.#box, this.#sphere];
  }

  /** Blank triangles are still drawn, so the pieces of a mostly blank chunk should move to another chunk. */
  get isMostlyBlank(): boolean {
    return 2 * this.#blankIndices > this.#indexCount;
  }

  /** Returns whether there was room. */
  add(id: number, contents: Contents): boolean {
    const { vertices, indices, base } = contents;
    const [firstVertex, firstIndex, vertexCount] = [this.#vertexCount, this.#indexCount, vertexCountOf(contents)];
    if (firstVertex + vertexCount > this.#room || firstIndex + indices.length > this.#indices.count) return false;
    for (const [name, attribute] of this.#attributes) {
      attribute.set(vertices.get(name) ?? [], firstVertex * attribute.itemSize);
      touch(attribute, firstVertex, vertexCount);
    }
    const { array } = this.#indices;
    for (let at = 0; at < indices.length; at++) array[firstIndex + at] = (indices[at] ?? 0) - base + firstVertex;
    touch(this.#indices, firstIndex, indices.length);

    this.#places.set(id, { firstVertex, vertexCount, firstIndex, indexCount: indices.length });
    this.#vertexCount += vertexCount;
    this.#indexCount += indices.length;
    this.#box.union(scratchBox.setFromArray(vertices.get("position") ?? []));
    return true;
  }

  remove(id: number): void {
    const place = this.#places.get(id);
    if (!place) return;
    this.#places.delete(id);
    this.#leaving.push(place);
    this.#blankIndices += place.indexCount;
  }

  publish(): void {
    for (const { firstIndex, indexCount } of this.#leaving.splice(0)) {
      this.#indices.array.fill(0, firstIndex, firstIndex + indexCount);
      touch(this.#indices, firstIndex, indexCount);
    }
    this.geometry.setDrawRange(0, this.#indexCount);
    this.#box.getBoundingSphere(this.#sphere);
  }

  /** Views of the remaining pieces, by id. */
  *pieces(): Generator<[number, Contents]> {
    for (const [id, { firstVertex, vertexCount, firstIndex, indexCount }] of this.#places) {
      const vertices: Vertices = new Map();
      for (const [name, { array, itemSize }] of this.#attributes) {
        const values = array.subarray(firstVertex * itemSize, (firstVertex + vertexCount) * itemSize);
        vertices.set(name, values as Float32Array);
      }
      const indices = this.#indices.array.subarray(firstIndex, firstIndex + indexCount) as Uint16Array | Uint32Array;
      yield [id, { vertices, indices, base: firstVertex }];
    }
  }
}

/** Marks a range for upload. Adjacent ranges are merged into one upload. */
function touch(attribute: BufferAttribute, first: number, count: number): void {
  const [start, length, last] = [first * attribute.itemSize, count * attribute.itemSize, attribute.updateRanges.at(-1)];
  if (last && last.start + last.count === start) last.count += length;
  else attribute.addUpdateRange(start, length);
  attribute.needsUpdate = true;
}

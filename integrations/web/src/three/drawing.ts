/** A `Drawing` holds a mesh's pieces, as child meshes that are drawn instead of it. */

import { BufferAttribute, BufferGeometry, type Material, Matrix4, type Mesh, MeshBasicMaterial } from "three";

import { Chunk, type Contents, vertexCountOf } from "./chunk.js";
import { Child, hide } from "./stand-in.js";

export interface Addition extends Contents {
  readonly id: number;
  readonly slot: number;
}

/** The smallest chunk. Each later chunk is as large as all its slot's earlier chunks together. */
const LEAST_VERTICES = 1024;

export class Drawing {
  /** From the pieces' space to the mesh's. */
  readonly #matrix: Matrix4 = new Matrix4();
  readonly #mesh: Mesh;
  readonly #materialOf: (slot: number) => Material;
  readonly #onRender: Mesh["onBeforeRender"];
  /** The slot of each chunk, including the change that is being prepared. */
  readonly #chunks = new Map<Chunk, number>();
  /** The chunks that are being drawn. */
  readonly #children = new Map<Chunk, Child>();
  readonly #homes = new Map<number, Chunk>();
  /** For each slot, the chunk that takes new pieces. */
  readonly #open = new Map<number, Chunk>();
  /** An empty mesh. While there are no pieces, its render callback reports the renderer and the camera. */
  readonly #lookout: Child;
  #showPlain: (() => void) | undefined;

  constructor(mesh: Mesh, materialOf: (slot: number) => Material, onRender: Mesh["onBeforeRender"]) {
    [this.#mesh, this.#materialOf, this.#onRender] = [mesh, materialOf, onRender];
    const nothing = new BufferGeometry().setAttribute("position", new BufferAttribute(new Float32Array(9), 3));
    const material = new MeshBasicMaterial();
    nothing.setDrawRange(0, 0);
    this.#lookout = new Child(nothing, mesh, () => material);
    Object.defineProperty(this.#lookout, "frustumCulled", { get: () => false, set: () => undefined });
    this.#lookout.onBeforeRender = onRender;
    mesh.add(this.#lookout);
  }

  /** `toWorld` is the pieces' transform, when the mesh had the world matrix `meshToWorld`. */
  place(toWorld: readonly number[], meshToWorld: Matrix4): void {
    this.#matrix.copy(meshToWorld).invert().multiply(new Matrix4().fromArray(toWorld));
    for (const child of this.#children.values()) child.matrixWorldNeedsUpdate = true;
  }

  /** Starts a change that replaces all the pieces. */
  retireAll(): void {
    for (const chunk of this.#chunks.keys()) this.#retire(chunk);
    this.#homes.clear();
  }

  /** Prepares a change in steps, between which the page can draw. Nothing is visible until `publish`. */
  *prepare(removed: Iterable<number>, added: Iterable<Addition>): Generator<undefined> {
    for (const id of removed) {
      this.#homes.get(id)?.remove(id);
      this.#homes.delete(id);
    }
    const pieces: Addition[] = [];
    for (const [chunk, slot] of [...this.#chunks].filter(([chunk]) => chunk.isMostlyBlank)) {
      this.#retire(chunk);
      for (const [id, contents] of chunk.pieces()) yield void pieces.push({ ...contents, id, slot });
    }
    for (const piece of added) if (piece.indices.length > 0) yield void pieces.push(piece);
    const left = new Map<number, number>();
    for (const piece of pieces) left.set(piece.slot, (left.get(piece.slot) ?? 0) + vertexCountOf(piece));
    for (const piece of pieces) {
      this.#add(piece, left.get(piece.slot) ?? 0);
      left.set(piece.slot, (left.get(piece.slot) ?? 0) - vertexCountOf(piece));
      yield;
    }
  }

  /** Shows the prepared change. With no pieces, as for a mesh that the engine rejected, the plain mesh is shown. */
  publish(): void {
    for (const [chunk, child] of [...this.#children].filter(([chunk]) => !this.#chunks.has(chunk))) {
      child.removeFromParent().geometry.dispose();
      this.#children.delete(chunk);
    }
    for (const [chunk, slot] of this.#chunks) {
      chunk.publish();
      if (!this.#children.has(chunk)) this.#children.set(chunk, this.#childFor(chunk, slot));
    }
    this.#lookout.visible = this.#chunks.size === 0;
    if (this.#lookout.visible) this.#showPlain?.();
    this.#showPlain = this.#lookout.visible ? undefined : (this.#showPlain ?? hide(this.#mesh));
  }

  clear(): void {
    this.retireAll();
    this.publish();
  }

  dispose(): void {
    this.clear();
    this.#lookout.removeFromParent().geometry.dispose();
    (this.#lookout.material as Material).dispose();
  }

  /** `left` is the number of vertices still to be added to the piece's slot. */
  #add(piece: Addition, left: number): void {
    let chunk = this.#open.get(piece.slot);
    if (!chunk?.add(piece.id, piece)) {
      const others = [...this.#chunks].filter(([, slot]) => slot === piece.slot);
      const held = others.reduce((sum, [{ geometry }]) => sum + geometry.getAttribute("position").count, 0);
      chunk = new Chunk(piece, Math.max(LEAST_VERTICES, held, Math.ceil(1.5 * left)));
      chunk.add(piece.id, piece);
      this.#chunks.set(chunk, piece.slot);
      this.#open.set(piece.slot, chunk);
    }
    this.#homes.set(piece.id, chunk);
  }

  #retire(chunk: Chunk): void {
    this.#chunks.delete(chunk);
    for (const [slot, open] of this.#open) if (open === chunk) this.#open.delete(slot);
  }

  #childFor(chunk: Chunk, slot: number): Child {
    const mesh = this.#mesh;
    const child = new Child(chunk.geometry, mesh, () => this.#materialOf(slot));
    child.matrix = this.#matrix;
    child.matrixWorld.multiplyMatrices(mesh.matrixWorld, this.#matrix);
    child.onBeforeRender = (...args) => {
      this.#onRender(...args);
      mesh.onBeforeRender(...args);
    };
    child.onAfterRender = (...args) => mesh.onAfterRender(...args);
    mesh.add(child);
    return child;
  }
}

/** A mesh on a stage: whether it is a model or an instance there, and which pieces are its own. */

import { Matrix4, type Mesh, type Object3D } from "three";

import type { NewPiece, Piece } from "../frame.js";
import type { Scene } from "../scene.js";
import type { Shape } from "./shape.js";
import type { Addition, Drawing } from "./drawing.js";
import { type Description, Placement, isPlaceable, ownerOf } from "./placement.js";

/** A mesh that has not moved for this long is joined to its neighbours again. */
export const RESTING_MS = 1000;
/** A model keeps some kilobytes for each of its triangles. A mesh with more than this is an instance, which does not. */
const DENSE_TRIANGLES = 32_768;

/** What a stage needs of a relief. */
export interface Role {
  readonly mesh: Mesh;
  readonly isTerrain: boolean;
  readonly drawing: Drawing;
  describe(): Description;
  /** Tells what the pieces that are drawn were made from. */
  show(description: Description, toWorld: Matrix4): void;
}

/** One actor's share of some frames. */
export interface Changes {
  readonly removed: number[];
  readonly appeared: NewPiece[];
  /** Any piece that has the newest transform. */
  placed?: Piece;
}

export class Actor {
  readonly role: Role;
  readonly #placement: Placement;
  #matrix: Matrix4 | undefined;
  #movedAt: number = -Infinity;
  /** Whose pieces are drawn. They stay until the next owner's come, so a change never shows the plain mesh. */
  #drawnOwner: number | undefined;

  constructor(role: Role, scene: Scene) {
    [this.role, this.#placement] = [role, new Placement(scene)];
  }

  get owner(): number | undefined {
    const { placed } = this.#placement;
    return placed && ownerOf(placed);
  }

  get isMoving(): boolean {
    return performance.now() - this.#movedAt < RESTING_MS;
  }

  /** Brings the scene up to date. Returns whether more than an instance's place has changed. */
  follow(root: Object3D): boolean {
    const { mesh, isTerrain } = this.role;
    if (!isShown(mesh, root) || !isPlaceable(mesh.matrixWorld)) {
      this.leave();
      return false;
    }
    if (this.#matrix?.equals(mesh.matrixWorld) === false) this.#movedAt = performance.now();
    (this.#matrix ??= new Matrix4()).copy(mesh.matrixWorld);
    const description = this.role.describe();
    const isDense = description.form.shape.triangleCount > DENSE_TRIANGLES && !isTerrain;
    return this.#placement.follow(description, mesh.matrixWorld, this.isMoving || isDense);
  }

  leave(): void {
    this.#placement.remove();
  }

  /** In steps, as its drawing does. The changes must be of frames that were asked for since the last `follow`. */
  *prepare({ removed, appeared }: Changes): Generator<undefined> {
    const [state, { drawing }] = [this.#placement.placed, this.role];
    if (!state) return;
    if (ownerOf(state) !== this.#drawnOwner) drawing.retireAll();
    this.#drawnOwner = ownerOf(state);
    for (const step of drawing.prepare(removed, this.#additions(appeared, state.description.form.shape))) {
      yield step;
      // Its relief may have been disposed of meanwhile.
      if (this.#placement.placed !== state) return;
    }
  }

  publish({ placed }: Changes): void {
    const [state, { drawing }] = [this.#placement.placed, this.role];
    if (!state) return;
    this.role.show(state.description, state.matrix);
    if (placed) drawing.place(placed.transform, state.matrix);
    drawing.publish();
  }

  *#additions(pieces: readonly NewPiece[], shape: Shape): Generator<Addition> {
    for (const { id, material, mesh } of pieces) {
      const slot = this.#placement.slotOf(material);
      yield { id, slot, vertices: shape.verticesOf(mesh), indices: mesh.triangles, base: 0 };
    }
  }

  /** The next pieces replace all that are drawn. */
  forget(): void {
    this.#drawnOwner = undefined;
  }
}

function isShown(object: Object3D | null, root: Object3D): boolean {
  return object !== null && object.visible && (object === root || isShown(object.parent, root));
}

/** An `Actor` tracks one mesh on a `Stage`: whether it is a model or an instance, and which pieces belong to it. */

import { Matrix4, type Mesh, type Object3D } from "three";

import type { NewPiece, Piece } from "../frame.js";
import type { Scene } from "../scene.js";
import type { Shape } from "./shape.js";
import type { Addition, Drawing } from "./drawing.js";
import { type Description, Placement, isPlaceable, ownerOf } from "./placement.js";

/** A mesh that has not moved for this long is joined to its neighbours again. */
export const RESTING_MS = 1000;
/** A denser mesh becomes an instance, since a model stores several kilobytes per triangle and an instance does not. */
const DENSE_TRIANGLES = 32_768;

/** The interface through which a `Stage` uses a `Relief`. */
export interface Role {
  readonly mesh: Mesh;
  readonly isTerrain: boolean;
  readonly drawing: Drawing;
  describe(): Description;
  /** Receives the description and world matrix that the drawn pieces were made from. */
  show(description: Description, toWorld: Matrix4): void;
}

/** The deltas of one or more frames for one actor. */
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
  /** The owner of the drawn pieces. They stay until the next owner's arrive, so a change never shows the plain mesh. */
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

  /** Updates the scene. Returns whether anything but an instance's transform has changed. */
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

  /** Prepares the changes in small steps. They must come from frames requested since the last `follow`. */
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

  /** Makes the next pieces replace all the drawn ones. */
  forget(): void {
    this.#drawnOwner = undefined;
  }
}

function isShown(object: Object3D | null, root: Object3D): boolean {
  return object !== null && object.visible && (object === root || isShown(object.parent, root));
}

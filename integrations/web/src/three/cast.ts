/** A `Cast` is the set of actors on one stage. It distributes each frame's deltas to them. */

import type { Object3D } from "three";

import type { Frame } from "../frame.js";
import { Scene } from "../scene.js";
import { Actor, type Changes, type Role } from "./actor.js";

/** A large change is applied in time slices of this length, so that the page never stalls. */
const SLICE_MS = 6;

export class Cast {
  readonly scene: Scene = new Scene();
  readonly #actors = new Map<Role, Actor>();
  /** The owner of each piece that an actor has been given. */
  readonly #owners = new Map<number, number>();

  get isEmpty(): boolean {
    return this.#actors.size === 0;
  }

  get isMoving(): boolean {
    return [...this.#actors.values()].some((actor) => actor.isMoving);
  }

  get castsShadows(): boolean {
    return [...this.#actors.keys()].some((role) => role.mesh.castShadow);
  }

  add(role: Role): void {
    if (!this.#actors.has(role)) this.#actors.set(role, new Actor(role, this.scene));
  }

  remove(role: Role): void {
    this.#actors.get(role)?.leave();
    this.#actors.delete(role);
  }

  /** Updates the scene. Returns whether anything but instance transforms has changed. */
  follow(root: Object3D, report: (error: unknown) => void): boolean {
    let isEdited = false;
    for (const actor of this.#actors.values()) {
      try {
        isEdited = actor.follow(root) || isEdited;
      } catch (error) {
        // The failure repeats in every frame, so report it only once.
        if (actor.owner !== undefined) report(error);
        actor.leave();
        actor.role.drawing.clear();
      }
    }
    return isEdited;
  }

  /** Call this for a new tessellator, whose pieces replace all the drawn ones. */
  forget(): void {
    this.#owners.clear();
    for (const actor of this.#actors.values()) actor.forget();
  }

  /** Applies the frames. All meshes are published together, so that no cracks open between them. */
  async show(frames: readonly Frame[]): Promise<void> {
    const changes = new Map<number | undefined, Changes>();
    const changesOf = (owner: number | undefined): Changes => {
      if (!changes.has(owner)) changes.set(owner, { removed: [], appeared: [] });
      return changes.get(owner) as Changes;
    };
    await inSlices(this.#prepare(frames, changesOf));
    for (const actor of this.#actors.values()) actor.publish(changesOf(actor.owner));
  }

  *#prepare(frames: readonly Frame[], changesOf: (owner: number | undefined) => Changes): Generator<undefined> {
    const gone = new Set(frames.flatMap((frame) => frame.removed));
    for (const id of gone) {
      changesOf(this.#owners.get(id)).removed.push(id);
      this.#owners.delete(id);
      yield;
    }
    for (const { appeared, moved } of frames) {
      for (const piece of moved) changesOf(piece.owner).placed = piece;
      for (const piece of appeared.filter(({ id }) => !gone.has(id))) {
        this.#owners.set(piece.id, piece.owner);
        changesOf(piece.owner).appeared.push(piece);
        changesOf(piece.owner).placed = piece;
        yield;
      }
    }
    for (const actor of this.#actors.values()) yield* actor.prepare(changesOf(actor.owner));
  }
}

async function inSlices(steps: Iterator<undefined>): Promise<void> {
  let [end, count] = [performance.now() + SLICE_MS, 0];
  while (!steps.next().done) {
    // Reading the clock takes longer than most steps.
    if (++count % 8 !== 0 || performance.now() < end) continue;
    await new Promise((resolve) => setTimeout(resolve));
    end = performance.now() + SLICE_MS;
  }
}

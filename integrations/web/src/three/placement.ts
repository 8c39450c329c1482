/** A `Placement` keeps one mesh in an engine `Scene`, as a model or as an instance. */

import type { Matrix4 } from "three";

import type { Scene } from "../scene.js";
import type { Attribute, InstanceId, Material, MaterialId, ModelId, PrototypeId } from "../types.js";
import type { Shape } from "./shape.js";

/** A mesh's geometry and the attributes that its pieces need. It is immutable. */
export interface Form {
  readonly shape: Shape;
  readonly attributes: readonly Attribute[];
  /** The normals are the plain surface's, for normal maps. */
  readonly hasBaseNormals: boolean;
}

/** Everything that the engine needs of a mesh except its transform. It is immutable. */
export interface Description {
  readonly form: Form;
  /** By slot. */
  readonly materials: ReadonlyMap<number, Material>;
}

type Body = { readonly model: ModelId } | { readonly prototype: PrototypeId; readonly instance: InstanceId };

export interface Placed {
  readonly description: Description;
  readonly matrix: Matrix4;
  readonly body: Body;
}

export function ownerOf({ body }: Placed): number {
  return "model" in body ? body.model : body.instance;
}

export class Placement {
  readonly #scene: Scene;
  readonly #materials = new Map<number, MaterialId>();
  #state: Placed | undefined;

  constructor(scene: Scene) {
    this.#scene = scene;
  }

  /** The state that was last sent to the scene. */
  get placed(): Placed | undefined {
    return this.#state;
  }

  slotOf(material: MaterialId): number {
    for (const [slot, id] of this.#materials) if (id === material) return slot;
    return 0;
  }

  /** Updates the scene. Returns whether anything but an instance's transform has changed. */
  follow(description: Description, matrix: Matrix4, isInstance: boolean): boolean {
    const [scene, before] = [this.#scene, this.#state];
    if (before?.description !== description) {
      for (const [slot, material] of description.materials) {
        const id = this.#materials.get(slot);
        if (id === undefined) this.#materials.set(slot, scene.addMaterial(material));
        else scene.setMaterial(id, material);
      }
    }
    const hasMoved = !before?.matrix.equals(matrix);
    const fits = (body: Body): boolean => ("model" in body ? !isInstance && !hasMoved : isInstance);
    let body = before?.description.form === description.form && fits(before.body) ? before.body : undefined;
    if (!body) {
      this.#removeBody();
      body = this.#add(description.form, matrix, isInstance);
    } else if (hasMoved && "instance" in body) {
      scene.moveInstance(body.instance, matrix.elements);
    }
    this.#state = { description, matrix: before && !hasMoved ? before.matrix : matrix.clone(), body };
    return before?.description !== description || before.body !== body;
  }

  remove(): void {
    this.#removeBody();
    for (const id of this.#materials.values()) this.#scene.removeMaterial(id);
    this.#materials.clear();
  }

  #add({ shape, attributes }: Form, { elements }: Matrix4, isInstance: boolean): Body {
    const parts = shape.groups.map(({ mesh, slot }) => ({ mesh, material: this.#materials.get(slot) as MaterialId }));
    if (!isInstance) return { model: this.#scene.addModel(parts, { transform: elements, attributes }) };
    const prototype = this.#scene.addPrototype(parts, { attributes });
    return { prototype, instance: this.#scene.addInstance(prototype, elements) };
  }

  #removeBody(): void {
    const body = this.#state?.body;
    this.#state = undefined;
    if (body && "model" in body) {
      this.#scene.removeModel(body.model);
    } else if (body) {
      this.#scene.removeInstance(body.instance);
      this.#scene.removePrototype(body.prototype);
    }
  }
}

/** A mesh with zero scale is invisible, and its matrix has no inverse. */
export function isPlaceable(matrix: Matrix4): boolean {
  return matrix.determinant() !== 0 && matrix.elements.every(Number.isFinite);
}

/** Relief on one mesh. */

import { type Material as ThreeMaterial, Matrix3, Matrix4, type Mesh, MeshBasicMaterial } from "three";

import { init } from "../engine.js";
import { fail } from "../error.js";
import { Scene } from "../scene.js";
import type { Attribute } from "../types.js";
import type { Role } from "./actor.js";
import { Coat } from "./coat.js";
import { Drawing } from "./drawing.js";
import type { HeightSource } from "./heights.js";
import type { ReliefOptions, ReliefSettings } from "./options.js";
import { Picker } from "./picking.js";
import type { Description, Form } from "./placement.js";
import { Shape, materialAt } from "./shape.js";
import { type Stage, stageOf } from "./stage.js";
import { override } from "./stand-in.js";

const inUse = new WeakSet<Mesh>();
/** For pieces whose slot has lost its material, until they are replaced. */
const NO_MATERIAL: ThreeMaterial = new MeshBasicMaterial({ visible: false });

/**
 * Gives a mesh relief that follows the camera. The mesh keeps its geometry and its material, and is drawn plain until
 * the first frame arrives. With an array of materials, `heights` may be an array too, with `null` for a plain one.
 */
export async function addRelief(
  mesh: Mesh,
  heights: HeightSource | readonly (HeightSource | null)[],
  options: ReliefOptions = {},
): Promise<Relief> {
  checkMesh(mesh);
  const sourceAt = (slot: number): HeightSource | null => (isList(heights) ? (heights[slot] ?? null) : heights);
  const loads = [mesh.material].flat().map((material, slot) => Coat.load(sourceAt(slot), material, options));
  const [coats] = await Promise.all([Promise.all(loads), init()]);
  // A concurrent call may have added relief to the mesh meanwhile.
  checkMesh(mesh);
  return new Relief(mesh, coats, options);
}

function isList(heights: unknown): heights is readonly (HeightSource | null)[] {
  return Array.isArray(heights);
}

function checkMesh(mesh: Mesh): void {
  const subject = mesh.name || "mesh";
  if (!Reflect.has(mesh, "isMesh")) fail("InvalidSetting", subject, "it is no Mesh", "traverse it for its meshes");
  if (
    ["isSkinnedMesh", "isInstancedMesh", "isBatchedMesh"].some((kind) => kind in mesh) ||
    mesh.morphTargetInfluences
  ) {
    fail("Unsupported", subject, "it is skinned, morphed, instanced or batched", "give an ordinary Mesh, or bake it");
  }
  if (inUse.has(mesh)) fail("InvalidSetting", subject, "it has relief already", "dispose of that first");
}

/** A memoised value, recomputed only when an element of its key changes. */
class Kept<T> {
  #held: { readonly key: readonly unknown[]; readonly value: T } | undefined;

  for(key: readonly unknown[], make: () => T): T {
    const held = this.#held;
    if (held?.key.length === key.length && held.key.every((it, at) => Object.is(it, key[at]))) return held.value;
    return (this.#held = { key, value: make() }).value;
  }
}

export class Relief {
  readonly mesh: Mesh;
  #settings: ReliefSettings;
  /** By material slot. A slot that is added later is plain. */
  readonly #coats: Coat[];
  readonly #uvSet: number;
  readonly #role: Role;
  readonly #shape = new Kept<Shape>();
  readonly #form = new Kept<Form>();
  readonly #description = new Kept<Description>();
  readonly #fitting = new Kept<void>();
  readonly #restoreRaycast: () => void;
  #drawnForm: Form | undefined;
  #stage: Stage | undefined;
  #picker: Picker | undefined;
  #isDisposed: boolean = false;

  /** @internal */
  constructor(mesh: Mesh, coats: Coat[], { terrain = false, uvSet, ...options }: ReliefOptions) {
    const guides = coats.map((coat, slot) => coat.guide(materialAt(mesh, slot) ?? NO_MATERIAL));
    [this.mesh, this.#coats, this.#uvSet] = [mesh, coats, uvSet ?? guides.find(Boolean)?.channel ?? 0];
    this.#settings = this.#checked(options);
    this.#describe();

    const drawing = new Drawing(
      mesh,
      (slot) => this.#coatAt(slot).dress(this.#materialAt(slot), this.#drawnForm?.hasBaseNormals === true),
      (renderer, scene, camera) => {
        if (this.#stage !== stageOf(scene)) this.#stage?.dismiss(this.#role);
        (this.#stage = stageOf(scene)).notice(this.#role, renderer, camera);
      },
    );
    this.#role = { mesh, isTerrain: terrain, drawing, describe: () => this.#describe(), show: this.#show.bind(this) };
    const raycast: Mesh["raycast"] = (raycaster, hits) => {
      const hit = (this.#picker ??= new Picker()).pick(
        mesh,
        this.#describe(),
        this.#stage?.limitDepth === true,
        raycaster,
      );
      if (hit) hits.push(hit);
    };
    this.#restoreRaycast = override(mesh, { raycast: { value: raycast, writable: true } });
    inUse.add(mesh);
  }

  get settings(): ReliefSettings {
    return this.#settings;
  }

  /** Changes the given settings. An invalid setting throws, and nothing changes. */
  set(settings: ReliefSettings): void {
    this.#settings = this.#checked({ ...this.#settings, ...settings });
  }

  /** Restores the mesh and frees its relief. Disposing of the last relief in a scene terminates the worker. */
  dispose(): void {
    if (this.#isDisposed) return;
    this.#isDisposed = true;
    this.#stage?.dismiss(this.#role);
    this.#role.drawing.dispose();
    this.#picker?.dispose();
    for (const coat of this.#coats.splice(0)) coat.dispose();
    this.#restoreRaycast();
    inUse.delete(this.mesh);
  }

  #checked({ heightScale, midlevel, repeat, edgeFade }: ReliefSettings): ReliefSettings {
    const settings = Object.freeze(structuredClone({ heightScale, midlevel, repeat, edgeFade }));
    const trial = new Scene();
    this.#coats.forEach((coat, slot) => trial.addMaterial(coat.describe(this.#materialAt(slot), settings)));
    return settings;
  }

  #coatAt(slot: number): Coat {
    return (this.#coats[slot] ??= new Coat());
  }

  #materialAt(slot: number): ThreeMaterial {
    return materialAt(this.mesh, slot) ?? NO_MATERIAL;
  }

  /** Describes the mesh's current state. three.js has no change events, so this is called in every frame. */
  #describe(): Description {
    const shape = this.#shape.for(Shape.keyOf(this.mesh), () => new Shape(this.mesh, this.#uvSet));
    const slots = [...new Set(shape.groups.map((group) => group.slot))];
    const shadings = slots.map((slot) => this.#coatAt(slot).shading(this.#materialAt(slot)));
    const hasBaseNormals = !shadings.includes("vertices");
    const hasTangents = shape.hasTangents || (hasBaseNormals && shadings.includes("map"));
    const form = this.#form.for([shape, hasBaseNormals, hasTangents], () => {
      const attributes: Attribute[] = [hasBaseNormals ? "baseNormals" : "normals", "uvs"];
      if (hasTangents) attributes.push("tangents");
      if (shape.isCarrying) attributes.push("lightmapUvs");
      return { shape, attributes, hasBaseNormals };
    });
    const materials = slots.map((slot) => this.#coatAt(slot).describe(this.#materialAt(slot), this.#settings));
    const key = materials.flatMap((material) => Object.values(material).flat() as unknown[]);
    return this.#description.for([form, ...key], () => ({
      form,
      materials: new Map(materials.map((material, index) => [slots[index] ?? 0, material])),
    }));
  }

  /** Fits the normal maps to pieces that are about to be drawn. */
  #show(description: Description, { elements }: Matrix4): void {
    const { form, materials } = description;
    this.#drawnForm = form;
    // Only the scale affects slopes, so rotation is not in the key.
    const scales = [0, 4, 8].map((at) => Math.round(100 * Math.log(Math.hypot(...elements.slice(at, at + 3)))));
    this.#fitting.for([description, ...scales], () => {
      const toWorld = new Matrix3().setFromMatrix4(new Matrix4().fromArray(elements));
      for (const [slot, material] of materials) {
        this.#coatAt(slot).fit(material, { shape: form.shape, slot, uvSet: this.#uvSet, toWorld });
      }
    });
  }
}

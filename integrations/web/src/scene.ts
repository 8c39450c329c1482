/** Materials, models and instances. */

import { type Edit, type Entry, Follower, type Kind, applyEdits } from "./edits.js";
import { requireEngine } from "./engine.js";
import { fail, guarded } from "./error.js";
import type {
  HeightMap,
  Hit,
  InstanceId,
  Material,
  MaterialId,
  Matrix,
  ModelId,
  ModelOptions,
  Part,
  PrototypeId,
  PrototypeOptions,
  Ray,
} from "./types.js";
import { Replica, castRay, checkMaterial } from "./wasm/frames.js";

/** Ids are unique across all scenes, so an id from another scene is detected as stale. */
let lastId = 0;
const mapIds = new WeakMap<HeightMap, number>();

/**
 * Edits return at once, and their work is deferred to the next frame, ray or bake. That call also rejects an invalid
 * mesh or height map, once: later calls continue without it. A scene keeps references to the arrays that it is given,
 * so do not modify them.
 */
export class Scene {
  readonly #entries = new Map<number, Entry>();
  /** The reference count of each entry. */
  readonly #users = new Map<number, number>();
  #snapshot: ReadonlyMap<number, Entry> | undefined;
  #rays: { readonly replica: Replica; readonly follower: Follower; waiting: Edit[] } | undefined;
  readonly #limitId: number = ++lastId;

  /** Wait for `init()` first. */
  constructor() {
    requireEngine();
  }

  addMaterial(material: Material): MaterialId {
    return this.#putMaterial(++lastId, material) as MaterialId;
  }

  setMaterial(id: MaterialId, material: Material): void {
    this.#putMaterial(this.#find("material", id).id, material);
  }

  removeMaterial(id: MaterialId): void {
    this.#remove("material", id);
  }

  /** Adds static polygons, such as a level. Models are joined to each other wherever their edges meet. */
  addModel(parts: readonly Part[], { transform, attributes }: ModelOptions = {}): ModelId {
    const placing = { transform: transform && copyOf(transform), attributes };
    return this.#putParts("model", parts, placing) as ModelId;
  }

  removeModel(id: ModelId): void {
    this.#remove("model", id);
  }

  /** Adds polygons in local space, for objects that repeat or move. */
  addPrototype(parts: readonly Part[], { attributes }: PrototypeOptions = {}): PrototypeId {
    return this.#putParts("prototype", parts, { attributes }) as PrototypeId;
  }

  removePrototype(id: PrototypeId): void {
    this.#remove("prototype", id);
  }

  /** Places a prototype. An instance is not joined to the surfaces that it touches. */
  addInstance(prototype: PrototypeId, transform: Matrix): InstanceId {
    const { id } = this.#find("prototype", prototype);
    return this.#put("instance", ++lastId, { prototype: id, transform: copyOf(transform) }, [id]) as InstanceId;
  }

  /** A rigid move keeps the pieces. A change of scale replaces them, since relief keeps its depth in world units. */
  moveInstance(id: InstanceId, transform: Matrix): void {
    const { value, uses } = this.#find("instance", id);
    this.#put("instance", id, { ...value, transform: copyOf(transform) }, uses);
  }

  removeInstance(id: InstanceId): void {
    this.#remove("instance", id);
  }

  /** Scales relief down where it would pass through the far side of a part, as a bake does. Repeat it after edits. */
  limitDepth(): void {
    this.#put("depth limit", this.#limitId, {}, []);
  }

  /** The nearest hit on the full-resolution relief. It needs no frame, and is computed on this thread. */
  castRay(ray: Ray): Hit | undefined {
    return guarded("ray", () => {
      const rays = (this.#rays ??= { replica: new Replica(), follower: new Follower(), waiting: [] });
      rays.waiting = rays.waiting.concat(rays.follower.catchUp(this.entries));
      applyEdits(rays.replica, rays.waiting);
      return castRay(rays.replica, ray) as Hit | undefined;
    });
  }

  /** Frees the WebAssembly memory that ray casts allocated, and empties the scene. */
  dispose(): void {
    this.#rays?.replica.free();
    [this.#rays, this.#snapshot] = [undefined, undefined];
    this.#entries.clear();
    this.#users.clear();
  }

  /** @internal The same object until the next edit. */
  get entries(): ReadonlyMap<number, Entry> {
    return (this.#snapshot ??= new Map(this.#entries));
  }

  #putMaterial(id: number, { heightMap, ...settings }: Material): number {
    guarded("material", () => {
      checkMaterial(settings);
    });
    if (!heightMap) return this.#put("material", id, structuredClone(settings), []);
    const mapId = mapIds.get(heightMap) ?? ++lastId;
    mapIds.set(heightMap, mapId);
    const { width, height, samples } = heightMap;
    if (!this.#entries.has(mapId)) this.#put("height map", mapId, { width, height, samples }, []);
    return this.#put("material", id, { ...structuredClone(settings), heightMap: mapId }, [mapId]);
  }

  #putParts(kind: Kind, given: readonly Part[], options: object): number {
    const parts = given.map(({ mesh: { positions, normals, uvs, lightmapUvs, triangles }, material }) => ({
      mesh: { positions, normals, uvs, lightmapUvs, triangles },
      material: this.#find("material", material).id,
    }));
    const materials = parts.map((part) => part.material);
    return this.#put(kind, ++lastId, { parts, ...structuredClone(options) }, materials);
  }

  #find(kind: Kind, id: number): Entry {
    const entry = this.#entries.get(id);
    if (entry?.kind === kind) return entry;
    fail("StaleHandle", `${kind} ${id}`, "it was removed, or is not of this scene", "use an id that this scene gave");
  }

  #put(kind: Kind, id: number, value: object, uses: readonly number[]): number {
    const before = this.#entries.get(id);
    for (const used of uses) this.#users.set(used, (this.#users.get(used) ?? 0) + 1);
    this.#entries.set(id, { kind, id, value, uses });
    this.#release(before);
    return id;
  }

  #remove(kind: Kind, id: number): void {
    const entry = this.#find(kind, id);
    if (this.#users.has(id)) fail("InvalidSetting", `${kind} ${id}`, "it is still in use", "remove what uses it first");
    this.#entries.delete(id);
    this.#release(entry);
  }

  /** Releases the references of an entry that was replaced or removed. */
  #release(entry: Entry | undefined): void {
    this.#snapshot = undefined;
    for (const used of entry?.uses ?? []) {
      const left = (this.#users.get(used) ?? 0) - 1;
      if (left > 0) {
        this.#users.set(used, left);
      } else {
        this.#users.delete(used);
        if (this.#entries.get(used)?.kind === "height map") this.#entries.delete(used);
      }
    }
  }
}

/** Copies the matrix, since engines modify theirs in place. */
function copyOf(transform: Matrix): number[] {
  const numbers = Array.from(transform);
  if (numbers.length === 16 && numbers.every(Number.isFinite)) return numbers;
  fail("InvalidSetting", "transform", "it is not usable", "give 16 finite numbers, by columns");
}

/** Proxy objects that are drawn instead of the user's, and reflect every later change to the originals. */

import { type BufferGeometry, type JSONMeta, type Material, MathUtils, Mesh, Object3D, Sphere } from "three";

/** The properties that a child inherits from the mesh. */
const INHERITED = [
  "castShadow",
  "receiveShadow",
  "layers",
  "renderOrder",
  "customDepthMaterial",
  "customDistanceMaterial",
] as const;

function define(
  object: object,
  key: string,
  get: () => unknown,
  set: (value: unknown) => void = () => undefined,
): void {
  Object.defineProperty(object, key, { get, set, enumerable: true, configurable: true });
}

/** A child that is only drawn. Raycasts, clones and serialised scenes ignore it. */
export class Child extends Mesh {
  constructor(geometry: BufferGeometry, parent: Mesh, material: () => Material) {
    super(geometry);
    [this.name, this.matrixAutoUpdate] = ["relief", false];
    for (const key of INHERITED) define(this, key, () => parent[key]);
    define(this, "material", material);
    Object.assign(this, { clone: () => new Object3D(), toJSON: (meta?: JSONMeta) => new Object3D().toJSON(meta) });
  }

  override raycast(): void {
    // The parent mesh's `raycast` covers all its relief.
  }
}

/** Overrides properties of an object. Returns a function that restores them. */
export function override(object: object, properties: PropertyDescriptorMap): () => void {
  const before = Object.keys(properties).map((key) => [key, Object.getOwnPropertyDescriptor(object, key)] as const);
  for (const [key, property] of Object.entries(properties)) {
    Object.defineProperty(object, key, { ...property, configurable: true });
  }
  return () => {
    for (const [key, property] of before) {
      if (property) Object.defineProperty(object, key, property);
      else Reflect.deleteProperty(object, key);
    }
  };
}

/**
 * Culls the plain mesh from every pass, with a bounding sphere that intersects no frustum. Its geometry and material
 * may be shared, and `visible` would hide its children too. Returns a function that shows it again.
 */
export function hide(mesh: Mesh): () => void {
  let isCulled = mesh.frustumCulled;
  const restore = override(mesh, {
    boundingSphere: { value: new Sphere(undefined, -Infinity), writable: true },
    frustumCulled: { get: () => true, set: (value: boolean) => (isCulled = value) },
  });
  return () => {
    restore();
    mesh.frustumCulled = isCulled;
  };
}

/** Counts down, since three.js's own materials never have negative ids. */
let lastMaterialId = 0;

/** A live proxy of a material, with some properties replaced. The renderer treats it as separate, so dispose of it. */
export function variantOf(material: Material, changes: Record<string, () => unknown>): Material {
  const variant = Object.create(material) as Material;
  for (const key of Object.keys(material)) {
    define(variant, key, changes[key] ?? (() => Reflect.get(material, key) as unknown), (value) =>
      Reflect.set(material, key, value),
    );
  }
  const own = { id: --lastMaterialId, uuid: MathUtils.generateUUID(), _listeners: undefined };
  for (const [key, value] of Object.entries(own)) Object.defineProperty(variant, key, { value, writable: true });
  return variant;
}

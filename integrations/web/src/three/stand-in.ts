/** Objects that take the place of the user's, and follow every later change to them. */

import { type BufferGeometry, type JSONMeta, type Material, MathUtils, Mesh, Object3D, Sphere } from "three";

/** What a child draws by, and takes from the mesh. */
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

/** A child that only draws. Rays, copies and saved scenes do not see it. */
export class Child extends Mesh {
  constructor(geometry: BufferGeometry, parent: Mesh, material: () => Material) {
    super(geometry);
    [this.name, this.matrixAutoUpdate] = ["relief", false];
    for (const key of INHERITED) define(this, key, () => parent[key]);
    define(this, "material", material);
    Object.assign(this, { clone: () => new Object3D(), toJSON: (meta?: JSONMeta) => new Object3D().toJSON(meta) });
  }

  override raycast(): void {
    // The mesh answers for all of its relief.
  }
}

/** Gives an object some properties of its own. Returns the function that puts back what it had. */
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
 * Keeps the plain mesh out of every pass, by a bound that no frustum meets. Its geometry and material may be shared, and
 * `visible` would hide its children too. Returns the function that shows it again.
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

/** No material of three.js's own has a negative id. */
let lastMaterialId = 0;

/** The user's material, live, but for some properties. The renderer takes it for another, so dispose of it too. */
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

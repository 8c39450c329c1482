/** `Raycaster` support, against the full-resolution relief and independent of the camera. */

import { type Intersection, Matrix3, type Mesh, type Raycaster, Vector2, Vector3 } from "three";

import { Scene } from "../scene.js";
import { type Description, Placement, isPlaceable } from "./placement.js";

/** Casts rays at one mesh, in a scene of its own on this thread. */
export class Picker {
  readonly #scene: Scene = new Scene();
  readonly #placement: Placement = new Placement(this.#scene);

  /** The nearest hit. As in three.js, its normals are in the mesh's own space. */
  pick(mesh: Mesh, description: Description, limitsDepth: boolean, raycaster: Raycaster): Intersection | undefined {
    const { ray, near, far } = raycaster;
    if (!isPlaceable(mesh.matrixWorld) || !(ray.direction.lengthSq() > 0 && near <= far)) return undefined;
    if (this.#placement.follow(description, mesh.matrixWorld, true) && limitsDepth) this.#scene.limitDepth();
    const [origin, direction] = [ray.origin.toArray(), ray.direction.toArray()];
    const hit = this.#scene.castRay({
      origin,
      direction,
      nearDistance: Math.max(near, 0),
      farDistance: far,
      frontFacesOnly: true,
    });
    if (!hit) return undefined;

    const { shape } = description.form;
    const { faceIndex, ...face } = shape.faceOf(hit.polygonIndex);
    const toMesh = new Matrix3().setFromMatrix4(mesh.matrixWorld).transpose();
    const local = (normal: readonly number[]): Vector3 => new Vector3(...normal).applyMatrix3(toMesh).normalize();
    const attributes = shape.verticesOf({
      uvs: Float32Array.from(hit.uv),
      lightmapUvs: Float32Array.from(hit.lightmapUv),
    });
    const [uv, uv1] = ["uv", "uv1"].map((name) => attributes.get(name));
    return {
      distance: hit.distance,
      point: new Vector3(...hit.position),
      object: mesh,
      face: { ...face, normal: local(hit.faceNormal) },
      faceIndex,
      normal: local(hit.normal),
      ...(uv && { uv: new Vector2().fromArray(uv) }),
      ...(uv1 && { uv1: new Vector2().fromArray(uv1) }),
    };
  }

  dispose(): void {
    this.#scene.dispose();
  }
}

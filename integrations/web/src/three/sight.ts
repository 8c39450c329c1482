/** What three.js is drawing, as a view of the engine. */

import {
  type Camera,
  type DirectionalLight,
  type Object3D,
  type PointLight,
  Vector3,
  Vector4,
  WebGPUCoordinateSystem,
  type WebGLRenderer,
} from "three";

import type { Shadow, View } from "../types.js";

/** Each light that casts shadows adds triangles, so a scene with many bounds only the first. */
const MOST_SHADOWS = 4;

export interface Sight {
  readonly view: View;
  readonly cameraId: number;
  /** Of the cameras that draw a scene, the detail follows the one with the highest. A reflection has 0. */
  readonly rank: number;
  readonly hasShadows: boolean;
}

/** To be called as the camera draws. */
export function sightOf(renderer: WebGLRenderer, camera: Camera): Sight {
  // Each eye of a headset has a viewport of its own.
  const viewport =
    camera.viewport ??
    renderer.getRenderTarget()?.viewport ??
    renderer.getViewport(new Vector4()).multiplyScalar(renderer.getPixelRatio());
  const [width, height] = [Math.max(1, Math.round(viewport.z)), Math.max(1, Math.round(viewport.w))];
  const projection = camera.projectionMatrix.toArray();
  // A reflection can be as large as the player's picture. A flat mirror's near plane is oblique.
  const isReflection = projection[2] !== 0 || projection[6] !== 0 || camera.parent?.type === "CubeCamera";
  return {
    view: {
      viewMatrix: camera.matrixWorldInverse.toArray(),
      projectionMatrix: projection,
      clipSpace: camera.coordinateSystem === WebGPUCoordinateSystem || camera.reversedDepth ? "webgpu" : "webgl",
      size: [width, height],
    },
    cameraId: camera.id,
    rank: isReflection ? 0 : width * height,
    hasShadows: renderer.shadowMap.enabled,
  };
}

export function shadowsIn(root: Object3D): Shadow[] {
  const [suns, lamps]: [Shadow[], Shadow[]] = [[], []];
  const placeOf = (object: Object3D): Vector3 => new Vector3().setFromMatrixPosition(object.matrixWorld);
  root.traverseVisible((object) => {
    if (!object.castShadow) return;
    if ("isDirectionalLight" in object) {
      const towards = placeOf(object).sub(placeOf((object as DirectionalLight).target));
      if (towards.lengthSq() > 0) suns.push({ towardsSun: towards.normalize().toArray() });
    } else if ("isPointLight" in object || "isSpotLight" in object) {
      const { distance, shadow } = object as PointLight;
      lamps.push({ position: placeOf(object).toArray(), range: distance || shadow.camera.far });
    }
  });
  return [...suns, ...lamps].slice(0, MOST_SHADOWS);
}

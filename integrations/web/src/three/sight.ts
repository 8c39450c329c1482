/** Converts the camera and lights that three.js is drawing with to the engine's `View`. */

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

import type { ShadowView, View } from "../types.js";

/** Each shadow-casting light adds triangles, so only this many are passed to the engine. */
const MOST_SHADOWS = 4;

export interface Sight {
  readonly view: View;
  readonly cameraId: number;
  /** The detail follows the camera with the highest rank. A reflection has rank 0. */
  readonly rank: number;
  readonly hasShadows: boolean;
}

/** Call this while the camera is drawing. */
export function sightOf(renderer: WebGLRenderer, camera: Camera): Sight {
  // Each eye of a headset has a viewport of its own.
  const viewport =
    camera.viewport ??
    renderer.getRenderTarget()?.viewport ??
    renderer.getViewport(new Vector4()).multiplyScalar(renderer.getPixelRatio());
  const [width, height] = [Math.max(1, Math.round(viewport.z)), Math.max(1, Math.round(viewport.w))];
  const projection = camera.projectionMatrix.toArray();
  // Size alone cannot identify a reflection. A flat mirror has an oblique near plane.
  const isReflection = projection[2] !== 0 || projection[6] !== 0 || camera.parent?.type === "CubeCamera";
  return {
    view: {
      viewMatrix: camera.matrixWorldInverse.toArray(),
      projectionMatrix: projection,
      clipSpace:
        camera.coordinateSystem === WebGPUCoordinateSystem || camera.reversedDepth ? "zeroToOne" : "minusOneToOne",
      size: [width, height],
    },
    cameraId: camera.id,
    rank: isReflection ? 0 : width * height,
    hasShadows: renderer.shadowMap.enabled,
  };
}

export function shadowsIn(root: Object3D): ShadowView[] {
  const [suns, lamps]: [ShadowView[], ShadowView[]] = [[], []];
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

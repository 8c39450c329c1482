/** Converts our images and wrap modes to and from three.js's. */

import {
  ClampToEdgeWrapping,
  DataTexture,
  LinearFilter,
  LinearMipmapLinearFilter,
  MirroredRepeatWrapping,
  RepeatWrapping,
  type Wrapping,
} from "three";

import type { ColorMap, Wrap } from "../types.js";

const WRAPPINGS: Record<Wrap, Wrapping> = {
  repeat: RepeatWrapping,
  clamp: ClampToEdgeWrapping,
  mirror: MirroredRepeatWrapping,
};

export function wrapOf(wrapping: Wrapping): Wrap {
  return (Object.keys(WRAPPINGS) as Wrap[]).find((wrap) => WRAPPINGS[wrap] === wrapping) ?? "clamp";
}

/** Filtered, with mip levels. */
export function textureOf({ pixels, width, height }: ColorMap, wrap: readonly [Wrap, Wrap]): DataTexture {
  const texture = new DataTexture(pixels, width, height);
  [texture.wrapS, texture.wrapT] = [WRAPPINGS[wrap[0]], WRAPPINGS[wrap[1]]];
  [texture.minFilter, texture.magFilter] = [LinearMipmapLinearFilter, LinearFilter];
  [texture.generateMipmaps, texture.anisotropy, texture.needsUpdate] = [true, 8, true];
  return texture;
}

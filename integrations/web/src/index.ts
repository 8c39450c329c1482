/** basrelief for any renderer. For three.js, import `basrelief/three`. */

export { init } from "./engine.js";
export { BasreliefError, type ErrorKind } from "./error.js";
export type { Frame, NewPiece, Piece } from "./frame.js";
export { type LoadOptions, loadHeightMap, normalMap } from "./maps.js";
export { bake, mesh } from "./meshing.js";
export { Scene } from "./scene.js";
export { Tessellator, type TessellatorOptions } from "./tessellator.js";
export type * from "./types.js";

/** Relief on three.js's meshes. */

export { BasreliefError } from "../error.js";
export type { HeightSource } from "./heights.js";
export type { ReliefOptions, ReliefSettings } from "./options.js";
export { type Relief, addRelief } from "./relief.js";
export { type Stage, type StageEvents, stageOf } from "./stage.js";

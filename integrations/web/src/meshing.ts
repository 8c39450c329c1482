/** Camera-independent meshes. They have a separate module, which is only downloaded when first called. */

import { lazyModule } from "./download.js";
import { Follower } from "./edits.js";
import type { Scene } from "./scene.js";
import type { BakeOptions, Baked, HeightMap, MeshOptions, MeshedMap } from "./types.js";
import { runJob } from "./workers/jobs.js";
import type { Program } from "./workers/link.js";
import type { MeshingJobs } from "./workers/meshing.js";

const meshing: Program<MeshingJobs> = {
  module: lazyModule(new URL("./wasm/meshing_bg.wasm", import.meta.url)),
  spawn: () => new Worker(new URL("./workers/meshing.js", import.meta.url), { type: "module" }),
};

/** Meshes a height map. Sample (column, row) is at `x = column × cellSize`, `z = row × cellSize`. */
export function mesh(map: HeightMap, { signal, onProgress, ...options }: MeshOptions = {}): Promise<MeshedMap> {
  return runJob(meshing, "mesh", { map, options }, "height map", { signal, onProgress });
}

/** Bakes a scene's relief into meshes. A closed model stays closed, with two faces at every edge. */
export function bake(scene: Scene, { signal, onProgress, ...options }: BakeOptions = {}): Promise<Baked> {
  const edits = new Follower().catchUp(scene.entries);
  return runJob(meshing, "bake", { edits, options }, "scene", { signal, onProgress });
}

/** The worker that meshes and bakes. */

import { type Edit, applyEdits } from "../edits.js";
import type { Baked, HeightMap, MeshedMap } from "../types.js";
import instantiate, * as wasm from "../wasm/meshing.js";
import type { Progress } from "./messages.js";
import { serve } from "./serve.js";

function mesh({ map, options }: { map: HeightMap; options: object }, progress: Progress): MeshedMap {
  return wasm.mesh(map, options, progress) as MeshedMap;
}

function bake({ edits, options }: { edits: Edit[]; options: object }, progress: Progress): Baked {
  const replica = new wasm.Replica();
  applyEdits(replica, edits);
  const baked = wasm.bake(replica, options, progress) as Baked;
  // No `finally` is needed, since a failure terminates the worker.
  replica.free();
  return baked;
}

const jobs = { mesh, bake };
export type MeshingJobs = typeof jobs;
serve(instantiate, jobs);

/** The worker that reads and writes files. */

import type { ColorMap } from "../../src/index.js";
import type { Progress } from "../../src/workers/messages.js";
import { serve } from "../../src/workers/serve.js";
import type { Bundle, Choices, HeightFile, ModelJob, PlainModel, SaveSettings, Saved, TerrainJob } from "./types.js";
import instantiate, * as wasm from "./wasm/files.js";

const jobs = {
  readHeights: ([bundle, choices]: [Bundle, Choices]): HeightFile => wasm.readHeights(bundle, choices) as HeightFile,
  readColors: (bundle: Bundle): ColorMap => wasm.readColors(bundle) as ColorMap,
  readModel: (job: ModelJob): PlainModel => wasm.readModel(job) as PlainModel,
  standUp: (bundle: Bundle): Uint8Array => wasm.standUp(bundle),
  save: ([job, settings]: [ModelJob | TerrainJob, SaveSettings], progress: Progress): Saved =>
    ("model" in job ? wasm.saveModel : wasm.saveTerrain)(job, settings, progress) as Saved,
};
export type FileJobs = typeof jobs;
serve(instantiate, jobs);

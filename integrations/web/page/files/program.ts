/** The page's own module, with the library's readers and writers. It is too large to be in the package. */

import { lazyModule } from "../../src/download.js";
import type { Program } from "../../src/workers/link.js";
import type { FileJobs } from "./worker.js";

export const fileProgram: Program<FileJobs> = {
  module: lazyModule(new URL("./wasm/files_bg.wasm", import.meta.url)),
  spawn: () => new Worker(new URL("./worker.js", import.meta.url), { type: "module" }),
};

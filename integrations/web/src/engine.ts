/** The module that has scenes, frames and rays. It is compiled once, for this thread and for its workers. */

import { lazyModule } from "./download.js";
import { fail } from "./error.js";
import instantiate from "./wasm/frames.js";
import type { Program } from "./workers/link.js";
import type { FrameJobs } from "./workers/frames.js";

export const engine: Program<FrameJobs> = {
  module: lazyModule(new URL("./wasm/frames_bg.wasm", import.meta.url)),
  // Bundlers only recognise a worker in exactly this form.
  spawn: () => new Worker(new URL("./workers/frames.js", import.meta.url), { type: "module" }),
};

let instance: Promise<unknown> | undefined;
let isReady = false;

/** Loads the engine. Await it before the first `new Scene()`. Further calls cost nothing. */
export async function init(): Promise<void> {
  const module = await engine.module();
  await (instance ??= instantiate({ module_or_path: module }));
  isReady = true;
}

export function requireEngine(): void {
  if (!isReady) fail("InvalidSetting", "scene", "the engine is not loaded", "call `await init()` first");
}

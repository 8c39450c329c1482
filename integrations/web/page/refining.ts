/** Refining a dense model can take many seconds, so it gets a progress bar and can be cancelled. */

import { withProgress } from "./notices.js";
import type { Studio } from "./studio.js";
import type { Viewport } from "./viewport.js";

/** How long the picture may lag behind a still camera before the bar shows. */
const LAG_MS = 2000;
const CHECK_MS = 100;

export async function watchRefining(viewport: Viewport, studio: Studio): Promise<never> {
  const isRefining = (): boolean => !viewport.stage.isSettled && !studio.isBusy;
  const pause = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, CHECK_MS));
  let since = performance.now();
  for (;;) {
    await pause();
    if (!isRefining()) since = performance.now();
    if (performance.now() - Math.max(since, viewport.movedAt) < LAG_MS) continue;
    await withProgress("Refining the relief", async ({ signal }) => {
      signal.onabort = () => studio.stopRefining();
      while (isRefining() && !signal.aborted) await pause();
    });
    since = performance.now();
  }
}

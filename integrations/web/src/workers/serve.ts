/** The worker's side of a `Link`. */

import { failureOf, isFailure } from "../error.js";
import type { Jobs, Reply, Request } from "./messages.js";

export function serve(
  instantiate: (options: { module_or_path: WebAssembly.Module }) => Promise<unknown>,
  jobs: Jobs,
): void {
  const reply = (message: Reply): void => {
    self.postMessage(message, { transfer: [...buffersOf(message, new Set())] });
  };
  const run = async ({ module, job, input, subject }: Request): Promise<void> => {
    try {
      await instantiate({ module_or_path: module });
      const progress = (share: number): void => {
        reply({ share });
      };
      reply({ output: await jobs[job]?.(input as never, progress) });
    } catch (thrown) {
      reply({ failure: failureOf(thrown, subject), isFatal: !isFailure(thrown) });
    }
  };
  self.onmessage = (event: MessageEvent<Request>) => void run(event.data);
}

/** Collects a value's buffers, so that they are transferred instead of copied. */
function buffersOf(value: unknown, found: Set<ArrayBuffer>): Set<ArrayBuffer> {
  if (ArrayBuffer.isView(value)) {
    found.add(value.buffer as ArrayBuffer);
  } else if (typeof value === "object" && value !== null) {
    for (const inner of Object.values(value)) buffersOf(inner, found);
  }
  return found;
}

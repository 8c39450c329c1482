/** Frames, from a worker. */

import { Follower } from "./edits.js";
import { engine } from "./engine.js";
import { BasreliefError } from "./error.js";
import { type Frame, unpack } from "./frame.js";
import type { Scene } from "./scene.js";
import type { Effort, View } from "./types.js";
import type { FrameJobs } from "./workers/frames.js";
import { Link } from "./workers/link.js";

export interface TessellatorOptions {
  /** The budget of the cache of patches. The default is 256 MiB. */
  readonly cacheBytes?: number;
  readonly effort?: Effort;
  /** Frames do not wait for missing patches. They use the best available ones, still without cracks. */
  readonly streaming?: boolean;
}

/** A worker with a cache of patches. Keep one for each camera, from frame to frame. */
export class Tessellator {
  readonly #link: Link<FrameJobs> = new Link(engine);
  readonly #follower: Follower = new Follower();
  readonly #options: TessellatorOptions;

  constructor({ ...options }: TessellatorOptions = {}) {
    this.#options = options;
  }

  /** Whether it was disposed of or its worker has stopped, for example after running out of memory. */
  get isClosed(): boolean {
    return this.#link.isClosed;
  }

  /**
   * Makes a frame of the scene and view as they are at this call. Each frame is a delta from the previous one, so apply
   * them all, in order. A frame that rejects changes no piece.
   */
  async frame(scene: Scene, view: View): Promise<Frame> {
    // Clone the view before `catchUp`, so that a view that cannot be cloned does not lose the pending edits.
    const input = { options: this.#options, view: structuredClone(view), edits: this.#follower.catchUp(scene.entries) };
    return unpack(await this.#link.call("frame", input, "frame"));
  }

  /** Terminates the worker, which frees all its memory. Pending frames reject. */
  dispose(): void {
    const [cause, remedy] = ["it was disposed of", "make another"];
    this.#link.close(new BasreliefError({ kind: "StaleHandle", subject: "tessellator", cause, remedy }));
  }
}

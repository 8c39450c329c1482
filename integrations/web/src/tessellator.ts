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
  /** Frames come without waiting for their patches: closed, and with the best that are at hand. */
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

  /** It was disposed of, or its worker has stopped, as when memory ran out. */
  get isClosed(): boolean {
    return this.#link.isClosed;
  }

  /**
   * The frame of the scene and the view as they are at this call. Each is a difference from the one before, so use them
   * all, in order. One that rejects has changed no piece.
   */
  async frame(scene: Scene, view: View): Promise<Frame> {
    // This comes first, since a view that cannot be copied must not cost the worker its edits.
    const input = { options: this.#options, view: structuredClone(view), edits: this.#follower.catchUp(scene.entries) };
    return unpack(await this.#link.call("frame", input, "frame"));
  }

  /** Ends the worker, which frees all its memory. Frames that are under way reject. */
  dispose(): void {
    const [cause, remedy] = ["it was disposed of", "make another"];
    this.#link.close(new BasreliefError({ kind: "StaleHandle", subject: "tessellator", cause, remedy }));
  }
}
